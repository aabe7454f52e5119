// A matrix product on the tensor cores, for INPUT of f16, bf16, f32 (as tf32) or i8.
//
// A workgroup computes one tile, as tile_product.h describes. The rate of mma.sync bounds it, or for a short k, the
// writing of the output.

#define COMPUTE (INPUT == DTYPE_I8 ? DTYPE_I32 : DTYPE_F32)
#define VECTOR 8
#include "portable/elements.h"
#include "portable/gemm_tiles.h"

#include "cuda/tile_product.h"

#ifdef EPILOGUE
#include "portable/runs.h"

#include "portable/epilogue.h"
#endif

PARAMS_FROM(GemmParameters)

KERNEL(threads) {
  FIND_TILE(tile)
  const bool is_inner = tile.rows == TILE_M && tile.columns == TILE_N;
  LeftStream a(tile.a, A_ALONG_K ? p.a.outer_stride : p.a.k_stride, tile.rows);
  RightStream b(tile.b, B_ALONG_K ? p.b.outer_stride : p.b.k_stride, tile.columns);
  Sums sums = {};
  multiply_tile(sums, tile.depth, [&](u32 left, u32 right, i32 unfetched) {
    if (is_inner && unfetched >= slice_depth) {
      a.fetch<true>(left, unfetched);
      b.fetch<true>(right, unfetched);
    } else if (unfetched > 0) {
      a.fetch<false>(left, unfetched);
      b.fetch<false>(right, unfetched);
    }
  });

#ifdef EPILOGUE
  const i32 column = 8 * (local_id % (TILE_N / 8));
  const i32 valid = tile.columns - column;
  const Run biases = load_addends(p.epilogue.bias, p.out_dtype, tile.first_column + column, valid);
  stage_sums(sums);
  NO_UNROLL
  for (i32 row = local_id / (TILE_N / 8); row < tile.rows; row += threads / (TILE_N / 8)) {
    const u64 element = tile.out_index + row * p.b.outer + column;
    const Run residuals = load_addends(p.epilogue.residual, p.out_dtype, element, valid);
    const Run run = run_of(staged_pack(row, column), staged_pack(row, column + 4));
    store_run(finished_run(run, biases, ACTIVATION, residuals), p.target, p.out_dtype, element, valid);
  }
#else
  // 32-bit results go straight out: the four threads of a row fill a 32-byte sector.
  if (input_bytes != 2 || p.out_dtype == COMPUTE) {
    const bool paired = (p.b.outer & 1) == 0;
    for_each_pair(sums, [&](i32 row, i32 column, T first, T second) {
      if (row >= tile.rows || column >= tile.columns) return;
      const u64 target = p.target + 4 * (tile.out_index + row * p.b.outer + column);
      if (paired) {
        AT(u32x2, target, 0) = make_u32x2(encode_part(first, COMPUTE).x, encode_part(second, COMPUTE).x);
      } else {
        AT(T, target, 0) = first;
        if (column + 1 < tile.columns) AT(T, target, 1) = second;
      }
    });
    return;
  }

  // 16-bit results pass through shared memory, to leave in chunks of 16 bytes.
  constexpr i32 staged_row_bytes = 2 * TILE_N + 16;
  barrier();
  for_each_pair(sums, [&](i32 row, i32 column, T first, T second) {
    *reinterpret_cast<u32*>(shared_memory + row * staged_row_bytes + 2 * column) =
        encode_part(first, INPUT).x | (encode_part(second, INPUT).x << 16);
  });
  barrier();
  const i32 column = 8 * (local_id % (TILE_N / 8));
  for (i32 row = local_id / (TILE_N / 8); row < tile.rows; row += threads / (TILE_N / 8)) {
    const u8* staged = shared_memory + row * staged_row_bytes + 2 * column;
    const u64 target = p.target + 2 * (tile.out_index + row * p.b.outer + column);
    if (column + 8 <= tile.columns && (target & 15) == 0) {
      store_wide(target, *reinterpret_cast<const u32x4*>(staged));
    } else {
      for (i32 i = 0; i < min(tile.columns - column, 8); ++i)
        AT(u16, target, i) = reinterpret_cast<const u16*>(staged)[i];
    }
  }
#endif
}
