// Taking one loop of a nest a piece at a time.
#pragma once

#include <algorithm>
#include <cstddef>

#include "backend/cpu/loops.hpp"
#include "backend/loop_nest.hpp"
#include "core/arithmetic.hpp"

namespace numcore::cpu {

/// The position of the loop with the most steps among the first `count`; the innermost of equals.
template <std::size_t Operands>
[[nodiscard]] std::size_t longest_loop(const LoopNest<Operands>& nest, std::size_t count) {
  std::size_t longest = 0;
  for (std::size_t i = 1; i < count; ++i) {
    if (nest.loops()[i].extent >= nest.loops()[longest].extent) longest = i;
  }
  return longest;
}

/// One loop of a nest in numbered pieces, inside all its other loops.
template <std::size_t Operands>
class Pieces {
 public:
  using Nest = LoopNest<Operands>;

  struct Piece {
    typename Nest::Offsets offsets;
    Index length;
  };

  /// The loop at `position`, in one piece.
  Pieces(const Nest& nest, std::size_t position)
      : others_(nest.without(position)), loop_(nest.loops()[position]), length_(loop_.extent) {}

  /// Makes the pieces no longer than `most`.
  void cut(Index most) noexcept {
    length_ = std::min(loop_.extent, most);
    per_loop_ = ceil_div(loop_.extent, length_);
  }

  [[nodiscard]] Index extent() const noexcept { return loop_.extent; }
  [[nodiscard]] Index stride(std::size_t operand) const noexcept { return loop_.strides[operand]; }
  /// That of every piece but a loop's last.
  [[nodiscard]] Index length() const noexcept { return length_; }
  [[nodiscard]] Index count() const noexcept { return others_.size() * per_loop_; }

  [[nodiscard]] Piece operator[](Index number) const noexcept {
    const Index start = number % per_loop_ * length_;
    auto offsets = others_.offsets(number / per_loop_);
    for (std::size_t i = 0; i < Operands; ++i) offsets[i] += start * loop_.strides[i];
    return {offsets, std::min(length_, loop_.extent - start)};
  }

 private:
  Nest others_;
  typename Nest::Loop loop_;
  Index length_;
  Index per_loop_ = 1;
};

}  // namespace numcore::cpu
