// The product of two sparse matrices with short rows, after Gremse et al. (2015). For each row, a thread merges up to
// WAYS rows of the second, with a cursor for each in registers. With no COMPUTE it only counts. The cache bounds it.

#include "portable/sparse/common.h"

#define EXHAUSTED 0x7FFFFFFF

FUNCTION i32 column_at(u64 columns, i32 cursor, i32 end) {
  if (cursor < end) return AT(i32, columns, cursor);
  return EXHAUSTED;
}

PARAMS_FROM(RowProductsParameters)

KERNEL(SPARSE_THREADS) {
  if (global_id >= p.rows) return;
  const i32 first = AT(i32, p.a.pointers, global_id);
  const i32 ways = AT(i32, p.a.pointers, global_id + u64(1)) - first;

  i32 cursors[WAYS];
  i32 ends[WAYS];
  i32 heads[WAYS];
  i32 column = EXHAUSTED;
  UNROLL
  for (i32 way = 0; way < WAYS; ++way) {
    cursors[way] = 0;
    ends[way] = 0;
    if (way < ways) {
      const i32 row = AT(i32, p.a.columns, first + way);
      cursors[way] = AT(i32, p.b.pointers, row);
      ends[way] = AT(i32, p.b.pointers, row + 1);
    }
    heads[way] = column_at(p.b.columns, cursors[way], ends[way]);
    column = heads[way] < column ? heads[way] : column;
  }

#ifdef COMPUTE
  i32 place = AT(i32, p.product.pointers, global_id);
#else
  i32 place = 0;
#endif
  for (; column != EXHAUSTED; ++place) {
#ifdef COMPUTE
    T sum = ZERO;
#endif
    i32 next = EXHAUSTED;
    UNROLL
    for (i32 way = 0; way < WAYS; ++way) {
      if (heads[way] == column) {
#ifdef COMPUTE
        sum = nc_fma(value_at(p.a.values, i64(first + way)), value_at(p.b.values, i64(cursors[way])), sum);
#endif
        heads[way] = column_at(p.b.columns, ++cursors[way], ends[way]);
      }
      next = heads[way] < next ? heads[way] : next;
    }
#ifdef COMPUTE
    AT(i32, p.product.columns, place) = column;
    set_value(p.product.values, i64(place), sum);
#endif
    column = next;
  }
#ifndef COMPUTE
  AT(i64, p.product.pointers, global_id) = i64(place);
#endif
}
