// The fewest nested loops that visit the elements of several equally shaped tensors together.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <span>

#include "core/tensor.hpp"

namespace numcore {

/// Loops over `Operands` tensors, outermost first.
template <std::size_t Operands>
class LoopNest {
 public:
  /// One number for each operand, in elements.
  using Offsets = std::array<std::int64_t, Operands>;

  struct Loop {
    std::int64_t extent;
    Offsets strides;
  };

  /// A single loop of one step.
  LoopNest() noexcept { loops_[0] = {1, {}}; }  // Only `count_` loops are ever read.

  /// Loops over `shape`, to which each tensor broadcasts, in row-major order. A null tensor has no strides.
  LoopNest(const Shape& shape, const std::array<const Tensor*, Operands>& tensors) : LoopNest() {
    for (int back = shape.size(); back > 0; --back) {
      Offsets strides{};
      for (std::size_t i = 0; i < Operands; ++i) {
        if (tensors[i] == nullptr) continue;
        const auto& state = state_of(*tensors[i]);
        if (back <= state.shape.size() && state.shape[-back] != 1) strides[i] = state.strides[-back];
      }
      add_inner(shape[-back], strides);
    }
  }

  /// Adds a loop inside the others. It merges with the innermost if it continues that one for every operand.
  void add_inner(std::int64_t extent, const Offsets& strides) noexcept {
    if (extent == 1) return;
    Loop& last = loops_[count_ - 1];
    bool merges = true;
    for (std::size_t i = 0; i < Operands; ++i) merges = merges && last.strides[i] == strides[i] * extent;
    if (merges || last.extent == 1) {
      last = {last.extent * extent, strides};
    } else {
      loops_[count_++] = {extent, strides};
    }
  }

  /// The same loops, ordered so that `operand` takes ever smaller steps inward, and merged again.
  [[nodiscard]] LoopNest sorted_by(std::size_t operand) const noexcept {
    if (count_ == 1) return *this;
    std::array<Loop, max_rank> order;
    // An insertion sort: stable, and free of allocation.
    for (std::size_t i = 0; i < count_; ++i) {
      std::size_t place = i;
      const std::int64_t step = std::abs(loops_[i].strides[operand]);
      for (; place > 0 && std::abs(order[place - 1].strides[operand]) < step; --place) order[place] = order[place - 1];
      order[place] = loops_[i];
    }
    LoopNest sorted;
    for (std::size_t i = 0; i < count_; ++i) sorted.add_inner(order[i].extent, order[i].strides);
    return sorted;
  }

  /// The same without the loop at `position`.
  [[nodiscard]] LoopNest without(std::size_t position) const noexcept {
    LoopNest rest;
    for (std::size_t i = 0; i < count_; ++i) {
      if (i != position) rest.add_inner(loops_[i].extent, loops_[i].strides);
    }
    return rest;
  }

  /// At least one loop.
  [[nodiscard]] std::span<const Loop> loops() const noexcept { return {loops_.data(), count_}; }
  [[nodiscard]] std::size_t rank() const noexcept { return count_; }
  [[nodiscard]] const Loop& inner() const noexcept { return loops_[count_ - 1]; }
  [[nodiscard]] Loop& inner() noexcept { return loops_[count_ - 1]; }

  /// The number of steps in all.
  [[nodiscard]] std::int64_t size() const noexcept {
    std::int64_t size = 1;
    for (const Loop& loop : loops()) size *= loop.extent;
    return size;
  }

  /// Where each operand is at step number `step`.
  [[nodiscard]] Offsets offsets(std::int64_t step) const noexcept {
    Offsets offsets{};
    for (std::size_t loop = count_; loop-- > 0;) {
      const std::int64_t position = loop == 0 ? step : step % loops_[loop].extent;
      if (loop > 0) step /= loops_[loop].extent;
      for (std::size_t i = 0; i < Operands; ++i) offsets[i] += position * loops_[loop].strides[i];
    }
    return offsets;
  }

 private:
  std::array<Loop, max_rank> loops_;
  std::size_t count_ = 1;
};

}  // namespace numcore
