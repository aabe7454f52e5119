// A thread's sums on the warpgroup's matrix instruction, for f16, bf16, tf32 and fp8. Each warpgroup has 64 rows.

#include "hopper/wgmma.h"

class Sums {
 public:
  static constexpr i32 rows = 2;
  static constexpr i32 columns = TILE_N / 4;
  static constexpr i32 run = 2;

  __device__ static i32 row(i32 i) { return 16 * warp() + lane() / 4 + 8 * i; }
  __device__ static i32 column(i32 j) { return 8 * (j / 2) + 2 * (lane() & 3) + j % 2; }
  __device__ T& at(i32 i, i32 j) { return sums_[j / 2][2 * i + j % 2]; }

#if INPUT < DTYPE_F8E4M3
  // One slice is started before the one before it has ended.
  __device__ void multiply(Stage& stage, i32 slices) {
    Stage previous = stage;
    NO_UNROLL
    for (i32 slice = 0; slice < slices; ++slice, stage.advance()) {
      stage.wait_until_filled();
      start(sums_, stage, 0, slice > 0);
      wait_for_steps<1>();
      if (slice > 0) previous.release();
      previous = stage;
    }
    wait_for_steps<0>();
    pin(sums_);
    previous.release();
  }
#else
  // The instruction keeps only about 13 bits of an fp8 sum, so each slice's is added to the total in f32. Meanwhile the
  // other warpgroup has the tensor cores.
  __device__ void multiply(Stage& stage, i32 slices) {
    constexpr i32 width = TILE_N < 128 ? TILE_N : 128;
    *this = {};
    NO_UNROLL
    for (i32 slice = 0; slice < slices; ++slice, stage.advance()) {
      stage.wait_until_filled();
      UNROLL
      for (i32 first = 0; first < TILE_N; first += width) {
        f32 part[width / 8][4];
        start(part, stage, first, false);
        wait_for_steps<0>();
        pin(part);
        if (first + width == TILE_N) stage.release();
        UNROLL
        for (i32 i = 0; i < width / 2; ++i) sums_[first / 8 + i / 4][i % 4] += part[i / 4][i % 4];
      }
    }
  }
#endif

 private:
  template <i32 Blocks>
  __device__ static void start(f32 (&sums)[Blocks][4], const Stage& stage, u32 first_column, bool adds) {
    // The shuffle shows the compiler that a whole warp has the same address.
    const u32 warpgroup = TILE_M > 64 ? __shfl_sync(~0u, local_id / 128, 0) : 0;
    open_steps();
    start_slice(sums, stage.left() + warpgroup * 64 * SLICE_BYTES, stage.right() + first_column * SLICE_BYTES, adds);
    close_steps();
  }

  f32 sums_[TILE_N / 8][4];
};
