// Writes the blocks of an engine other than Philox, for random.h or sample.h to read.
//
// A thread writes a run of consecutive blocks. Where the engine has a state, it first jumps to the start of that run,
// once for each bit of its own number. Those jumps bound a short launch, and the stores a long one.

#include "portable/dtypes.h"

#include "math/random.h"

#include "math/engines.h"
#include "portable/random_parameters.h"

PARAMS_FROM(EngineParameters)

KERNEL(256) {
  const u64 first = global_id * u64(p.run);
  const i32 count = how_many(p.blocks - i64(first), p.run);
  if (count == 0) return;

  EngineWords state = {{p.start[0], p.start[1], p.start[2], p.start[3]}};
  NO_UNROLL
  for (i32 bit = 0; bit < ENGINE_JUMPS && p.engine != ENGINE_THREEFRY; ++bit) {
    if (((u32(global_id) >> bit) & 1u) == 0u) continue;
    const EngineWords jump = {{p.jumps[4 * bit], p.jumps[4 * bit + 1], p.jumps[4 * bit + 2], p.jumps[4 * bit + 3]}};
    state = p.engine == ENGINE_PCG64 ? pcg_jump(state, jump) : xoshiro_jump(state, jump);
  }

  NO_UNROLL
  for (i32 i = 0; i < count; ++i) {
    const u64 block = first + u64(i);
    const u64 counter = p.start[1] + block;
    const Words words = p.engine == ENGINE_THREEFRY
                            ? threefry(p.start[0], counter, p.start[2] + (counter < block ? u64(1) : u64(0)))
                            : next_block(state, p.engine == ENGINE_PCG64);
    store_wide(p.target + block * u64(16), make_u32x4(words.word[0], words.word[1], words.word[2], words.word[3]));
  }
}
