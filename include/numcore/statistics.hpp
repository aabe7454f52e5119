// Describing data: order statistics, covariance, histograms and the shape of a distribution.
//
// NaN propagates. Where a result cannot be an integer, 64-bit integers give `f64` and other integers `f32`.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <vector>

#include "numcore/reduce.hpp"

namespace numcore {

/// The middle element, or the mean of the middle two; NaN for no elements.
[[nodiscard]] NUMCORE_API Tensor median(const Tensor& x, const ReduceOptions& options = {});

/// What a quantile is when it falls between two elements. Those that choose one keep the dtype of integers.
enum class QuantileMethod : std::uint8_t {
  linear,
  lower,
  higher,
  nearest,  ///< Halfway, the one with the even rank.
  midpoint,
};

struct QuantileOptions {
  ByName by_name = {};
  Axes axis = all_axes;
  bool keepdims = false;
  QuantileMethod method = QuantileMethod::linear;
};

/// The value that has the fraction `q` of the elements below it. `q` outside 0 to 1 is a `value` error.
[[nodiscard]] NUMCORE_API Tensor quantile(const Tensor& x, double q, const QuantileOptions& options = {});
/// Several quantiles, along a new first axis.
[[nodiscard]] NUMCORE_API Tensor quantile(const Tensor& x, const std::vector<double>& q,
                                          const QuantileOptions& options = {});
[[nodiscard]] inline Tensor quantile(const Tensor& x, std::initializer_list<double> q,
                                     const QuantileOptions& options = {}) {
  return quantile(x, std::vector<double>(q), options);
}

/// The same, with `q` from 0 to 100.
[[nodiscard]] NUMCORE_API Tensor percentile(const Tensor& x, double q, const QuantileOptions& options = {});
[[nodiscard]] NUMCORE_API Tensor percentile(const Tensor& x, const std::vector<double>& q,
                                            const QuantileOptions& options = {});
[[nodiscard]] inline Tensor percentile(const Tensor& x, std::initializer_list<double> q,
                                       const QuantileOptions& options = {}) {
  return percentile(x, std::vector<double>(q), options);
}

struct CovOptions {
  ByName by_name = {};
  bool rowvar = true;  ///< Whether the variables are the rows, or else the columns.
  AnyReal ddof = 1;    ///< The divisor is the number of observations less this.
};

/// The covariance matrix. One variable, such as a vector, gives rank 0.
[[nodiscard]] NUMCORE_API Tensor cov(const Tensor& x, const CovOptions& options = {});

struct CorrcoefOptions {
  ByName by_name = {};
  bool rowvar = true;
};

/// Pearson's correlation coefficients, in the shape of `cov`. A constant variable gives NaN.
[[nodiscard]] NUMCORE_API Tensor corrcoef(const Tensor& x, const CorrcoefOptions& options = {});

struct HistogramRange {
  AnyReal low;
  AnyReal high;
};

struct HistogramOptions {
  ByName by_name = {};
  Int bins = 10;
  /// By default from the least element to the greatest, which waits for the device.
  std::optional<HistogramRange> range = {};
};

struct HistogramResult {
  Tensor counts;  ///< As `i64`.
  Tensor edges;   ///< As `f64` for integers of 32 bits or more, if the device has it.
};

/// How many elements fall in each of some equal bins. A bin holds its lower edge, and the last its upper one too.
/// NaN and what lies outside are not counted.
[[nodiscard]] NUMCORE_API HistogramResult histogram(const Tensor& x, const HistogramOptions& options = {});
/// The same between `edges`, a vector that must not decrease. Waits for the device.
[[nodiscard]] NUMCORE_API HistogramResult histogram(const Tensor& x, const Tensor& edges);

namespace stats {

struct MomentOptions {
  ByName by_name = {};
  Axes axis = 0;
  bool keepdims = false;
  bool bias = true;  ///< If false, the estimate is corrected for the size of the sample, where that is large enough.
};

/// The third standardised moment; NaN for equal elements.
[[nodiscard]] NUMCORE_API Tensor skew(const Tensor& x, const MomentOptions& options = {});
/// The fourth less 3, so that a normal distribution has 0.
[[nodiscard]] NUMCORE_API Tensor kurtosis(const Tensor& x, const MomentOptions& options = {});

struct ModeOptions {
  ByName by_name = {};
  Axes axis = 0;
  bool keepdims = false;
};

struct ModeResult {
  Tensor values;
  Tensor counts;  ///< As `i64`.
};

/// The least of the commonest elements, and how often it occurs. All NaNs are equal. An empty axis is a `value` error.
[[nodiscard]] NUMCORE_API ModeResult mode(const Tensor& x, const ModeOptions& options = {});

}  // namespace stats
}  // namespace numcore
