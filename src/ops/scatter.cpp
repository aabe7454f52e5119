// The operations that write where indices say.

#include <algorithm>
#include <limits>

#include "backend/indexing_primitives.hpp"
#include "numcore/elementwise.hpp"
#include "numcore/index.hpp"
#include "numcore/reduce.hpp"
#include "numcore/shape.hpp"
#include "ops/apply.hpp"
#include "ops/gather.hpp"

namespace numcore {
namespace {

/// `values` in the dtype of `x`, broadcast to the shape of the places that they go to.
Tensor values_for(std::string_view operation, const Tensor& x, const Operand& values, const Shape& places) {
  const Tensor* given = values.tensor();
  if (given == nullptr) return broadcast_to(new_filled(operation, {}, *values.scalar(), x.dtype(), x.device()), places);
  require_same_device(operation, x.device(), given->device());
  if (!broadcasts_to(given->shape(), places)) {
    fail(ErrorKind::shape, "{}: the values must broadcast to the places that the indices choose: {} and {}", operation,
         given->shape(), places);
  }
  return broadcast_to(in_dtype(operation, *given, x.dtype()), places);
}

/// With the axes before `axis` merged, and those after it.
Tensor around_axis(const Tensor& x, int axis) {
  Shape shape{1, x.shape()[axis], 1};
  for (int other = 0; other < x.rank(); ++other) {
    if (other != axis) shape[other < axis ? 0 : 2] *= x.shape()[other];
  }
  return reshape(x, shape);
}

/// The value that changes nothing when it is combined, in a compute type.
Scalar identity_of(Combine combine, DType compute) {
  if (combine == Combine::sum || combine == Combine::prod) return combine == Combine::prod ? 1 : 0;
  const auto end_of = [&]<class T>(T) -> Scalar {
    using Limits = std::numeric_limits<T>;
    const T lowest = Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
    return combine == Combine::max ? lowest : Limits::has_infinity ? Limits::infinity() : Limits::max();
  };
  switch (compute) {
    case i32: return end_of(std::int32_t{});
    case u32: return end_of(std::uint32_t{});
    case i64: return end_of(std::int64_t{});
    case u64: return end_of(std::uint64_t{});
    default: return end_of(double{});
  }
}

Combine combine_for(ScatterReduction reduce, DType dtype) {
  const bool orders = reduce == ScatterReduction::max || reduce == ScatterReduction::min;
  if (orders && is_complex(dtype))
    fail(ErrorKind::dtype, "scatter_reduce: max and min take real numbers, not {}", dtype);
  if (reduce == ScatterReduction::mean && dtype == bool_) {
    fail(ErrorKind::dtype, "scatter_reduce: mean does not take bools; astype to a float first");
  }
  switch (reduce) {
    case ScatterReduction::sum:
    case ScatterReduction::mean: return Combine::sum;
    case ScatterReduction::prod: return Combine::prod;
    case ScatterReduction::max: return Combine::max;
    case ScatterReduction::min: return Combine::min;
  }
  fail(ErrorKind::value, "scatter_reduce: there is no reduction number {}", static_cast<int>(reduce));
}

/// `scatter_reduce` where the three agree on all axes but `axis`, and `values` has the shape of `indices`.
Tensor reduce_along(const Tensor& x, const Tensor& indices, const Tensor& values, int axis,
                    const ScatterReduceOptions& options) {
  constexpr const char* operation = "scatter_reduce";
  const Combine combine = combine_for(options.reduce, x.dtype());
  const bool is_mean = options.reduce == ScatterReduction::mean;
  // The sum of integers may overflow where their mean does not.
  const DType dtype = is_mean && is_integer(x.dtype()) && x.dtype() != u64 ? i64 : x.dtype();
  const auto everywhere = [&](const Scalar& value, DType type) {
    return broadcast_to(new_filled(operation, {}, value, type, x.device()), indices.shape());
  };

  const Tensor totals = converted(operation, x, compute_type(dtype));
  if (!options.include_self) {
    const Tensor identity = everywhere(identity_of(combine, totals.dtype()), totals.dtype());
    scatter_into(operation, Combine::replace, totals, indices, identity, axis);
  }
  scatter_into(operation, combine, totals, indices, in_dtype(operation, values, dtype), axis);
  if (!is_mean) return in_dtype(operation, totals, x.dtype());

  const Tensor counts =
      new_filled(operation, x.shape(), options.include_self ? 1 : 0, dtype == u64 ? u64 : i64, x.device());
  scatter_into(operation, Combine::sum, counts, indices, everywhere(1, counts.dtype()), axis);
  const Tensor divisors = options.include_self ? counts : maximum(counts, 1);
  return in_dtype(operation, is_integer(dtype) ? floor_divide(totals, divisors) : divide(totals, divisors), x.dtype());
}

/// One more than the greatest of a vector of integers.
std::int64_t bins_for(const Tensor& x) {
  if (x.size() == 0) return 0;
  require_untraced("bincount");
  const auto range = stack({min(x), max(x)}).to_vector<std::int64_t>();
  if (is_signed_integer(x.dtype()) && range[0] < 0) {
    fail(ErrorKind::value, "bincount: the elements cannot be negative, and one is {}", range[0]);
  }
  if (range[1] < 0 || range[1] == std::numeric_limits<std::int64_t>::max()) {
    fail(ErrorKind::shape, "bincount: no tensor has a bin for {}", static_cast<std::uint64_t>(range[1]));
  }
  return range[1] + 1;
}

}  // namespace

void scatter_into(const char* operation, Combine combine, const Tensor& out, const Tensor& indices,
                  const Tensor& values, int axis) {
  if (values.size() == 0 || out.size() == 0) return require_in_range(operation, indices, out.shape()[axis]);
  apply(Scatter{operation, combine, around_axis(broadcast_to(indices, values.shape()), axis), around_axis(values, axis),
                around_axis(out, axis)});
}

Tensor put_along_axis(const Tensor& x, const Tensor& indices, const Operand& values, Int axis) {
  constexpr const char* operation = "put_along_axis";
  const int along = checked_axis(operation, axis, x.rank());
  require_indices(operation, x, indices);
  const Shape places = shape_along_axis(operation, x, indices, along);
  for (int other = 0; other < x.rank(); ++other) {
    if (other == along || places[other] == x.shape()[other]) continue;
    fail(ErrorKind::shape, "put_along_axis: the indices must broadcast to the tensor on all axes but {}: {} and {}",
         along, indices.shape(), x.shape());
  }
  const Tensor source = values_for(operation, x, values, places);
  Tensor out = converted(operation, x, x.dtype());
  scatter_into(operation, Combine::replace, out, indices, source, along);
  return out;
}

Tensor index_put(const Tensor& x, const Tensors& indices, const Operand& values, const IndexPutOptions& options) {
  constexpr const char* operation = "index_put";
  const MergedAxes merged = merge_leading_axes(operation, x, indices);
  Shape places = merged.indices.shape();
  for (const std::int64_t extent : merged.slice) places.push_back(extent);
  const Tensor source = values_for(operation, x, values, places);
  const std::int64_t count = merged.indices.size();
  const std::int64_t width = checked_size(operation, merged.slice);

  const Tensor out = converted(operation, x, options.accumulate ? compute_type(x.dtype()) : x.dtype());
  scatter_into(operation, options.accumulate ? Combine::sum : Combine::replace, reshape(out, {merged.extent, width}),
               reshape(merged.indices, {count, 1}), reshape(source, {count, width}), 0);
  return in_dtype(operation, out, x.dtype());
}

Tensor scatter_reduce(const Tensor& x, const Tensor& indices, const Tensor& values, Int axis,
                      const ScatterReduceOptions& options) {
  constexpr const char* operation = "scatter_reduce";
  const int along = checked_axis(operation, axis, x.rank());
  require_indices(operation, x, indices);
  require_same_device(operation, x.device(), values.device());
  const Shape& places = indices.shape();
  bool fits = indices.rank() == x.rank() && values.rank() == x.rank();
  for (int i = 0; fits && i < x.rank(); ++i) {
    fits = places[i] <= values.shape()[i] && (i == along || places[i] <= x.shape()[i]);
  }
  if (!fits) {
    fail(ErrorKind::shape,
         "scatter_reduce: the indices must fit in the values, and in the tensor on all axes but {}: {}, {} and {}",
         along, places, values.shape(), x.shape());
  }

  Shape reached = places;
  reached[along] = x.shape()[along];
  const Tensor used = in_dtype(operation, strided_view(values, places, values.strides()), x.dtype());
  Tensor reduced = reduce_along(strided_view(x, reached, x.strides()), indices, used, along, options);
  if (reached == x.shape()) return reduced;
  Tensor out = converted(operation, x, x.dtype());
  convert_into(operation, strided_view(out, reached, out.strides()), reduced);
  return out;
}

Tensor bincount(const Tensor& x, const BincountOptions& options) {
  constexpr const char* operation = "bincount";
  if (!is_integer(x.dtype())) fail(ErrorKind::dtype, "bincount: takes integers, not {}", x.dtype());
  if (x.rank() != 1) fail(ErrorKind::shape, "bincount: takes a vector, and the shape is {}", x.shape());
  if (options.minlength < 0) fail(ErrorKind::value, "bincount: minlength cannot be negative: {}", options.minlength);
  const Tensor weights =
      options.weights ? *options.weights : broadcast_to(new_filled(operation, {}, 1, i64, x.device()), x.shape());
  require_same_device(operation, x.device(), weights.device());
  if (weights.shape() != x.shape()) {
    fail(ErrorKind::shape, "bincount: each element needs a weight: {} and {}", x.shape(), weights.shape());
  }
  const std::int64_t bins = std::max<std::int64_t>(bins_for(x), options.minlength);
  const Tensor totals = new_filled(operation, {bins}, 0, compute_type(weights.dtype()), x.device());
  scatter_into(operation, Combine::sum, totals, x, weights, 0);
  return in_dtype(operation, totals, weights.dtype());
}

}  // namespace numcore
