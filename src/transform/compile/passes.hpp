// The rewrites of a finished trace, in the order in which they run. None changes a bit of any result.
#pragma once

#include <cstddef>
#include <vector>

#include "transform/compile/trace.hpp"

namespace numcore::compiler {

/// Computes once what several instructions compute alike.
void drop_repeated_work(Trace& trace);

/// Removes what leads to no result, to no write that the caller can see, and to no check of indices.
void drop_dead_work(Trace& trace);

/// Moves elementwise work into the elementwise work or the reduction that reads it.
void fuse(Trace& trace);

/// When each buffer of a trace is written.
class Writes {
 public:
  explicit Writes(const Trace& trace);

  /// How many instructions before `position` may write to the memory of `x`.
  [[nodiscard]] std::size_t count_before(const Tensor& x, std::size_t position) const;
  /// Whether `x` belongs to a temporary that one instruction fills, in row-major order, and no other writes.
  [[nodiscard]] bool is_written_once(const Tensor& x) const { return is_written_once_[trace_.buffer_of(x)]; }
  /// That instruction.
  [[nodiscard]] std::size_t writer_of(const Tensor& x) const { return positions_[trace_.buffer_of(x)].front(); }

 private:
  /// Captured storages may overlap, so they share the last list.
  [[nodiscard]] std::size_t list_of(const Tensor& x) const;

  const Trace& trace_;
  std::vector<std::vector<std::size_t>> positions_;
  std::vector<bool> is_written_once_;
};

}  // namespace numcore::compiler
