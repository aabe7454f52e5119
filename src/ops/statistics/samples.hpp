// What the statistics share: seeing a tensor as samples, and centring those.
#pragma once

#include <string_view>

#include "numcore/tensor.hpp"

namespace numcore {

/// The elements that go into each result of a statistic over some axes, as the rows of a matrix.
struct Samples {
  Samples(std::string_view operation, const Tensor& x, const Axes& axes, bool keepdims);

  [[nodiscard]] std::int64_t size() const { return rows.shape()[1]; }

  Tensor rows;  ///< A view where there is one.
  Shape result_shape;
};

/// Each row of a matrix less its mean, in `moment_type`. Equal elements give exact zeros.
[[nodiscard]] Tensor centred_rows(std::string_view operation, const Tensor& rows);

}  // namespace numcore
