// A program of scalar functions, run on one tile at a time: each step is the loop of its `Map`, between buffers that
// stay in the cache. Consecutive steps of plain arithmetic share one loop.
#pragma once

#include <memory_resource>
#include <optional>
#include <span>
#include <vector>

#include "backend/cpu/chain_loops.hpp"
#include "backend/cpu/matrix.hpp"
#include "backend/fused.hpp"

namespace numcore::cpu {

/// Once it has its constants, any number of threads may run it. A program of usual length allocates nothing.
class TileProgram {
 public:
  /// The part of each input that goes into a tile.
  using Parts = std::array<Matrix, Fused::most_inputs>;

  TileProgram(std::span<const Fused::Step> steps, std::size_t inputs, std::size_t constants);

  /// The most elements in a tile for which the buffers fit the first-level cache.
  [[nodiscard]] Index best_tile() const noexcept;
  /// Makes it ready for tiles of up to `capacity` elements.
  void prepare(std::span<const ElementBits> constants, Index capacity);

  /// The working space that each thread must lend to `run`, aligned to a cache line.
  [[nodiscard]] Index space_bytes() const noexcept { return buffers_ * buffer_bytes_ + values_bytes(); }
  /// Sets `out` from parts of its shape. It may be one of them.
  void run(const Parts& inputs, const Matrix& out, std::byte* space) const;

 private:
  using Position = std::uint32_t;
  static constexpr Position none = ~Position{0};

  /// One pass over a tile. Its operands are the results of earlier instructions.
  struct Instruction {
    enum class Kind : std::uint8_t { input, constant, convert, call, link };

    Kind kind;
    DType dtype;
    std::uint8_t arity = 0;
    std::array<Position, 3> operands{};
    Function function = Function::identity;
    MapLoop loop = nullptr;
    /// A link's work is left to the last of its chain, which has these of `links_`.
    std::uint32_t first_link = 0;
    std::uint32_t links = 0;
    std::size_t source = 0;  ///< Which input or constant.
    Position last_reader = 0;
    Index buffer = 0;  ///< Among the constants' buffers for a constant, and else among a thread's.
  };

  /// The instructions that give an input, a constant or a step's result.
  struct Known {
    Position original = none;  ///< Of a step alone.
    Position latest = none;    ///< In the dtype in which it was last read.
  };

  Position add(const Instruction& instruction);
  Position converted(Position value, DType dtype);
  /// Makes the instructions from `first` to `last` one chain.
  void link(Position first, Position last);
  void assign_buffers();
  [[nodiscard]] Index values_bytes() const noexcept;

  Buffer<4096> room_;
  std::pmr::monotonic_buffer_resource memory_{room_.data(), static_cast<std::size_t>(room_.bytes)};
  std::pmr::vector<Instruction> code_{&memory_};
  std::pmr::vector<Link> links_{&memory_};
  Index widest_ = 1;
  Index buffers_ = 0;
  Index constant_buffers_ = 0;
  Index buffer_bytes_ = 0;
  std::optional<Scratch> constant_space_;
  std::byte* constants_ = nullptr;
};

}  // namespace numcore::cpu
