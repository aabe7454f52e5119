// lowbit_primitives.hpp on the CPU. Each brings its operands into the form of a `Matmul`, in pieces that stay in the
// cache.

#include <algorithm>
#include <numeric>
#include <vector>

#include "backend/cpu/indexed_axis.hpp"
#include "backend/cpu/kernels.hpp"
#include "backend/cpu/matrix.hpp"
#include "backend/cpu/temporary.hpp"
#include "backend/cpu/thread_pool.hpp"
#include "backend/cpu/unpack.hpp"
#include "backend/dense/matrices.hpp"
#include "core/arithmetic.hpp"

namespace numcore::cpu {
namespace {

Matrix row_of(const Tensor& x, Index row) {
  return {elements_of(x) + row * x.strides()[0], 1, x.shape()[1], x.strides()[0], x.strides()[1]};
}

/// For each matrix that is chosen at all, the rows that choose it.
struct Choosers {
  Index matrix;
  std::span<const Index> rows;
};

std::vector<Choosers> group_rows(const GatherMatmul& matmul, std::vector<Index>& rows) {
  const bool is_signed = is_signed_integer(matmul.indices.dtype());
  const IndexedAxis axis{matmul.operation, is_signed, matmul.w.shape()[0]};
  const Tensor indices = dense_in(matmul.indices, is_signed ? i64 : u64);
  std::vector<Index> matrices(indices.size());
  std::ranges::transform(std::span(data_of<const Index>(indices), matrices.size()), matrices.begin(),
                         [&](Index index) { return axis.position_of(index); });
  rows.resize(matrices.size());
  std::iota(rows.begin(), rows.end(), Index{0});
  const auto matrix_of = [&](Index row) { return matrices[row]; };
  std::ranges::stable_sort(rows, {}, matrix_of);
  std::vector<Choosers> groups;
  for (auto first = rows.begin(); first != rows.end(); first += std::ssize(groups.back().rows)) {
    groups.push_back(
        {matrix_of(*first), {first, std::ranges::upper_bound(first, rows.end(), matrix_of(*first), {}, matrix_of)}});
  }
  return groups;
}

}  // namespace

void execute(const ScaledMatmul& matmul) {
  const Tensor sums = matmul.out.dtype() == f32 ? matmul.out : new_temporary(matmul.out.shape(), f32);
  execute(Matmul{f32, Precision::exact, matmul.a, matmul.b, sums});
  execute(Map{Function::multiply, f32, {&sums, encode("scaled_matmul", matmul.scale, f32)}, matmul.out});
}

void execute(const GatherMatmul& matmul) {
  note("gather_matmul");
  const Tensor& w = matmul.w;
  std::vector<Index> rows;
  const std::vector<Choosers> groups = group_rows(matmul, rows);
  parallel_for(std::ssize(groups), matmul.x.size() / std::ssize(groups) * w.shape()[1], [&](Index first, Index last) {
    for (const auto& [matrix, choosers] : std::span(groups).subspan(first, last - first)) {
      const Index count = std::ssize(choosers);
      const Tensor x = new_temporary({count, w.shape()[2]}, w.dtype());
      const Tensor out = new_temporary({count, w.shape()[1]}, w.dtype());
      const Tensor chosen =
          strided_view(w, {w.shape()[2], w.shape()[1]}, {w.strides()[2], w.strides()[1]}, matrix * w.strides()[0]);
      for (Index i = 0; i < count; ++i) copy_matrix(row_of(matmul.x, choosers[i]), row_of(x, i));
      execute(Matmul{compute_type(w.dtype()), Precision::exact, x, chosen, out});
      for (Index i = 0; i < count; ++i) copy_matrix(row_of(out, i), row_of(matmul.out, choosers[i]));
    }
  });
}

void execute(const Unpack& unpack) {
  note("unpack");
  const Tensor& out = unpack.out;
  parallel_for(out.shape()[0], out.shape()[1], [&](Index first, Index last) {
    unpack_rows(unpack.weights, first, narrow(out, 0, first, last - first));
  });
}

void execute(const PackedMatmul& matmul) {
  note("packed");
  constexpr Index panel_elements = 1 << 16;
  const PackedWeights& weights = matmul.weights;
  const DType compute = compute_type(matmul.x.dtype());
  const Tensor x = dense_in(matmul.x, compute);
  const Index rows = x.shape()[0];
  const Index width = round_up(x.shape()[1], PackedWeights::padding);
  const Index outputs = matmul.out.shape()[1];
  // x is packed again for each panel, which only a panel with about as many rows repays.
  const Index height =
      std::min(round_up(std::max(panel_elements / width, std::min<Index>(4 * rows, 384)), 48), outputs);

  parallel_for(ceil_div(outputs, height), height * width, [&](Index first, Index last) {
    const Tensor panel = new_temporary({height, width}, weights.is_pruned() ? weights.numbers.dtype() : compute);
    for (Index top = first * height; top < std::min(last * height, outputs); top += height) {
      const Index count = std::min(height, outputs - top);
      const Tensor levels = narrow(panel, 0, 0, count);
      unpack_rows(weights, top, levels);
      const Tensor sums = new_temporary({rows, count}, compute);
      execute(Matmul{compute, Precision::exact, x, dense::transposed(narrow(levels, 1, 0, x.shape()[1])), sums});
      const Tensor scales = narrow(weights.numbers, 0, top, count);
      const Tensor out = narrow(matmul.out, 1, top, count);
      execute(weights.is_pruned() ? Map{Function::identity, compute, {&sums}, out}
                                  : Map{Function::multiply, compute, {&sums, &scales}, out});
    }
  });
}

}  // namespace numcore::cpu
