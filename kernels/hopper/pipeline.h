// The way of the operands: one thread has slices of both copied into a ring of stages, and the consumers empty it.
//
// An operand that is contiguous along k is stored with a row for each outer position. Any other is cut into panels of
// `slice_depth` outer positions, each with a row for each k. Either way, position `i` of a panel starts at row `i`.

#include "hopper/copies.h"

constexpr i32 input_bytes = INPUT == DTYPE_F64 ? 8 : INPUT == DTYPE_F32 ? 4 : INPUT >= DTYPE_F8E4M3 ? 1 : 2;
constexpr i32 slice_depth = SLICE_BYTES / input_bytes;
constexpr u32 left_bytes = TILE_M * SLICE_BYTES;
constexpr u32 stage_bytes = (TILE_M + TILE_N) * SLICE_BYTES;
constexpr u32 consumer_threads = 2 * TILE_M;
constexpr u32 staging_bytes = OUT_DTYPE == COMPUTE ? 0 : STAGING_BYTES(TILE_M);
static_assert(STAGES * stage_bytes + staging_bytes + SPARE_SHARED_BYTES <= SHARED_BYTES && STAGES <= 16);

extern __shared__ u8 shared_memory[];

// The permutation of chunks goes by address bits, and repeats every 1,024 bytes.
FUNCTION u32 first_stage() { return (u32(__cvta_generic_to_shared(shared_memory)) + 1023) & ~1023u; }
FUNCTION u32 staging_start() { return first_stage() + STAGES * stage_bytes; }

FUNCTION u32 lane() { return local_id & 31; }
FUNCTION u32 warp() { return local_id >> 5; }

// One side's place in the ring.
class Stage {
 public:
  __device__ static void prepare_all() {
    if (local_id == 0) {
      for (Stage stage; stage.lap_ == 0; stage.advance()) {
        init_barrier(stage.filled(), 1);
        init_barrier(stage.emptied(), CLUSTER * consumer_threads / 32);
      }
    }
    publish_barriers();
  }

  __device__ u32 left() const { return first_stage() + number_ * stage_bytes; }
  __device__ u32 right() const { return left() + left_bytes; }
  __device__ u32 filled() const { return staging_start() + staging_bytes + 16 * number_; }

  __device__ void wait_until_filled() const { wait_at(filled(), lap_); }
  __device__ void wait_until_emptied() const { wait_at(emptied(), lap_ ^ 1); }

  // Each consumer warp calls it once it has read the stage, which every producer of the cluster writes to.
  __device__ void release() const {
    __syncwarp();
    if (lane() < CLUSTER) arrive_at(emptied(), lane());
  }

  // For a warp that has read it with loads of its own. Those may still be on their way, and without the fence the next
  // copy can overtake them.
  __device__ void release_after_loads() const {
    fence_for_engines();
    release();
  }

  __device__ void advance() {
    if (++number_ < STAGES) return;
    number_ = 0;
    lap_ ^= 1;
  }

 private:
  __device__ u32 emptied() const { return filled() + 8; }

  u32 number_ = 0;
  u32 lap_ = 0;
};

struct Tile {
  i32 row;
  i32 column;
  i32 layer;
  i32 first_k;
  i32 slices;
};

// The workgroups stay for the whole product, and take every so many tiles. Those of a cluster take tiles one below the
// other. Tiles come in bands of rows, column by column, so that those in work share what they read through L2.
template <class Work>
FUNCTION void for_each_tile(const HopperParameters& p, Work work) {
  constexpr u32 height = CLUSTER * TILE_M;
  constexpr u32 band_rows = 2048 / height;
  const u32 rows = (p.m + height - 1) / height;
  const u32 columns = (p.n + TILE_N - 1) / TILE_N;
  for (u32 number = group_id / CLUSTER; number < p.layers * rows * columns; number += gridDim.x / CLUSTER) {
    const u32 in_layer = number % (rows * columns);
    const u32 band_start = in_layer / (columns * band_rows) * band_rows;
    const u32 band_height = min(rows - band_start, band_rows);
    const u32 in_band = in_layer - band_start * columns;
    const i32 top = (band_start + in_band % band_height) * height;
    Tile tile;
    tile.row = top + group_id % CLUSTER * TILE_M;
    tile.column = in_band / band_height * TILE_N;
    tile.layer = number / (rows * columns);
    tile.first_k = tile.layer % p.splits * p.chunk;
    tile.slices = (min(p.k - tile.first_k, p.chunk) + slice_depth - 1) / slice_depth;
    if (p.is_lower == 0 || tile.column < top + i32(height)) work(tile);
  }
}

// Each of the `Sharers` loads its part of the slice for all of them.
template <i32 Extent, bool AlongK, i32 Sharers>
FUNCTION void load_slice(u32 slice, const TensorMap& map, i32 outer, i32 k, i32 matrix, u32 barrier) {
  constexpr i32 part = Extent / Sharers;
  UNROLL
  for (i32 done = 0; done < part; done += AlongK ? part : slice_depth) {
    const i32 offset = group_id % Sharers * part + done;
    const Corner corner = AlongK ? Corner{k, outer + offset, matrix} : Corner{outer + offset, k, matrix};
    load_box<(Sharers > 1)>(slice + offset * SLICE_BYTES, map, corner, barrier);
  }
}

FUNCTION void produce(const HopperParameters& p) {
  Stage stage;
  for_each_tile(p, [&](const Tile& tile) {
    const i32 matrix = tile.layer / p.splits;
    for (i32 slice = 0; slice < tile.slices; ++slice, stage.advance()) {
      const i32 k = tile.first_k + slice * slice_depth;
      stage.wait_until_emptied();
      arrive_expecting(stage.filled(), p.slice_bytes);
      load_slice<TILE_M, A_ALONG_K, 1>(stage.left(), p.a, tile.row, k, matrix * p.a_step, stage.filled());
      load_slice<TILE_N, B_ALONG_K, CLUSTER>(stage.right(), p.b, tile.column, k, matrix * p.b_step, stage.filled());
    }
  });
  // The workgroup must outlive the others' last arrivals at its barriers.
  for (i32 i = 0; CLUSTER > 1 && i < STAGES; ++i, stage.advance()) stage.wait_until_emptied();
}

// The 16 bytes at an address in shared memory.
struct alignas(16) Chunk {
  T value[16 / sizeof(T)];
};

FUNCTION Chunk read_chunk(u32 address) { return *static_cast<const Chunk*>(__cvta_shared_to_generic(address)); }
