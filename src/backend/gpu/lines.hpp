// Sharing lines of elements among threads, for reductions and scans.
//
// A split depends on shapes and strides alone, never on the device or on alignment, so the order of the arithmetic
// is the same on every GPU.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "backend/gpu/planning.hpp"

namespace numcore::gpu {

struct LinePlan {
  std::int64_t lines;
  std::int64_t length;
  bool along_rows;  ///< Whether a line's elements are closer together in memory than those of neighbouring lines.
  std::int64_t lanes = 1;
  std::int64_t chunk = 0;

  /// Gives each line enough threads for `items` elements apiece, as far as coalescing allows.
  void choose_lanes(std::int64_t items, std::int64_t most_adjacent_lines) {
    const std::int64_t side_by_side = along_rows ? 1 : power_of_two_from(lines, most_adjacent_lines);
    lanes = power_of_two_from(ceil_div(length, items), LINE_THREADS / side_by_side);
  }

  [[nodiscard]] std::int64_t parts() const { return ceil_div(length, chunk); }
  [[nodiscard]] std::int64_t line_blocks() const { return ceil_div(lines, LINE_THREADS / lanes); }
  [[nodiscard]] std::int64_t groups() const { return line_blocks() * parts(); }

  [[nodiscard]] block::LineSplit split() const {
    return {lines,
            length,
            static_cast<std::int32_t>(parts()),
            static_cast<std::int32_t>(chunk),
            std::countr_zero(static_cast<std::uint64_t>(lanes)),
            along_rows ? 1 : 0};
  }

  /// The least power of two that is not below `value`, or `limit`.
  [[nodiscard]] static std::int64_t power_of_two_from(std::int64_t value, std::int64_t limit) {
    return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(std::min(value, limit))));
  }
};

/// Whether a step of `stride` along a line is no longer than the step from one line to the next that differs.
template <std::size_t Operands>
[[nodiscard]] bool runs_along_rows(std::int64_t stride, const LoopNest<Operands>& lines, std::size_t operand) {
  for (std::size_t i = lines.rank(); i-- > 0;) {
    if (const std::int64_t across = lines.loops()[i].strides[operand]; across != 0)
      return std::abs(stride) <= std::abs(across);
  }
  return true;
}

}  // namespace numcore::gpu
