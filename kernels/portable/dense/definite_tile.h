// The Cholesky factor of a matrix of up to 128 rows, in place in its lower triangle.
//
// A workgroup holds the matrix in its registers: 16 by 16 threads, each with one element of every 16 by 16 block. In
// each step the owners of a column publish it, and all subtract its outer product. The chain of steps bounds it.

#include "portable/dense/numbers.h"

#define ORDER DEFINITE_TILE(T_BYTES)
#define BLOCKS (ORDER / 16)

SHARED T columns[2][ORDER];

PARAMS_FROM(DefiniteTileParameters)

// Each of a thread's elements, in the blocks from `first` on.
#define FOR_BLOCKS(down, across, first)            \
  UNROLL                                           \
  for (i32 down = 0; down < BLOCKS; ++down) UNROLL \
  for (i32 across = 0; across < BLOCKS; ++across)  \
    if (across >= (first) && across <= down)

KERNEL(256) {
  const i32 own_row = i32(local_id >> 4);
  const i32 own_column = i32(local_id & 15u);
  const i64 matrix = i64(group_id);

  T held[BLOCKS][BLOCKS];
  FOR_BLOCKS(down, across, 0) {
    const i32 row = 16 * down + own_row;
    const i32 column = 16 * across + own_column;
    held[down][across] = column <= row && row < p.order ? load_number(address_in(p.a, matrix, row, column)) : zero();
  }

  UNROLL
  for (i32 block = 0; block < BLOCKS; ++block) {
    NO_UNROLL
    for (i32 step = 0; step < smaller(16, p.order - 16 * block); ++step) {
      const i32 side = step & 1;
      UNROLL
      for (i32 down = 0; down < BLOCKS; ++down) {
        if (down >= block && own_column == step) columns[side][16 * down + own_row] = held[down][block];
      }
      barrier();
      const PART root = nc_sqrt(real_part(columns[side][16 * block + step]));
      const PART factor = PART(1) / root;
      T lefts[BLOCKS];
      T rights[BLOCKS];
      UNROLL
      for (i32 i = 0; i < BLOCKS; ++i) {
        if (i >= block) {
          lefts[i] = scaled(columns[side][16 * i + own_row], factor);
          rights[i] = scaled(conjugate(columns[side][16 * i + own_column]), factor);
        }
      }
      FOR_BLOCKS(down, across, block) {
        if (across > block || own_column > step) {
          held[down][across] = minus_product(held[down][across], lefts[down], rights[across]);
        } else if (own_column == step) {
          held[down][across] = down == block && own_row == step ? from_real(root) : lefts[down];
        }
      }
    }
  }

  FOR_BLOCKS(down, across, 0) {
    const i32 row = 16 * down + own_row;
    const i32 column = 16 * across + own_column;
    if (column <= row && row < p.order) store_number(address_in(p.a, matrix, row, column), held[down][across]);
  }
}
