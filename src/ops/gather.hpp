// Following indices, for the operations that are built on that.
// `operation` is the name that an error message starts with. It must be a literal, since a GPU reports late.
#pragma once

#include <cstdint>
#include <span>

#include "backend/indexing_primitives.hpp"
#include "numcore/tensor.hpp"

namespace numcore {

[[nodiscard]] Tensor take_as(const char* operation, const Tensor& x, const Tensor& indices, std::int64_t axis);
[[nodiscard]] Tensor take_along_axis_as(const char* operation, const Tensor& x, const Tensor& indices,
                                        std::int64_t axis);

/// A `Scatter` along any axis of the row-major `out`. `indices` broadcast to `values`.
void scatter_into(const char* operation, Combine combine, const Tensor& out, const Tensor& indices,
                  const Tensor& values, int axis);

/// Checks that `indices` are integers on the device of `x`.
void require_indices(const char* operation, const Tensor& x, const Tensor& indices);

/// Raises the error that following `indices` along an axis of this extent would.
void require_in_range(const char* operation, const Tensor& indices, std::int64_t extent);

/// The shape of `indices`, with all axes but `axis` broadcast against those of `x`.
[[nodiscard]] Shape shape_along_axis(const char* operation, const Tensor& x, const Tensor& indices, int axis);

/// The leading axes of a tensor seen as one, and coordinates on them as indices into that one.
struct MergedAxes {
  Tensor indices;
  std::int64_t extent;
  Shape slice;  ///< The axes that follow.
};

/// `coordinates` holds a tensor for each leading axis of `x`. They broadcast together.
[[nodiscard]] MergedAxes merge_leading_axes(const char* operation, const Tensor& x,
                                            std::span<const Tensor> coordinates);

}  // namespace numcore
