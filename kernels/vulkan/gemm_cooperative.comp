// A matrix product of f16 or bf16 on the matrix units, through cooperative matrices.
//
// Four subgroups of 32 compute one tile, a quarter each. They walk along k in slices of 32: while one slice is
// multiplied out of shared memory, the next is on its way to registers. Shared-memory bandwidth bounds it. Each
// operand is contiguous along one axis, with rows aligned to 16 bytes.

#pragma use_vulkan_memory_model
#extension GL_EXT_spirv_intrinsics : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require

#define COMPUTE DTYPE_F32
#define VECTOR 8
#include "portable/elements.h"
#include "portable/gemm_tiles.h"
#include "vulkan/cooperative_matrix.h"

#define THREADS 128
#define SLICE 32
#define BLOCKS_M (TILE_M / 32)
#define BLOCKS_N (TILE_N / 32)

// A slice is stored as it lies in memory, in rows of packs of 8 elements. One more pack a row staggers the banks.
#define ROW_PACKS(extent, along_k) ((along_k != 0 ? SLICE : extent) / 8)
#define PITCH(extent, along_k) (ROW_PACKS(extent, along_k) + 1)
#define SLICE_PACKS(extent, along_k) ((along_k != 0 ? extent : SLICE) * PITCH(extent, along_k))
#define LOADS(extent) (extent * SLICE / 8 / THREADS)
#define STAGE_PACKS (SLICE_PACKS(TILE_M, A_ALONG_K) + SLICE_PACKS(TILE_N, B_ALONG_K))

shared u32x4 slices[2 * STAGE_PACKS];

// A `whole` slice has no edge to look out for.
#define FETCH_SLICE(packs, corner, operand, extent, along_k, outer, depth, whole)                             \
  UNROLL                                                                                                      \
  for (i32 i = 0; i < LOADS(extent); ++i) {                                                                   \
    const i32 row = i32((local_id + u32(i * THREADS)) / u32(ROW_PACKS(extent, along_k)));                     \
    const i32 column = 8 * i32(local_id % u32(ROW_PACKS(extent, along_k)));                                   \
    const i64 offset = i64(row) * (along_k != 0 ? operand.outer_stride : operand.k_stride) + i64(2 * column); \
    const i32 valid = row < (along_k != 0 ? outer : depth) ? (along_k != 0 ? depth : outer) - column : 0;     \
    packs[i] = load_pack(corner + u64(offset), i64(2), 2, ACCESS_PACKED, whole ? 8 : valid);                  \
  }

#define SHARE_SLICE(slice, packs, extent, along_k)                                                                  \
  UNROLL                                                                                                            \
  for (i32 i = 0; i < LOADS(extent); ++i) {                                                                         \
    const u32 row = (local_id + u32(i * THREADS)) / u32(ROW_PACKS(extent, along_k));                                \
    slices[slice + i32(row * u32(PITCH(extent, along_k)) + local_id % u32(ROW_PACKS(extent, along_k)))] = packs[i]; \
  }

// The first pack of the 16 by 16 block at these positions of a slice.
#define BLOCK(slice, extent, along_k, outer, k) \
  slices[slice +                                \
         (along_k != 0 ? (outer)*PITCH(extent, along_k) + ((k) >> 3) : (k)*PITCH(extent, along_k) + ((outer) >> 3))]

PARAMS_FROM(GemmParameters)

KERNEL(THREADS) {
  FIND_TILE(tile)
  const i32 first_row = i32(gl_SubgroupID >> 1) * (TILE_M / 2);
  const i32 first_column = i32(gl_SubgroupID & 1u) * (TILE_N / 2);
  const bool is_inner = tile.rows == TILE_M && tile.columns == TILE_N;

  SumMatrix sums[BLOCKS_M * BLOCKS_N];
  UNROLL
  for (i32 i = 0; i < BLOCKS_M * BLOCKS_N; ++i) sums[i] = filled_sums(0.0);

  // The first round only fetches.
  i32 a_slice = 0;
  for (i32 left = tile.depth; left > -SLICE; left -= SLICE) {
    u32x4 a_packs[LOADS(TILE_M)];
    u32x4 b_packs[LOADS(TILE_N)];
    if (is_inner && left >= SLICE) {
      FETCH_SLICE(a_packs, tile.a, p.a, TILE_M, A_ALONG_K, tile.rows, left, true)
      FETCH_SLICE(b_packs, tile.b, p.b, TILE_N, B_ALONG_K, tile.columns, left, true)
    } else {
      FETCH_SLICE(a_packs, tile.a, p.a, TILE_M, A_ALONG_K, tile.rows, left, false)
      FETCH_SLICE(b_packs, tile.b, p.b, TILE_N, B_ALONG_K, tile.columns, left, false)
    }
    tile.a += u64(i64(SLICE) * p.a.k_stride);
    tile.b += u64(i64(SLICE) * p.b.k_stride);
    if (left < tile.depth) {
      const i32 b_slice = a_slice + SLICE_PACKS(TILE_M, A_ALONG_K);
      UNROLL
      for (i32 k = 0; k < SLICE; k += 16) {
        RightMatrix b[BLOCKS_N];
        UNROLL
        for (i32 n = 0; n < BLOCKS_N; ++n) {
          b[n] = load_right(BLOCK(b_slice, TILE_N, B_ALONG_K, first_column + 16 * n, k),
                            B_ALONG_K != 0 ? COLUMN_MAJOR : ROW_MAJOR, PITCH(TILE_N, B_ALONG_K));
        }
        UNROLL
        for (i32 m = 0; m < BLOCKS_M; ++m) {
          LeftMatrix a = load_left(BLOCK(a_slice, TILE_M, A_ALONG_K, first_row + 16 * m, k),
                                   A_ALONG_K != 0 ? ROW_MAJOR : COLUMN_MAJOR, PITCH(TILE_M, A_ALONG_K));
          UNROLL
          for (i32 n = 0; n < BLOCKS_N; ++n) {
            sums[m * BLOCKS_N + n] = multiply_accumulate(a, b[n], sums[m * BLOCKS_N + n]);
          }
        }
      }
    }
    a_slice = STAGE_PACKS - a_slice;
    SHARE_SLICE(a_slice, a_packs, TILE_M, A_ALONG_K)
    SHARE_SLICE(a_slice + SLICE_PACKS(TILE_M, A_ALONG_K), b_packs, TILE_N, B_ALONG_K)
    barrier();
  }

  // Which thread holds which sum is not specified, so each band of 16 rows passes through shared memory.
  const i32 band_pitch = TILE_N / 4 + 1;
  const i32 band = i32(gl_SubgroupID >> 1) * 16 * band_pitch;
  const i32 column = 8 * i32(local_id % u32(TILE_N / 8));
  UNROLL
  for (i32 m = 0; m < BLOCKS_M; ++m) {
    UNROLL
    for (i32 n = 0; n < BLOCKS_N; ++n) {
      store_sums(slices[band + (first_column >> 2) + 4 * n], sums[m * BLOCKS_N + n], ROW_MAJOR, band_pitch);
    }
    barrier();
    for (i32 staged = i32(local_id / u32(TILE_N / 8)); staged < 32; staged += THREADS / (TILE_N / 8)) {
      const i32 row = (staged >> 4) * (TILE_M / 2) + 16 * m + (staged & 15);
      const i32 valid = row < tile.rows ? tile.columns - column : 0;
      const u64 element = tile.out_index + u64(i64(row) * p.b.outer + i64(column));
      const u32x4 low = slices[staged * band_pitch + (column >> 2)];
      const u32x4 high = slices[staged * band_pitch + (column >> 2) + 1];
      if (p.out_dtype == DTYPE_F32) {
        UNROLL
        for (i32 i = 0; i < 8; ++i) {
          if (i < valid) AT(u32, p.target, element + u64(i)) = i < 4 ? low[i & 3] : high[i & 3];
        }
      } else {
        u32x4 results = bits32(0u);
        UNROLL
        for (i32 i = 0; i < 8; ++i) {
          results = with_value(results, INPUT, i, from_bits(i < 4 ? low[i & 3] : high[i & 3]));
        }
        const u64 target = p.target + u64(2) * element;
        store_pack(target, i64(2), 2, (target & u64(15)) == u64(0) ? ACCESS_PACKED : ACCESS_STRIDED, valid, results);
      }
    }
    barrier();
  }
}
