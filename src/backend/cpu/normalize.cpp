// Normalize: a few rows at a time, so that a residual, a conversion and the passes over a row all meet in the cache.

#include <algorithm>

#include "backend/cpu/kernels.hpp"
#include "backend/cpu/matrix.hpp"
#include "backend/cpu/thread_pool.hpp"
#include "core/arithmetic.hpp"

namespace numcore::cpu {

void execute(const Normalize& normalize) {
  note("normalize");
  const DType compute = compute_type(normalize.source.dtype());
  const Matrix source = last_two_axes(normalize.source);
  const Index length = source.columns;
  const Index band = std::max<Index>(1, 2048 / length);
  const Index buffer_bytes = round_up(band * length * element_bytes(compute), cache_line_bytes);

  Scratch vectors(2 * buffer_bytes);
  const auto vector_of = [&](const Tensor* x, Index place) -> const void* {
    return x != nullptr
               ? as_dense(Matrix::dense(elements_of(*x), 1, length), {vectors.data() + place * buffer_bytes, compute})
                     .data()
               : nullptr;
  };
  const void* weight = vector_of(normalize.weight, 0);
  const void* bias = vector_of(normalize.bias, 1);

  parallel_for(ceil_div(source.rows, band), 4 * band * length, [&](Index first, Index last) {
    Scratch scratch(2 * buffer_bytes);
    const Elements loaded{scratch.data(), compute};
    const Elements spare{scratch.data() + buffer_bytes, compute};
    for (Index row = first * band; row < std::min(last * band, source.rows); row += band) {
      Matrix rows = source.some_rows(row, band);
      if (normalize.residual != nullptr) {
        const Matrix sum = last_two_axes(*normalize.sum).some_rows(row, band);
        std::byte* const target = sum.dtype() == compute ? sum.data() : spare.data;
        loops().map[static_cast<std::size_t>(Function::add)][compute](
            as_dense(rows, loaded).data(),
            as_dense(last_two_axes(*normalize.residual).some_rows(row, band), spare).data(), nullptr, target,
            sum.size());
        if (sum.dtype() != compute) convert_matrix(Matrix::dense(spare, sum.rows, length), sum);
        rows = sum;
      }
      rows = with_dense_rows(rows, loaded);
      const Matrix out = last_two_axes(normalize.out).some_rows(row, band);
      loops().rows.normalize[compute]({normalize.normalizer, rows.data(), rows.row_stride,
                                       out.dtype() == compute ? out.data() : spare.data, rows.rows,
                                       static_cast<int>(length), weight, bias, normalize.epsilon});
      if (out.dtype() != compute) convert_matrix(Matrix::dense(spare, out.rows, length), out);
    }
  });
}

}  // namespace numcore::cpu
