// Reductions and scans. NaN propagates; narrow floats accumulate in f32; sums are as accurate as pairwise ones.
#pragma once

#include <optional>

#include "numcore/tensor.hpp"

namespace numcore {

struct ReduceOptions {
  ByName by_name = {};
  Axes axis = all_axes;
  bool keepdims = false;  ///< Leaves each reduced axis in place with extent 1.
};

struct AccumulateOptions {
  ByName by_name = {};
  Axes axis = all_axes;
  bool keepdims = false;
  std::optional<DType> dtype = {};  ///< The dtype of the result, to which the elements are converted first.
};

/// The sum or product. Bools and signed integers give `i64`, unsigned ones `u64`.
[[nodiscard]] NUMCORE_API Tensor sum(const Tensor& x, const AccumulateOptions& options = {});
[[nodiscard]] NUMCORE_API Tensor prod(const Tensor& x, const AccumulateOptions& options = {});
/// The mean; NaN for no elements. 64-bit integers give `f64`, other integers `f32`.
[[nodiscard]] NUMCORE_API Tensor mean(const Tensor& x, const AccumulateOptions& options = {});
/// The largest or smallest element; an empty axis is a `value` error.
[[nodiscard]] NUMCORE_API Tensor max(const Tensor& x, const ReduceOptions& options = {});
[[nodiscard]] NUMCORE_API Tensor min(const Tensor& x, const ReduceOptions& options = {});
/// Whether every element, or any, is nonzero.
[[nodiscard]] NUMCORE_API Tensor all(const Tensor& x, const ReduceOptions& options = {});
[[nodiscard]] NUMCORE_API Tensor any(const Tensor& x, const ReduceOptions& options = {});
/// The number of nonzero elements, as `i64`.
[[nodiscard]] NUMCORE_API Tensor count_nonzero(const Tensor& x, const ReduceOptions& options = {});
/// `log(sum(exp(x)))`, with no needless overflow.
[[nodiscard]] NUMCORE_API Tensor logsumexp(const Tensor& x, const ReduceOptions& options = {});

struct ArgReduceOptions {
  ByName by_name = {};
  std::optional<Int> axis = {};  ///< By default the position in the flattened tensor.
  bool keepdims = false;
};

/// The position of the first NaN, else of the first largest or smallest element, as `i64`.
[[nodiscard]] NUMCORE_API Tensor argmax(const Tensor& x, const ArgReduceOptions& options = {});
[[nodiscard]] NUMCORE_API Tensor argmin(const Tensor& x, const ArgReduceOptions& options = {});

struct VarianceOptions {
  ByName by_name = {};
  Axes axis = all_axes;
  bool keepdims = false;
  AnyReal ddof = 0;  ///< The divisor is the count less this: 1 gives the unbiased estimate.
};

/// The variance and its square root. A large mean costs no accuracy beyond that of the inputs.
[[nodiscard]] NUMCORE_API Tensor var(const Tensor& x, const VarianceOptions& options = {});
[[nodiscard]] NUMCORE_API Tensor stddev(const Tensor& x, const VarianceOptions& options = {});

struct ScanOptions {
  ByName by_name = {};
  std::optional<Int> axis = {};  ///< By default `x` is flattened first.
  std::optional<DType> dtype = {};
};

/// Running sums or products, with the dtypes of `sum`.
[[nodiscard]] NUMCORE_API Tensor cumsum(const Tensor& x, const ScanOptions& options = {});
[[nodiscard]] NUMCORE_API Tensor cumprod(const Tensor& x, const ScanOptions& options = {});

}  // namespace numcore
