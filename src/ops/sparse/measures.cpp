// Sums, norms and the diagonal of a sparse matrix, and scaling it to even those out.

#include <cmath>
#include <limits>

#include "numcore/create.hpp"
#include "numcore/index.hpp"
#include "numcore/operators.hpp"
#include "numcore/reduce.hpp"
#include "numcore/shape.hpp"
#include "numcore/sparse/spectrum.hpp"
#include "ops/apply.hpp"
#include "ops/gather.hpp"
#include "ops/gradients/rule.hpp"
#include "ops/mask.hpp"
#include "ops/sparse/product.hpp"

namespace numcore::sparse {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Of the entries with each index along one axis, the greatest value, and at least `floor`.
Tensor peaks_of(const Tensor& values, const Tensor& indices, std::int64_t extent, double floor) {
  Tensor peaks = new_filled("sparse", {extent}, floor, values.dtype(), values.device());
  scatter_into("sparse", Combine::max, peaks, indices, values, 0);
  return peaks;
}

/// The greatest of magnitudes, of which there may be none.
Tensor peak_of(const Tensor& magnitudes) { return magnitudes.size() > 0 ? max(magnitudes) : sum(magnitudes); }

/// What magnitudes up to `peaks` are divided by so that their squares stay in range.
Tensor units_for(const Tensor& peaks) { return where((peaks > 0) & isfinite(peaks), peaks, 1); }

Tensor row_norms(const Rows& magnitudes, double order) {
  if (order == 1) return row_sums(magnitudes);
  const auto& [pattern, values] = magnitudes;
  Tensor peaks = peaks_of(values, pattern->rows(), pattern->height(), 0);
  if (order == infinity) return peaks;
  const Tensor units = units_for(peaks);
  return units * sqrt(row_sums({pattern, square(values / take(units, pattern->rows()))}));
}

Tensor norm_of(const Matrix& a, const NormOptions& options) {
  const Matrix magnitudes = stored_like(a, {state_of(a).stored.pattern, abs(a.values())});
  const double order = options.ord.value_or(2);
  if (options.axis) {
    return row_norms(checked_axis("sparse.norm", *options.axis, 2) == 0 ? columns_of(magnitudes) : rows_of(magnitudes),
                     order);
  }
  if (order != 2) return peak_of(row_sums(order == 1 ? columns_of(magnitudes) : rows_of(magnitudes)));
  Tensor peak = peak_of(magnitudes.values());
  if (options.ord) return ((peak > 0) & isfinite(peak)).item<bool>() ? svds(a, 1).s(0) : peak;
  const Tensor unit = units_for(peak);
  return unit * sqrt(sum(square(magnitudes.values() / unit)));
}

/// Ruiz's iteration (2001) on the logarithms, where nothing overflows. Each round halves what is left to even out.
Tensors balancing_scales(const Matrix& a) {
  constexpr int most_rounds = 40;
  const Tensor logarithms = astype(log2(abs(a.values())), f32);
  const Tensor sizes = where(isfinite(logarithms), logarithms, -infinity);
  const std::array indices{row_of_each(a), column_of_each(a)};
  const CreateOptions like_sizes{.dtype = f32, .device = a.device()};
  Tensors shifts{zeros({a.shape()[0]}, like_sizes), zeros({a.shape()[1]}, like_sizes)};
  for (int round = 0; round < most_rounds; ++round) {
    const Tensor scaled = sizes + take(shifts[0], indices[0]) + take(shifts[1], indices[1]);
    Tensors worst;
    for (const int axis : {0, 1}) {
      const Tensor peaks = peaks_of(scaled, indices[axis], a.shape()[axis], -infinity);
      const Tensor excess = where(isfinite(peaks), peaks, 0);
      shifts[axis] -= excess / 2;
      worst.push_back(peak_of(abs(excess)));
    }
    if (maximum(worst[0], worst[1]).item<float>() <= 0.5F) break;
  }
  const DType dtype = part_type(a.dtype());
  const int reach = dtype == f32 ? 126 : 1022;
  for (Tensor& shift : shifts) shift = exp2(astype(clip(round(shift), -reach, reach), dtype));
  return shifts;
}

}  // namespace

Tensor sum(const Matrix& a, const SumOptions& options) {
  if (!options.axis) return sum(a.values());
  return row_sums(checked_axis("sparse.sum", *options.axis, 2) == 0 ? columns_of(a) : rows_of(a));
}

Tensor diagonal(const Matrix& a) {
  constexpr const char* operation = "sparse.diagonal";
  const Pattern& pattern = *state_of(a).stored.pattern;
  const Tensor entries = [&] {
    const Untraced constant;
    return MaskedPlaces(operation, pattern.rows() == pattern.columns()).positions();
  }();
  const std::int64_t size = std::min(pattern.height(), pattern.width());
  Tensor stored = take(a.values(), entries);
  if (stored.size() == size) return stored;
  Tensor whole = new_filled(operation, {size}, 0, a.dtype(), a.device());
  scatter_into(operation, Combine::replace, whole, take(pattern.columns(), entries), stored, 0);
  return whole;
}

Tensor norm(const Matrix& a, const NormOptions& options) {
  if (const double order = options.ord.value_or(2); order != 1 && order != 2 && order != infinity) {
    fail(ErrorKind::value, "sparse.norm: ord must be 1, 2 or infinity, not {}", order);
  }
  return without_gradient("sparse.norm", std::array{a.values()}, [&] { return Tensors{norm_of(a, options)}; }).front();
}

EquilibrateResult scaled_by(const Matrix& a, const Tensor& rows, const Tensor& columns) {
  const Tensor values = a.values() * take(rows, row_of_each(a)) * take(columns, column_of_each(a));
  return {stored_like(a, {state_of(a).stored.pattern, values}), rows, columns};
}

EquilibrateResult equilibrate(const Matrix& a) {
  require_untraced("sparse.equilibrate");
  // The scales are steps in the values, so their gradient is zero.
  const Tensors scales = [&] {
    const Untraced constant;
    return balancing_scales(a);
  }();
  return scaled_by(a, scales[0], scales[1]);
}

}  // namespace numcore::sparse
