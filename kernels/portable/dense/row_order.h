// The order that a sequence of row exchanges leaves the rows in. A thread follows one row back through them all.
// The length of that chain bounds it.

#define COMPUTE DTYPE_F32
#include "portable/dense/numbers.h"

PARAMS_FROM(RowOrderParameters)

KERNEL(256) {
  const i64 matrix = i64(quotient(global_id, u64(p.rows)));
  if (matrix >= p.count) return;
  i32 source = i32(global_id - u64(matrix) * u64(p.rows));
  // No later exchange touches a row above its own.
  for (i32 start = smaller(source, p.steps - 1); start >= 0; start -= 8) {
    i32 pivots[8];
    UNROLL
    for (i32 i = 0; i < 8; ++i)
      pivots[i] = start < i ? -1 : i32(AT(i64, p.pivots, matrix * i64(p.steps) + i64(start - i)));
    UNROLL
    for (i32 i = 0; i < 8; ++i) {
      const i32 partner = source == pivots[i] ? start - i : source;
      source = source == start - i ? pivots[i] : partner;
    }
  }
  AT(i64, p.order, global_id) = i64(source);
}
