// A thread's sums on the f64 tensor cores. Each of 4 by 2 warps has a part of the tile, in blocks of 16 by 16.
//
// The instruction fixes which thread supplies which element, but not what the elements are. So k, and the outer
// positions of an operand that is not contiguous along k, are permuted to make every read a whole chunk, and to put
// the chunks that 8 threads read together in different banks.

// For two of k, two of a block's outer positions.
struct Fragment {
  f64 value[2][2];
};

// Reading a chunk in halves lets each go to any register, which is quicker than moving it there.
template <bool AlongK, bool InHalves>
FUNCTION Fragment read_fragment(u32 block, u32 step) {
  const u32 group = lane() / 4;
  const u32 pair_of_k = 2 * (lane() & 3) + (step ^ ((lane() >> 1) & 1));
  Fragment f;
  UNROLL
  for (u32 i = 0; i < 2; ++i) {
    const u32 address =
        block + (AlongK ? chunk_offset(group + 8 * i, pair_of_k) : chunk_offset(2 * pair_of_k + i, group));
    const auto* halves = static_cast<const volatile f64*>(__cvta_shared_to_generic(address));
    const Chunk chunk = InHalves ? Chunk{{halves[0], halves[1]}} : read_chunk(address);
    UNROLL
    for (u32 j = 0; j < 2; ++j) (AlongK ? f.value[j][i] : f.value[i][j]) = chunk.value[j];
  }
  return f;
}

// A thread's sums of a block: two positions of the instruction's left operand by four of its right one.
struct Block {
  template <bool AlongK>
  __device__ static i32 left_position(i32 i) {
    return AlongK ? lane() / 4 + 8 * i : 2 * (lane() / 4) + i;
  }
  template <bool AlongK>
  __device__ static i32 right_position(i32 j) {
    return AlongK ? 8 * (j / 2) + 2 * (lane() & 3) + j % 2 : 4 * (lane() & 3) + 2 * (j % 2) + j / 2;
  }
  __device__ f64& at(i32 i, i32 j) { return halves[j / 2][2 * i + j % 2]; }

  __device__ void add(const Fragment& left, const Fragment& right) {
    UNROLL
    for (i32 half = 0; half < 2; ++half) {
      asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
          "{%0, %1, %2, %3};"
          : "+d"(halves[half][0]), "+d"(halves[half][1]), "+d"(halves[half][2]), "+d"(halves[half][3])
          : "d"(left.value[0][0]), "d"(left.value[0][1]), "d"(left.value[1][0]), "d"(left.value[1][1]),
            "d"(right.value[0][half]), "d"(right.value[1][half]));
    }
  }

  f64 halves[2][4];
};

class Sums {
  // A chunk's registers are in the order of the right operand if it runs along k, and else in that of the left one.
  // So `b` takes the side that needs no moves.
  static constexpr bool is_swapped = !B_ALONG_K;
  static constexpr i32 block_rows = is_swapped ? 4 : 2;
  static constexpr i32 block_columns = 8 / block_rows;
  static constexpr i32 blocks_down = TILE_M / 64;
  static constexpr i32 blocks_across = TILE_N / 32;

 public:
  static constexpr i32 rows = blocks_down * block_rows;
  static constexpr i32 columns = blocks_across * block_columns;
  static constexpr i32 run = 2;

  __device__ static i32 row(i32 i) {
    return first_row(i / block_rows) +
           (is_swapped ? Block::right_position<A_ALONG_K>(i % 4) : Block::left_position<A_ALONG_K>(i % 2));
  }
  __device__ static i32 column(i32 j) {
    return first_column(j / block_columns) +
           (is_swapped ? Block::left_position<B_ALONG_K>(j % 2) : Block::right_position<B_ALONG_K>(j % 4));
  }
  __device__ T& at(i32 i, i32 j) {
    Block& block = blocks_[i / block_rows][j / block_columns];
    return is_swapped ? block.at(j % 2, i % 4) : block.at(i % 2, j % 4);
  }

  __device__ void multiply(Stage& stage, i32 slices) {
    *this = {};
    NO_UNROLL
    for (i32 slice = 0; slice < slices; ++slice, stage.advance()) {
      stage.wait_until_filled();
      UNROLL
      for (u32 step = 0; step < 2; ++step) add_step(stage, step);
      stage.release_after_loads();
    }
  }

 private:
  __device__ static i32 first_row(i32 block) { return 16 * (warp() / 2 * blocks_down + block); }
  __device__ static i32 first_column(i32 block) { return 16 * (warp() % 2 * blocks_across + block); }

  __device__ void add_step(const Stage& stage, u32 step) {
    const u32 left = stage.left() + first_row(0) * SLICE_BYTES;
    const u32 right = stage.right() + first_column(0) * SLICE_BYTES;
    Fragment a[blocks_down];
    UNROLL
    for (i32 m = 0; m < blocks_down; ++m)
      a[m] = read_fragment<A_ALONG_K, A_ALONG_K == B_ALONG_K>(left + 16 * m * SLICE_BYTES, step);
    UNROLL
    for (i32 n = 0; n < blocks_across; ++n) {
      const Fragment b = read_fragment<B_ALONG_K, false>(right + 16 * n * SLICE_BYTES, step);
      UNROLL
      for (i32 m = 0; m < blocks_down; ++m) blocks_[m][n].add(is_swapped ? b : a[m], is_swapped ? a[m] : b);
    }
  }

  Block blocks_[blocks_down][blocks_across];
};
