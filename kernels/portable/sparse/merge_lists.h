// Merges two sorted lists of coordinates. A thread finds where its run of the merged lists starts by a binary search
// (the merge path of Odeh et al., 2012), and then walks along it. Of two equals, that of `a` comes first and stands for
// both. Memory latency bounds it.

#include "portable/sparse/common.h"

struct Coordinates {
  i64 row;
  i64 column;
};

// Past either end of the list, something that follows all others.
FUNCTION Coordinates coordinates_at(ListBlock list, i64 position, i32 is_wide) {
  Coordinates found;
  found.row = i64(0x7FFFFFFFFFFFFFFFul);
  found.column = i64(0);
  if (u64(position) < u64(list.size)) {
    found.row = index_at(list.rows, position, is_wide);
    found.column = index_at(list.columns, position, is_wide);
  }
  return found;
}

FUNCTION bool precedes(Coordinates a, Coordinates b) {
  return a.row < b.row || (a.row == b.row && a.column < b.column);
}
FUNCTION bool coincide(Coordinates a, Coordinates b) { return a.row == b.row && a.column == b.column; }

FUNCTION void set_index(u64 indices, i64 position, i64 index, i32 is_wide) {
  if (is_wide != 0) {
    AT(i64, indices, position) = index;
  } else {
    AT(i32, indices, position) = i32(index);
  }
}

PARAMS_FROM(MergeListsParameters)

KERNEL(SPARSE_THREADS) {
  const i64 first = i64(global_id) * i64(MERGE_RUN);
  const i64 end = least(first + i64(MERGE_RUN), p.a.size + p.b.size);
  if (first >= end) return;

  i64 i = greatest(first - p.b.size, i64(0));
  for (i64 high = least(first, p.a.size); i < high;) {
    const i64 middle = (i + high) >> 1;
    if (precedes(coordinates_at(p.b, first - middle - i64(1), IS_WIDE), coordinates_at(p.a, middle, IS_WIDE))) {
      high = middle;
    } else {
      i = middle + i64(1);
    }
  }
  i64 j = first - i;

  i64 place = i64(0);
  if (p.ends != u64(0) && first > i64(0)) place = AT(i64, p.ends, global_id - u64(1));
  Coordinates last_of_a = coordinates_at(p.a, i - i64(1), IS_WIDE);
  NO_UNROLL
  while (i + j < end) {
    const Coordinates of_a = coordinates_at(p.a, i, IS_WIDE);
    const Coordinates of_b = coordinates_at(p.b, j, IS_WIDE);
    const bool takes_b = precedes(of_b, of_a);
    const bool is_shared = coincide(of_a, of_b);
    if (is_shared || (p.is_union != 0 && !(takes_b && coincide(of_b, last_of_a)))) {
      if (p.ends != u64(0)) {
        set_index(p.target, place, takes_b ? of_b.row : of_a.row, IS_WIDE);
        set_index(p.target, p.results + place, takes_b ? of_b.column : of_a.column, IS_WIDE);
        set_index(p.sources, place, takes_b ? p.a.size : i, IS_WIDE);
        set_index(p.sources, p.results + place, takes_b || is_shared ? j : p.b.size, IS_WIDE);
      }
      ++place;
    }
    if (takes_b) {
      ++j;
    } else {
      ++i;
      last_of_a = of_a;
    }
  }
  if (p.ends == u64(0)) AT(i64, p.target, global_id) = place;
}
