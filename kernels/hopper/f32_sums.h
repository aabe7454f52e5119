// A thread's sums on the ordinary arithmetic units, for f32 with all its bits. There are 4 by 2 warps of 4 by 8
// threads, which do nothing but read whole chunks and multiply. Each sum runs in the order of k.

// One operand as a thread sees it: `Count` outer positions, interleaved with those of `Lanes` neighbours.
template <i32 Count, i32 Lanes, bool AlongK>
struct Factors {
  __device__ static u32 position(u32 warp_number, u32 lane_number, i32 i) {
    return warp_number * Count * Lanes + (AlongK ? lane_number + i * Lanes : 4 * (lane_number + i / 4 * Lanes) + i % 4);
  }

  // Four of k, from `4 * step` on.
  // Each address is the thread's first one, permuted and then moved by a constant.
  __device__ Factors(u32 slice, u32 warp_number, u32 lane_number, u32 step) {
    const u32 own = position(warp_number, lane_number, 0);
    const u32 start = slice + (AlongK ? chunk_offset(own, 0) : chunk_offset(own / 32 * 32, own / 4));
    UNROLL
    for (i32 i = 0; i < Count; ++i) {
      const i32 k = i / (Count / 4);
      const i32 first = AlongK ? i : 4 * (i % (Count / 4));
      const u32 further = first * Lanes;
      const u32 row = AlongK ? further : further / 32 * 32 + 4 * step + k;
      const u32 permutation = (row ^ (AlongK ? step : further / 4)) & 7;
      const Chunk chunk = read_chunk((start ^ (16 * permutation)) + row * SLICE_BYTES);
      UNROLL
      for (i32 j = 0; j < 4; ++j) (AlongK ? value[j][first] : value[k][first + j]) = chunk.value[j];
    }
  }

  f32 value[4][Count];
};

class Sums {
 public:
  static constexpr i32 rows = TILE_M / 16;
  static constexpr i32 columns = TILE_N / 16;
  static constexpr i32 run = B_ALONG_K ? 1 : 4;

  __device__ static i32 row(i32 i) { return Left::position(warp() / 2, lane() / 8, i); }
  __device__ static i32 column(i32 j) { return Right::position(warp() % 2, lane() % 8, j); }
  __device__ T& at(i32 i, i32 j) { return sums_[i][j]; }

  __device__ void multiply(Stage& stage, i32 slices) {
    *this = {};
    NO_UNROLL
    for (i32 slice = 0; slice < slices; ++slice, stage.advance()) {
      stage.wait_until_filled();
      constexpr i32 unrolled = TILE_N > 128 ? 4 : 8;  // More would not fit the instruction cache.
#pragma unroll unrolled
      for (u32 step = 0; step < slice_depth / 4; ++step) {
        add_step(Left(stage.left(), warp() / 2, lane() / 8, step), Right(stage.right(), warp() % 2, lane() % 8, step));
      }
      stage.release_after_loads();
    }
  }

 private:
  using Left = Factors<rows, 4, A_ALONG_K>;
  using Right = Factors<columns, 8, B_ALONG_K>;

  __device__ void add_step(const Left& a, const Right& b) {
    UNROLL
    for (i32 k = 0; k < 4; ++k) {
      UNROLL
      for (i32 turn = 0; turn < rows * columns; ++turn) {
        // Down one column and up the next, so that each product has a factor in common with the one before.
        const i32 j = turn / rows;
        const i32 i = j % 2 == 0 ? turn % rows : rows - 1 - turn % rows;
        sums_[i][j] = multiply_add(a.value[k][i], b.value[k][j], sums_[i][j]);
      }
    }
  }

  f32 sums_[rows][columns];
};
