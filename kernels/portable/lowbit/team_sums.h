// Adding up the SUMS partial sums of each thread over a team of 2^lane_bits neighbours.

SHARED T lane_sums[SUMS][256];

// The whole workgroup must reach it. Afterwards `lane_sums[i][local_id]` has the totals, for a team's first thread.
#define ADD_OVER_TEAM(sums, lane, lane_bits)                                                       \
  UNROLL                                                                                           \
  for (i32 i = 0; i < SUMS; ++i) lane_sums[i][local_id] = sums[i];                                 \
  for (i32 step = (1 << (lane_bits)) >> 1; step > 0; step >>= 1) {                                 \
    barrier();                                                                                     \
    if (lane < step) {                                                                             \
      UNROLL                                                                                       \
      for (i32 i = 0; i < SUMS; ++i) lane_sums[i][local_id] += lane_sums[i][local_id + u32(step)]; \
    }                                                                                              \
  }
