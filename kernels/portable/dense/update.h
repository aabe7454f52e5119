// A matrix product that is stored in, or subtracted from, a part of a larger matrix. It is gemm.h with that ending,
// and is split and bounded in the same way.

#include "portable/dense/numbers.h"

#ifndef EXACT
#define TILE_M 64
#define TILE_N 64
#define RESIDENT 1
#define A_ALONG_K p.a.along_k
#define B_ALONG_K p.b.along_k
#define ACCESS ACCESS_STRIDED
#endif

FUNCTION T unpack(u32x4 pack, i32 dtype, i32 index) { return decode(element_of(pack, bytes_of(dtype), index), dtype); }

#include "portable/tile_product.h"

PARAMS_FROM(UpdateParameters)

RESIDENT_KERNEL(THREADS, RESIDENT) {
  const u32 tiles_down = u32((p.a.outer + i64(TILE_M - 1)) / i64(TILE_M));
  const u32 tiles_across = u32((p.b.outer + i64(TILE_N - 1)) / i64(TILE_N));
  const u32 matrix = group_id / (tiles_down * tiles_across);
  const i64 outer = i64(matrix / p.inner_count);
  const i64 inner = i64(matrix % p.inner_count);
  const i64 top = i64(group_id / tiles_across % tiles_down) * i64(TILE_M);
  const i64 left_edge = i64(group_id % tiles_across) * i64(TILE_N);
  if (p.is_lower != 0 && left_edge >= top + i64(TILE_M)) return;
  const i32 rows = how_many(p.a.outer - top, TILE_M);
  const i32 columns = how_many(p.b.outer - left_edge, TILE_N);
#define OFFSET(operand) (outer * p.outer_strides[operand] + inner * p.inner_strides[operand])
  u64 a_corner = p.a.address + u64(OFFSET(0) + top * p.a.outer_stride);
  u64 b_corner = p.b.address + u64(OFFSET(1) + left_edge * p.b.outer_stride);
  const u64 corner = element_address(p.target + u64(OFFSET(2) + top * p.row_stride), left_edge);

  START_SUMS()
  // The first round only fetches.
  i32 side = 0;
  for (i32 left = p.depth; left > -SLICE; left -= SLICE) {
    u32x4 a_packs[LOADS(TILE_M)];
    u32x4 b_packs[LOADS(TILE_N)];
    FETCH_SLICE(a_packs, a_corner, p.a, COMPUTE, ACCESS, A_ALONG_K, TILE_M, rows, left)
    FETCH_SLICE(b_packs, b_corner, p.b, COMPUTE, ACCESS, B_ALONG_K, TILE_N, columns, left)
    if (left < p.depth) MULTIPLY_SLICES(side)
    side ^= 1;
    SHARE_SLICE(a_slices[side], a_packs, COMPUTE, A_ALONG_K, TILE_M)
    SHARE_SLICE(b_slices[side], b_packs, COMPUTE, B_ALONG_K, TILE_N)
    barrier();
  }

  // Two rows of the target are on their way at a time.
#define PLACE(m, n) \
  element_address(corner + u64(i64(spread(first_row, m)) * p.row_stride), i64(spread(first_column, n)))
#define VALID(m, n) (spread(first_row, m) < rows ? columns - spread(first_column, n) : 0)
#define FOR_PACKS(m, n, pair)                  \
  UNROLL                                       \
  for (i32 m = pair; m < pair + 2; ++m) UNROLL \
  for (i32 n = 0; n < THREAD_N; n += VECTOR)
  UNROLL
  for (i32 pair = 0; pair < THREAD_M; pair += 2) {
    u32x4 olds[2][THREAD_N / VECTOR];
    FOR_PACKS(m, n, pair) {
      olds[m - pair][n / VECTOR] =
          load_pack(PLACE(m, n), i64(T_BYTES), T_BYTES, ACCESS, p.subtracts != 0 ? VALID(m, n) : 0);
    }
    FOR_PACKS(m, n, pair) {
      u32x4 results = bits32(0u);
      UNROLL
      for (i32 j = 0; j < VECTOR; ++j) {
        const T difference = nc_subtract(unpack(olds[m - pair][n / VECTOR], COMPUTE, j), sums[m][n + j]);
        results = with_element(results, T_BYTES, j, encode(p.subtracts != 0 ? difference : sums[m][n + j], COMPUTE));
      }
      store_pack(PLACE(m, n), i64(T_BYTES), T_BYTES, ACCESS, VALID(m, n), results);
    }
  }
}
