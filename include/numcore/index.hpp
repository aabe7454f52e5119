// Reading and writing the elements that indices or a mask choose.
//
// Indices may have any integer dtype, and negative ones count from the end. One out of range is an `index` error,
// which a GPU reports when the thread next waits for it.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "numcore/tensor.hpp"

namespace numcore {

struct TakeOptions {
  ByName by_name = {};
  std::optional<Int> axis = {};  ///< By default `x` is flattened first.
};

/// The slices of `x` at `indices` along an axis, which the axes of `indices` replace.
[[nodiscard]] NUMCORE_API Tensor take(const Tensor& x, const Tensor& indices, const TakeOptions& options = {});
/// `x[..., indices[..., i, ...], ...]`, with `i` on `axis`. The two have one rank, and their other axes broadcast.
[[nodiscard]] NUMCORE_API Tensor take_along_axis(const Tensor& x, const Tensor& indices, Int axis);
/// The elements or slices of `x` at the coordinates that the last axis of `indices` holds, for the leading axes.
[[nodiscard]] NUMCORE_API Tensor gather_nd(const Tensor& x, const Tensor& indices);

/// A vector of the elements where the bool `mask` is true, in row-major order. The two broadcast. Waits for the device.
[[nodiscard]] NUMCORE_API Tensor masked_select(const Tensor& x, const Tensor& mask);
/// A copy of `x` with `value` where the bool `mask` is true. Both broadcast to `x`, whose dtype the result keeps.
[[nodiscard]] NUMCORE_API Tensor masked_fill(const Tensor& x, const Tensor& mask, const Operand& value);
/// For each axis, the coordinates of the elements that are not zero, in row-major order. Waits for the device.
[[nodiscard]] NUMCORE_API Tensors nonzero(const Tensor& x);

struct BincountOptions {
  ByName by_name = {};
  std::optional<Tensor> weights = {};  ///< What each element counts for. The result has their dtype.
  Int minlength = 0;
};

/// How often each of 0, 1, 2 ... occurs in a vector of integers, none negative. Waits for the device.
[[nodiscard]] NUMCORE_API Tensor bincount(const Tensor& x, const BincountOptions& options = {});

// The rest return a changed copy of `x`, to whose dtype `values` are converted. Of duplicate indices the last wins.

/// `values` at the places from which `take_along_axis` would read.
[[nodiscard]] NUMCORE_API Tensor put_along_axis(const Tensor& x, const Tensor& indices, const Operand& values,
                                                Int axis);

/// A copy of `x` after `x(subscripts...).assign(values)`: `slice_update(x, {slice(1, -1), 0}, 2)`.
[[nodiscard]] NUMCORE_API Tensor slice_update(const Tensor& x, const std::vector<Subscript>& subscripts,
                                              const Operand& values);

struct IndexPutOptions {
  ByName by_name = {};
  bool accumulate = false;  ///< Adds the values to what is there, duplicates included.
};

/// `values` at `x[indices[0], indices[1] ...]`. The indices broadcast together, and the values to what they choose.
[[nodiscard]] NUMCORE_API Tensor index_put(const Tensor& x, const Tensors& indices, const Operand& values,
                                           const IndexPutOptions& options = {});

enum class ScatterReduction : std::uint8_t {
  sum,
  prod,
  mean,  ///< Of integers, rounded down.
  max,
  min,
};

struct ScatterReduceOptions {
  ByName by_name = {};
  ScatterReduction reduce = ScatterReduction::sum;
  bool include_self = true;  ///< Whether an element that receives values counts among them.
};

/// Reduces `values[..., i, ...]` into `x[..., indices[..., i, ...], ...]`, with `i` on `axis`. Nothing broadcasts: the
/// three have one rank, and `indices` may be smaller than `values` on any axis, and than `x` on the others.
[[nodiscard]] NUMCORE_API Tensor scatter_reduce(const Tensor& x, const Tensor& indices, const Tensor& values, Int axis,
                                                const ScatterReduceOptions& options = {});

}  // namespace numcore
