#include "ops/statistics/samples.hpp"

#include "numcore/operators.hpp"
#include "numcore/reduce.hpp"
#include "numcore/shape.hpp"
#include "ops/apply.hpp"
#include "ops/dtypes.hpp"

namespace numcore {

Samples::Samples(std::string_view operation, const Tensor& x, const Axes& axes, bool keepdims) {
  const AxisSet along = axis_set(checked_axes(operation, axes, x.rank()));
  Dims order;
  std::int64_t count = 1;
  for (int axis = 0; axis < x.rank(); ++axis) {
    const bool stays = !contains(along, axis);
    if (stays || keepdims) result_shape.push_back(stays ? x.shape()[axis] : 1);
    if (stays) order.push_back(axis);
  }
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (!contains(along, axis)) continue;
    order.push_back(axis);
    count *= x.shape()[axis];
  }
  rows = reshape(transpose(x, order), {checked_size(operation, result_shape), count});
}

Tensor centred_rows(std::string_view operation, const Tensor& rows) {
  const auto less_mean = [](const Tensor& x) { return x - mean(x, {.axis = 1, .keepdims = true}); };
  // The second round removes what rounding left of a large mean (Chan, Golub and LeVeque, 1983).
  return less_mean(less_mean(in_dtype(operation, rows, moment_type(rows))));
}

}  // namespace numcore
