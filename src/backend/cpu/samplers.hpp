// kernels/math/samplers.h as host C++.
#pragma once

#include "backend/cpu/random_loops.hpp"
#include "backend/engines.hpp"

namespace numcore::math {
#define TIER TIER_SPECIAL
#include "math/special/special.h"

#include "math/samplers.h"
#undef TIER

FUNCTION Words block_of(const cpu::BlockRun& run, int i) {
  return {{run.rows[0][i], run.rows[1][i], run.rows[2][i], run.rows[3][i]}};
}

FUNCTION void set_block(cpu::BlockRun& run, int i, const Words& words) {
  for (int row = 0; row < 4; ++row) run.rows[row][i] = words.word[row];
}

}  // namespace numcore::math
