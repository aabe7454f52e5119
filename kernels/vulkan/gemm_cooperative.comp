// A matrix product of f16 or bf16 on the matrix units, through cooperative matrices.
//
// A workgroup computes one tile, as tile_product.h describes. The way of the operands through shared memory bounds it.

#define COMPUTE DTYPE_F32
#define VECTOR 8
#define SLICE 64
#include "portable/elements.h"
#include "portable/gemm_tiles.h"
#include "vulkan/tile_product.h"

#ifdef EPILOGUE
#include "portable/epilogue.h"
#endif

#define ROW_STRIDE(operand, along_k) (along_k != 0 ? operand.outer_stride : operand.k_stride)

#define FETCH(depth)                                                                                            \
  FETCH_SLICE(a_packs, tile.a, p.a.address, ROW_STRIDE(p.a, A_ALONG_K), TILE_M, A_ALONG_K, tile.rows, depth)    \
  FETCH_SLICE(b_packs, tile.b, p.b.address, ROW_STRIDE(p.b, B_ALONG_K), TILE_N, B_ALONG_K, tile.columns, depth) \
  tile.a += u64(i64(SLICE) * p.a.k_stride);                                                                     \
  tile.b += u64(i64(SLICE) * p.b.k_stride);

#define TRIM(depth)                                        \
  TRIM_SLICE(a_packs, TILE_M, A_ALONG_K, tile.rows, depth) \
  TRIM_SLICE(b_packs, TILE_N, B_ALONG_K, tile.columns, depth)

PARAMS_FROM(GemmParameters)

KERNEL(THREADS) {
  FIND_TILE(tile)
  START_SUMS()
  MULTIPLY_TILE(tile.depth)

  const i32 column = 8 * i32(local_id % u32(TILE_N / 8));
#ifdef EPILOGUE
  const Run biases = load_addends(p.epilogue.bias, p.out_dtype, tile.first_column + u64(column), tile.columns - column);
#endif
  NO_UNROLL
  for (i32 band = 0; band < BLOCKS_M; ++band) {
    STAGE_BAND()
    NO_UNROLL
    for (i32 staged = i32(local_id / u32(TILE_N / 8)); staged < 32; staged += THREADS / (TILE_N / 8)) {
      const i32 row = row_in_tile(band, staged);
      const i32 valid = row < tile.rows ? tile.columns - column : 0;
      const u64 element = tile.out_index + u64(i64(row) * p.b.outer + i64(column));
      Run run = staged_run(staged, column);
#ifdef EPILOGUE
      run = finished_run(run, biases, ACTIVATION, load_addends(p.epilogue.residual, p.out_dtype, element, valid));
#endif
      store_run(run, p.target, p.out_dtype, element, valid);
    }
  }
}
