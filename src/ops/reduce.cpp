#include "numcore/reduce.hpp"

#include <algorithm>
#include <limits>

#include "numcore/elementwise.hpp"
#include "numcore/shape.hpp"
#include "ops/apply.hpp"
#include "ops/dtypes.hpp"

namespace numcore {
namespace {

constexpr double nan = std::numeric_limits<double>::quiet_NaN();

/// The checked axes of one reduction, and the shape that it leaves.
class Reduction {
 public:
  Reduction(std::string_view operation, const Tensor& x, const Axes& axes, bool keepdims)
      : operation_(operation), axes_(axis_set(checked_axes(operation, axes, x.rank()))) {
    for (int axis = 0; axis < x.rank(); ++axis) {
      if (contains(axes_, axis)) count_ *= x.shape()[axis];
      if (keepdims || !contains(axes_, axis)) shape_.push_back(contains(axes_, axis) ? 1 : x.shape()[axis]);
    }
  }

  /// The number of elements that go into each result.
  [[nodiscard]] double count() const noexcept { return static_cast<double>(count_); }

  struct Recipe {
    Reducer reducer;
    DType compute;
    DType result;
    std::optional<Scalar> if_empty;  ///< Without one, an empty axis is an error.
    double divisor = 1;
    bool square_root = false;
  };

  [[nodiscard]] Tensor run(const Tensor& x, const Recipe& recipe) const {
    if (count_ == 0 && !recipe.if_empty) {
      fail(ErrorKind::value, "{}: there is no result for an empty axis, and the shape is {}", operation_, x.shape());
    }
    if (count_ == 0) return new_filled(operation_, shape_, *recipe.if_empty, recipe.result, x.device());
    Tensor out = new_tensor(operation_, shape_, recipe.result, x.device());
    apply(Reduce{recipe.reducer, recipe.compute, x, axes_, out, recipe.divisor, recipe.square_root});
    return out;
  }

 private:
  std::string_view operation_;
  AxisSet axes_;
  Shape shape_;
  std::int64_t count_ = 1;
};

DType accumulated_type(DType dtype) {
  if (kind_of(dtype) >= NumberKind::real) return dtype;
  return is_unsigned_integer(dtype) ? u64 : i64;
}

/// Integer sums and products wrap, so their low bits are the same in i64 as in any other integer type.
DType accumulator_of(DType result) { return kind_of(result) >= NumberKind::real ? compute_type(result) : i64; }

/// `x`, converted first only where reading it straight into the accumulator would give other values.
Tensor elements_as(std::string_view operation, const Tensor& x, DType dtype) {
  const bool rounds = is_integer(x.dtype()) && is_float(dtype) && dtype != compute_type(dtype);
  const bool direct =
      (promote_types(x.dtype(), dtype) == dtype && !rounds) || (is_integer(x.dtype()) && is_integer(dtype));
  return direct ? x : converted(operation, x, dtype);
}

Tensor accumulate(std::string_view operation, Reducer reducer, const Tensor& x, const AccumulateOptions& options) {
  const Reduction reduction(operation, x, options.axis, options.keepdims);
  const DType dtype = options.dtype.value_or(accumulated_type(x.dtype()));
  return reduction.run(elements_as(operation, x, dtype),
                       {reducer, accumulator_of(dtype), dtype, reducer == Reducer::prod});
}

Tensor extremum(std::string_view operation, Reducer reducer, const Tensor& x, const ReduceOptions& options) {
  require_real(operation, x.dtype());
  return Reduction(operation, x, options.axis, options.keepdims)
      .run(x, {reducer, compute_type(x.dtype()), x.dtype(), {}});
}

Tensor position(std::string_view operation, Reducer reducer, const Tensor& x, const ArgReduceOptions& options) {
  require_real(operation, x.dtype());
  const Axes axes = options.axis ? Axes{*options.axis} : all_axes;
  return Reduction(operation, x, axes, options.keepdims).run(x, {reducer, compute_type(x.dtype()), i64, {}});
}

Tensor count(std::string_view operation, Reducer reducer, DType result, const Tensor& x, const ReduceOptions& options) {
  return Reduction(operation, x, options.axis, options.keepdims)
      .run(x, {reducer, compute_type(x.dtype()), result, reducer == Reducer::all});
}

Tensor spread(std::string_view operation, const Tensor& x, const VarianceOptions& options, bool square_root) {
  if (is_complex(x.dtype())) {
    const Tensor variance = add(spread(operation, real(x), options, false), spread(operation, imag(x), options, false));
    return square_root ? sqrt(variance) : variance;
  }
  const Reduction reduction(operation, x, options.axis, options.keepdims);
  const DType dtype = inexact_type(x.dtype());
  const double divisor = std::max(reduction.count() - options.ddof, 0.0);
  return reduction.run(x, {Reducer::variance, moment_type(x), dtype, nan, divisor, square_root});
}

Tensor scan(std::string_view operation, Reducer reducer, const Tensor& x, const ScanOptions& options) {
  const int axis = options.axis ? checked_axis(operation, *options.axis, x.rank()) : 0;
  const DType dtype = options.dtype.value_or(accumulated_type(x.dtype()));
  const Tensor source = elements_as(operation, options.axis ? x : reshape(x, {x.size()}), dtype);
  Tensor out = new_tensor(operation, source.shape(), dtype, x.device());
  apply(Scan{reducer, accumulator_of(dtype), source, axis, out});
  return out;
}

}  // namespace

Tensor sum(const Tensor& x, const AccumulateOptions& options) { return accumulate("sum", Reducer::sum, x, options); }
Tensor prod(const Tensor& x, const AccumulateOptions& options) { return accumulate("prod", Reducer::prod, x, options); }

Tensor mean(const Tensor& x, const AccumulateOptions& options) {
  const Reduction reduction("mean", x, options.axis, options.keepdims);
  const DType dtype = options.dtype.value_or(inexact_type(x.dtype()));
  if (kind_of(dtype) < NumberKind::real) fail(ErrorKind::dtype, "mean: the result must be a float, not {}", dtype);
  const DType compute = options.dtype ? compute_type(dtype) : moment_type(x);
  return reduction.run(elements_as("mean", x, dtype), {Reducer::sum, compute, dtype, nan, reduction.count()});
}

Tensor max(const Tensor& x, const ReduceOptions& options) { return extremum("max", Reducer::max, x, options); }
Tensor min(const Tensor& x, const ReduceOptions& options) { return extremum("min", Reducer::min, x, options); }

Tensor all(const Tensor& x, const ReduceOptions& options) { return count("all", Reducer::all, bool_, x, options); }
Tensor any(const Tensor& x, const ReduceOptions& options) { return count("any", Reducer::nonzeros, bool_, x, options); }
Tensor count_nonzero(const Tensor& x, const ReduceOptions& options) {
  return count("count_nonzero", Reducer::nonzeros, i64, x, options);
}

Tensor logsumexp(const Tensor& x, const ReduceOptions& options) {
  require_real("logsumexp", x.dtype());
  const DType dtype = inexact_type(x.dtype());
  return Reduction("logsumexp", x, options.axis, options.keepdims)
      .run(x, {Reducer::logsumexp, compute_type(dtype), dtype, -std::numeric_limits<double>::infinity()});
}

Tensor argmax(const Tensor& x, const ArgReduceOptions& options) {
  return position("argmax", Reducer::argmax, x, options);
}
Tensor argmin(const Tensor& x, const ArgReduceOptions& options) {
  return position("argmin", Reducer::argmin, x, options);
}

Tensor var(const Tensor& x, const VarianceOptions& options) { return spread("var", x, options, false); }
Tensor stddev(const Tensor& x, const VarianceOptions& options) { return spread("stddev", x, options, true); }

Tensor cumsum(const Tensor& x, const ScanOptions& options) { return scan("cumsum", Reducer::sum, x, options); }
Tensor cumprod(const Tensor& x, const ScanOptions& options) { return scan("cumprod", Reducer::prod, x, options); }

}  // namespace numcore
