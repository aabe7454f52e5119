// A matrix product for sm_90a, of INPUT in f64, f32, f16, bf16 or fp8. With TF32, f32 goes to the tensor cores.
//
// One workgroup stays on each multiprocessor. Its last warpgroup only keeps the copy engine busy, and gives its
// registers to the others, which hold the sums of a TILE_M by TILE_N tile. The rate of their arithmetic bounds it, or
// for a thin or shallow product, memory.

#define EXACT 1  // The dtypes are constants, so their conversions are inlined.
#define COMPUTE (INPUT == DTYPE_F64 ? DTYPE_F64 : DTYPE_F32)
#include "portable/elements.h"

#include "hopper/parameters.h"
#include "hopper/pipeline.h"

#if INPUT == DTYPE_F64
#include "hopper/f64_sums.h"
#elif INPUT == DTYPE_F32 && !defined(TF32)
#include "hopper/f32_sums.h"
#else
#include "hopper/wgmma_sums.h"
#endif

#include "hopper/results.h"

#if CLUSTER > 1
#define IN_CLUSTERS __cluster_dims__(CLUSTER, 1, 1)
#else
#define IN_CLUSTERS
#endif

extern "C" __global__ void IN_CLUSTERS __launch_bounds__(consumer_threads + 128, 1)
    kernel_main(const __grid_constant__ HopperParameters p) {
  constexpr bool trades_registers = consumer_threads > 128;
  Stage::prepare_all();
  if (local_id >= consumer_threads) {
    if (trades_registers) asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
    if (local_id == consumer_threads) produce(p);
  } else {
    if (trades_registers) asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
    Stage stage;
    for_each_tile(p, [&](const Tile& tile) {
      Sums sums;
      sums.multiply(stage, tile.slices);
      write_results(p, tile, sums);
    });
    if (staging_bytes > 0) wait_for_stores<0>();
  }
}
