// Distances between points, which are the rows of real matrices.
#pragma once

#include <cstdint>

#include "numcore/tensor.hpp"

namespace numcore::distance {

enum class Metric : std::uint8_t {
  euclidean,
  sqeuclidean,
  cityblock,    ///< The sum of the absolute differences.
  chebyshev,    ///< The greatest of them.
  minkowski,    ///< Their `p`-norm.
  cosine,       ///< One less the cosine of the angle; NaN for a point at the origin.
  correlation,  ///< The same after each point's mean is subtracted.
  hamming,      ///< The fraction of the coordinates that differ.
  jaccard,      ///< Of the coordinates where either point is not zero, the fraction where only one is not.
};

struct DistanceOptions {
  ByName by_name = {};
  Metric metric = Metric::euclidean;
  AnyReal p = 2;  ///< For `minkowski`. It is positive, and may be infinite.
};

/// The matrix of the distances from each point of `a` to each of `b`.
[[nodiscard]] NUMCORE_API Tensor cdist(const Tensor& a, const Tensor& b, const DistanceOptions& options = {});
/// The distances among the points of `a`, condensed: those above the diagonal of `cdist(a, a)`, row by row.
[[nodiscard]] NUMCORE_API Tensor pdist(const Tensor& a, const DistanceOptions& options = {});
/// The symmetric matrix of a condensed vector, or the condensed vector of a square matrix, of which only the elements
/// above the diagonal are read.
[[nodiscard]] NUMCORE_API Tensor squareform(const Tensor& x);

}  // namespace numcore::distance
