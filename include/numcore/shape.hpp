// Rearranging elements: views, which share storage with their source, then copies.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "numcore/tensor.hpp"

namespace numcore {

/// The same elements in row-major order under a new shape, of which one extent may be -1. Copies only if it must.
[[nodiscard]] NUMCORE_API Tensor reshape(const Tensor& x, const Shape& shape);
/// A view whose axis `i` is axis `axes[i]` of `x`; by default the axes are reversed.
[[nodiscard]] NUMCORE_API Tensor transpose(const Tensor& x, const Axes& axes = all_axes);
/// A view with two axes exchanged.
[[nodiscard]] NUMCORE_API Tensor swapaxes(const Tensor& x, Int axis1, Int axis2);
/// A view with the `source` axes at `destination`, and the others in their order.
[[nodiscard]] NUMCORE_API Tensor moveaxis(const Tensor& x, const Axes& source, const Axes& destination);
/// A view without the given axes, whose extent must be 1; by default without all such axes.
[[nodiscard]] NUMCORE_API Tensor squeeze(const Tensor& x, const Axes& axis = all_axes);
/// A view with axes of extent 1 at these positions of the result.
[[nodiscard]] NUMCORE_API Tensor expand_dims(const Tensor& x, const Axes& axis);
/// A view that repeats `x` to fill `shape`. It cannot be written to where elements repeat.
[[nodiscard]] NUMCORE_API Tensor broadcast_to(const Tensor& x, const Shape& shape);
/// A view that runs backward along the given axes.
[[nodiscard]] NUMCORE_API Tensor flip(const Tensor& x, const Axes& axis = all_axes);
/// A view of a diagonal of the last two axes: above the main one for a positive `offset`.
[[nodiscard]] NUMCORE_API Tensor diagonal(const Tensor& x, Int offset = 0);

struct SlidingWindowOptions {
  ByName by_name = {};
  Int step = 1;
  Int axis = -1;
};

/// A view of the windows of `size` elements along an axis. The window is a new last axis.
[[nodiscard]] NUMCORE_API Tensor sliding_window(const Tensor& x, Int size, const SlidingWindowOptions& options = {});

struct AxisOptions {
  ByName by_name = {};
  Int axis = 0;
};

/// Views of `sections` equal parts.
[[nodiscard]] NUMCORE_API Tensors split(const Tensor& x, Int sections, const AxisOptions& options = {});
/// Views of the parts between these positions: `{2, 7}` gives `:2`, `2:7` and `7:`.
[[nodiscard]] NUMCORE_API Tensors split(const Tensor& x, const std::vector<std::int64_t>& indices,
                                        const AxisOptions& options = {});
[[nodiscard]] inline Tensors split(const Tensor& x, std::initializer_list<Int> indices,
                                   const AxisOptions& options = {}) {
  return split(x, std::vector<std::int64_t>(indices.begin(), indices.end()), options);
}

/// `x` if it is row-major with no gaps, else such a copy.
[[nodiscard]] NUMCORE_API Tensor contiguous(const Tensor& x);
/// The tensors joined along an existing axis, in their promoted dtype.
[[nodiscard]] NUMCORE_API Tensor concat(const Tensors& xs, const AxisOptions& options = {});
/// Tensors of one shape joined along a new axis.
[[nodiscard]] NUMCORE_API Tensor stack(const Tensors& xs, const AxisOptions& options = {});
/// The whole of `x` repeated `reps[i]` times along each of the last axes.
[[nodiscard]] NUMCORE_API Tensor tile(const Tensor& x, const Dims& reps);

struct RepeatOptions {
  ByName by_name = {};
  std::optional<Int> axis = {};  ///< By default `x` is flattened first.
};

/// Each position along an axis repeated `repeats` times.
[[nodiscard]] NUMCORE_API Tensor repeat(const Tensor& x, Int repeats, const RepeatOptions& options = {});
/// Position `i` repeated `repeats[i]` times.
[[nodiscard]] NUMCORE_API Tensor repeat(const Tensor& x, const std::vector<std::int64_t>& repeats,
                                        const RepeatOptions& options = {});
[[nodiscard]] inline Tensor repeat(const Tensor& x, std::initializer_list<Int> repeats,
                                   const RepeatOptions& options = {}) {
  return repeat(x, std::vector<std::int64_t>(repeats.begin(), repeats.end()), options);
}

struct RollOptions {
  ByName by_name = {};
  std::optional<Axes> axis = {};  ///< By default `x` rolls as if flattened.
};

/// Elements moved forward by `shift`, those that fall off the end entering at the start.
[[nodiscard]] NUMCORE_API Tensor roll(const Tensor& x, const Dims& shift, const RollOptions& options = {});

/// What lies beyond the ends of `1 2 3`.
enum class PadMode : std::uint8_t {
  constant,  ///< `v v | 1 2 3 | v v`
  edge,      ///< `1 1 | 1 2 3 | 3 3`
  reflect,   ///< `3 2 | 1 2 3 | 2 1`
  wrap,      ///< `2 3 | 1 2 3 | 1 2`
};

struct PadWidth {
  Int before;
  Int after;
};

struct PadOptions {
  ByName by_name = {};
  PadMode mode = PadMode::constant;
  Scalar value = 0;
};

/// `x` with borders: one width an axis, or a single one for them all.
[[nodiscard]] NUMCORE_API Tensor pad(const Tensor& x, const std::vector<PadWidth>& widths,
                                     const PadOptions& options = {});

/// The last two axes with zeros above diagonal `k`.
[[nodiscard]] NUMCORE_API Tensor tril(const Tensor& x, Int k = 0);
/// The last two axes with zeros below diagonal `k`.
[[nodiscard]] NUMCORE_API Tensor triu(const Tensor& x, Int k = 0);
/// A matrix with the vector `x` on diagonal `k`, or a copy of that diagonal of the matrix `x`.
[[nodiscard]] NUMCORE_API Tensor diag(const Tensor& x, Int k = 0);

}  // namespace numcore
