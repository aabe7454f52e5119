// Finding a place in a stream, on the host. PCG64 and xoshiro256 have a state, which is seeded and then jumped ahead.
#pragma once

#include <cstdint>

#include "backend/random_primitives.hpp"
#include "core/math.hpp"

namespace numcore::math {
#include "math/random.h"

#include "math/engines.h"
}  // namespace numcore::math

namespace numcore {

[[nodiscard]] constexpr bool has_state(random::Engine engine) noexcept {
  return engine == random::Engine::pcg64 || engine == random::Engine::xoshiro256;
}

[[nodiscard]] constexpr Counter operator+(Counter counter, std::uint64_t blocks) noexcept {
  const std::uint64_t low = counter.low + blocks;
  return {low, counter.high + (low < blocks ? 1 : 0)};
}

/// The state from which the block at `counter` comes.
[[nodiscard]] math::EngineWords state_at(const RandomStream& stream, Counter counter);

/// The jump over 2^`exponent` blocks, for an exponent below 128.
[[nodiscard]] const math::EngineWords& jump_over(random::Engine engine, int exponent);

}  // namespace numcore
