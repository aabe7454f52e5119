// Reading and writing the elements that indices or a mask choose.
//
// Indices may have any integer dtype, and negative ones count from the end. One out of range is an `index` error,
// which a GPU reports when the thread next waits for it.
#pragma once

#include <optional>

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

}  // namespace numcore
