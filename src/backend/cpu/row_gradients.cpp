// NormalizeGradient, ScoreGradient and GatedGradient: in pieces whose conversions and passes meet in the cache.

#include <algorithm>
#include <cstring>

#include "backend/cpu/kernels.hpp"
#include "backend/cpu/matrix.hpp"
#include "backend/cpu/pairwise.hpp"
#include "backend/cpu/thread_pool.hpp"
#include "backend/loop_nest.hpp"
#include "core/arithmetic.hpp"

namespace numcore::cpu {
namespace {

/// The elements of a piece, unless one row has more.
constexpr Index piece = 2048;

/// Working space for each operand of a piece, through which those pass that are not dense and of the compute type.
class Buffers {
 public:
  Buffers(DType compute, Index elements, std::byte* space)
      : first_{space, compute}, stride_(round_up(elements, cache_line_bytes)) {}

  [[nodiscard]] static Index bytes(Index count, DType compute, Index elements) {
    return count * round_up(elements, cache_line_bytes) * element_bytes(compute);
  }

  [[nodiscard]] const void* load(Index buffer, const Matrix& x) const { return as_dense(x, at(buffer)).data(); }

  /// Where a loop leaves the values of a dense `out`, before `store`.
  [[nodiscard]] void* target(Index buffer, const Matrix& out) const {
    return out.dtype() == first_.dtype ? out.data() : at(buffer).data;
  }

  void store(Index buffer, const Matrix& out) const {
    if (out.dtype() != first_.dtype) convert_matrix(Matrix::dense(at(buffer), out.rows, out.columns), out);
  }

 private:
  [[nodiscard]] Elements at(Index buffer) const { return first_ + buffer * stride_; }

  Elements first_;
  Index stride_;
};

}  // namespace

void execute(const NormalizeGradient& gradient) {
  note("normalize_gradient");
  const DType compute = compute_type(gradient.rows.dtype());
  const Index rows = gradient.rows.shape()[0];
  const Index length = gradient.rows.shape()[1];
  // Sums down the columns take the rows of a band one after the other, so it is short.
  constexpr Index summed_rows = 64;
  const Index band = std::clamp<Index>(piece / length, 1, summed_rows);
  const Index space_bytes = Buffers::bytes(4, compute, band * length);

  const bool is_norm = gradient.normalizer >= Normalizer::layer;
  Scratch weight(is_norm ? length * element_bytes(compute) : 0);
  if (is_norm) {
    double one = 1;
    const Matrix ones{{reinterpret_cast<std::byte*>(&one), f64}, 1, length, 0, 0};
    convert_matrix(gradient.weight != nullptr ? Matrix::dense(elements_of(*gradient.weight), 1, length) : ones,
                   Matrix::dense({weight.data(), compute}, 1, length));
  }

  const auto run_rows = [&](Index first, Index last, std::byte* sums, std::byte* space) {
    const Buffers buffers(compute, band * length, space);
    for (Index row = first; row < last; row += band) {
      const auto part = [&](const Tensor& x) { return last_two_axes(x).some_rows(row, std::min(band, last - row)); };
      const Matrix out = part(gradient.out);
      loops().rows.gradient[compute].normalize(
          {gradient.normalizer, buffers.load(0, part(gradient.rows)), buffers.load(1, part(gradient.cotangent)),
           buffers.target(2, out), out.rows, static_cast<int>(length), weight.data(), gradient.epsilon,
           gradient.added != nullptr ? buffers.load(3, part(*gradient.added)) : nullptr, sums});
      buffers.store(2, out);
    }
  };
  if (gradient.of_vectors == nullptr) {
    return parallel_for(rows, 4 * length, [&](Index first, Index last) {
      Scratch space(space_bytes);
      run_rows(first, last, nullptr, space.data());
    });
  }

  const Index block_rows = std::max<Index>(band, summed_rows / 4);
  const Index count = gradient.of_vectors->size();
  const Index bytes = count * element_bytes(compute);
  const auto sum_block = [&](Index, Index block, std::byte* sums, std::byte* space) {
    std::memset(sums, 0, static_cast<std::size_t>(bytes));
    run_rows(block * block_rows, std::min(rows, (block + 1) * block_rows), sums, space);
  };
  const auto merge = [&](Index, std::byte* sums, const std::byte* later) {
    loops().weighted_sum[compute].merge(sums, later, count);
  };
  const auto finish = [&](Index, std::byte* sums, std::byte*) {
    std::memcpy(elements_of(*gradient.of_vectors).data, sums, static_cast<std::size_t>(bytes));
  };
  run_pairwise({1, ceil_div(rows, block_rows), 6 * block_rows * length, bytes, space_bytes, sum_block, merge, finish});
}

void execute(const ScoreGradient& gradient) {
  note("score_gradient");
  const Tensor* const mask = gradient.mask;
  const Shape& shape = gradient.out.shape();
  const DType compute = gradient.out.dtype();
  const Index keys = shape[-1];
  LoopNest<1> rows;
  for (int axis = 0; axis + 1 < shape.size(); ++axis)
    rows.add_inner(shape[axis], {mask != nullptr ? mask->strides()[axis] : 0});

  parallel_for(rows.size(), 8 * keys, [&](Index first, Index last) {
    Scratch space(mask != nullptr ? keys * element_bytes(compute) : 0);
    for (Index row = first; row < last; ++row) {
      const Index seen = std::min(keys, gradient.diagonal + row % shape[-2] + 1);
      const auto at = [&](const Tensor& x, Index key = 0) { return (elements_of(x) + (row * keys + key)).data; };
      const void* masking = nullptr;
      if (mask != nullptr) {
        const Matrix line{elements_of(*mask) + rows.offsets(row)[0], 1, seen, 0, mask->strides()[-1]};
        masking = as_dense(line, {space.data(), compute}).data();
      }
      loops().rows.gradient[compute].scores({at(gradient.products), at(gradient.cotangent), masking,
                                             mask != nullptr && mask->dtype() == bool_, static_cast<int>(seen),
                                             gradient.scale, at(gradient.weights), at(gradient.out)});
      for (const Tensor* out : {&gradient.weights, &gradient.out})
        std::fill(at(*out, seen), at(*out, keys), std::byte{});
    }
  });
}

void execute(const GatedGradient& gradient) {
  note("gated_gradient");
  const DType compute = compute_type(gradient.out.dtype());
  const Matrix whole = last_two_axes(gradient.out);
  const Index band = std::max<Index>(1, piece / whole.columns);
  const Index across = ceil_div(whole.columns, piece);
  const auto loop =
      loops().rows.gradient[compute].gated[static_cast<std::size_t>(activation_number(gradient.activation))];

  parallel_for(ceil_div(whole.rows, band) * across, 4 * piece, [&](Index first, Index last) {
    Scratch space(Buffers::bytes(5, compute, piece));
    const Buffers buffers(compute, piece, space.data());
    for (Index number = first; number < last; ++number) {
      const auto part = [&](const Tensor& x) {
        return last_two_axes(x).some_rows(number / across * band, band).some_columns(number % across * piece, piece);
      };
      const Matrix of_gate = part(gradient.out);
      const Matrix of_value = part(gradient.of_value);
      loop({buffers.load(0, part(gradient.gate)), buffers.load(1, part(gradient.value)),
            buffers.load(2, part(gradient.cotangent)), buffers.target(3, of_gate), buffers.target(4, of_value),
            of_gate.size()});
      buffers.store(3, of_gate);
      buffers.store(4, of_value);
    }
  });
}

}  // namespace numcore::cpu
