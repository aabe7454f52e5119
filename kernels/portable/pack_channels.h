// Copies images, or filters, so that the channels of a pixel are adjacent, with zeros that fill their last pack of
// VECTOR elements and 16 bytes.
//
// Neighbouring threads read neighbouring pixels, a run of packs each. Those pass through shared memory, so that
// neighbours also write together. Memory bandwidth bounds it.

#include "portable/memory.h"

#include "portable/convolution_parameters.h"

#define THREADS 256

SHARED u32x4 gathered[CHANNEL_RUN_PACKS][THREADS + 2];  // The padding staggers the banks.
SHARED u64 targets[THREADS];
SHARED i32 counts[THREADS];

PARAMS_FROM(PackChannelsParameters)

KERNEL(THREADS) {
  const u64 width = u64(p.extent[4]);
  const u64 pixels = u64(p.extent[3]) * width;
  const u64 packs = (u64(p.extent[2]) + u64(VECTOR - 1)) / u64(VECTOR);
  const u64 runs = (packs + u64(CHANNEL_RUN_PACKS - 1)) / u64(CHANNEL_RUN_PACKS);
  const u64 last = u64(p.extent[0] * p.extent[1]) * runs * pixels - u64(1);
  const u64 number = global_id < last ? global_id : last;
  const u64 run = quotient(number, pixels);
  const u64 plane = quotient(run, runs);
  const u64 image = quotient(plane, u64(p.extent[1]));
  const u64 pixel = number - run * pixels;
  const u64 y = quotient(pixel, width);
  const u64 first_pack = (run - plane * runs) * u64(CHANNEL_RUN_PACKS);
  const i32 channels = how_many(p.extent[2] - i64(first_pack) * i64(VECTOR), CHANNEL_RUN_PACKS * VECTOR);

  u64 source = p.source + image * u64(p.stride[0]) + (plane - image * u64(p.extent[1])) * u64(p.stride[1]) +
               first_pack * u64(VECTOR) * u64(p.stride[2]) + y * u64(p.stride[3]) +
               (pixel - y * width) * u64(p.stride[4]);
  // Past the last channel it reads that one again, so that all the loads are in flight together.
  u32x4 elements[CHANNEL_RUN_PACKS * VECTOR];
  UNROLL
  for (i32 i = 0; i < CHANNEL_RUN_PACKS * VECTOR; ++i) {
    elements[i] = load_bits(source, 16 / VECTOR);
    source += i + 1 < channels ? u64(p.stride[2]) : u64(0);
  }
  counts[local_id] = global_id <= last ? channels : 0;
  targets[local_id] = p.target + u64(16) * ((plane * pixels + pixel) * packs + first_pack);
  UNROLL
  for (i32 i = 0; i < CHANNEL_RUN_PACKS; ++i) {
    u32x4 pack = bits32(0u);
    UNROLL
    for (i32 j = 0; j < VECTOR; ++j) {
      pack = with_element(pack, 16 / VECTOR, j, i * VECTOR + j < channels ? elements[i * VECTOR + j] : bits32(0u));
    }
    gathered[i][local_id] = pack;
  }
  barrier();

  const u32 pack = local_id % u32(CHANNEL_RUN_PACKS);
  UNROLL
  for (u32 i = 0u; i < u32(CHANNEL_RUN_PACKS); ++i) {
    const u32 owner = (i * u32(THREADS) + local_id) / u32(CHANNEL_RUN_PACKS);
    if (i32(pack) * VECTOR < counts[owner]) store_wide(targets[owner] + u64(16u * pack), gathered[pack][owner]);
  }
}
