// Cutting an elementwise loop nest into matrices that fit the cache.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdlib>
#include <optional>

#include "backend/cpu/matrix.hpp"
#include "backend/cpu/pieces.hpp"
#include "backend/cpu/thread_pool.hpp"
#include "backend/loop_nest.hpp"
#include "core/arithmetic.hpp"

namespace numcore::cpu {

/// A tile's columns follow the innermost loop. It has one row if that is long, so that dense operands are used where
/// they lie; many if it is short; and is square if an operand runs across it, so that both use whole cache lines.
template <std::size_t Operands>
class Tiling {
 public:
  using Nest = LoopNest<Operands>;

  /// The first-level cache holds a tile of each operand.
  static constexpr Index tile_bytes = 8192;

  struct Tile {
    typename Nest::Offsets offsets;
    Index rows;
    Index columns;
  };

  /// Tiles for buffers whose elements have `element_bytes` each.
  Tiling(const Nest& nest, Index element_bytes)
      : columns_(nest.inner()), tile_columns_(std::min(columns_.extent, tile_bytes / element_bytes)) {
    if (nest.rank() == 1) return;
    const std::size_t inner = nest.rank() - 1;
    std::size_t across = inner - 1;
    Index capacity = tile_bytes / element_bytes;
    if (const auto crossing = crossing_loop(nest)) {
      transposes_ = true;
      across = *crossing;
      capacity = square_bytes / element_bytes;
      const Index side = Index{1} << (std::bit_width(static_cast<std::size_t>(capacity)) - 1) / 2;
      tile_columns_ = std::min(columns_.extent, capacity / std::min(side, nest.loops()[across].extent));
    } else if (nest.loops()[across].extent * columns_.extent < long_row) {
      across = longest_loop(nest, inner);
    }
    rows_ = nest.loops()[across];
    if (transposes_ || columns_.extent < long_row) tile_rows_ = std::min(rows_.extent, capacity / tile_columns_);
    // Dropping a loop may merge its neighbours, so the innermost is first cut to one step.
    Nest rest = nest;
    rest.inner().extent = 1;
    outer_ = rest.without(across);
  }

  [[nodiscard]] bool transposes() const noexcept { return transposes_; }
  /// The elements in a whole tile.
  [[nodiscard]] Index tile_size() const noexcept { return tile_rows_ * tile_columns_; }

  /// Calls `body(first, last)` on ranges of tile numbers, in parallel.
  void distribute(FunctionRef<void(Index, Index)> body) const {
    parallel_for(outer_.size() * tiles_down() * tiles_across(), tile_size(), body);
  }

  [[nodiscard]] Tile tile(Index number) const noexcept {
    const Index column = number % tiles_across() * tile_columns_;
    const Index band = number / tiles_across();
    const Index row = band % tiles_down() * tile_rows_;
    auto offsets = outer_.offsets(band / tiles_down());
    for (std::size_t i = 0; i < Operands; ++i) offsets[i] += row * rows_.strides[i] + column * columns_.strides[i];
    return {offsets, std::min(tile_rows_, rows_.extent - row), std::min(tile_columns_, columns_.extent - column)};
  }

  /// The part in `tile` of the operand that starts at `origin`.
  [[nodiscard]] Matrix part(const Tile& tile, std::size_t operand, Elements origin) const noexcept {
    return {origin + tile.offsets[operand], tile.rows, tile.columns, rows_.strides[operand], columns_.strides[operand]};
  }

 private:
  /// A square has to be larger, for memory to deliver its rows at speed.
  static constexpr Index square_bytes = 65536;
  static constexpr Index long_row = 256;

  /// An outer loop along which some operand is dense, though it is not along the innermost.
  static std::optional<std::size_t> crossing_loop(const Nest& nest) {
    for (std::size_t operand = 0; operand < Operands; ++operand) {
      if (std::abs(nest.inner().strides[operand]) <= 1) continue;
      for (std::size_t loop = 0; loop + 1 < nest.rank(); ++loop) {
        if (std::abs(nest.loops()[loop].strides[operand]) == 1) return loop;
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] Index tiles_across() const noexcept { return ceil_div(columns_.extent, tile_columns_); }
  [[nodiscard]] Index tiles_down() const noexcept { return ceil_div(rows_.extent, tile_rows_); }

  Nest outer_;
  typename Nest::Loop rows_{1, {}};
  typename Nest::Loop columns_;
  Index tile_rows_ = 1;
  Index tile_columns_;
  bool transposes_ = false;
};

}  // namespace numcore::cpu
