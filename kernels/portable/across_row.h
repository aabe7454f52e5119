// Sums and maxima over the threads that share a row.

#include "portable/normalize_parameters.h"

SHARED T partials[NORMALIZE_THREADS];
SHARED T subtotals[NORMALIZE_THREADS];

// A NaN may be passed over in a maximum. It comes back in the sum of exponentials.
FUNCTION T combine(bool is_maximum, T a, T b) { return is_maximum ? larger(a, b) : a + b; }

// Combines a value from each of a row's threads, sixteen at a time, and gives the result to all of them.
FUNCTION T across_row(T value, bool is_maximum, i32 lanes) {
  if (lanes == 1) return value;
  const i32 lane = i32(local_id) & (lanes - 1);
  const i32 first = i32(local_id) - lane;
  const i32 columns = lanes > 16 ? lanes / 16 : 1;
  partials[local_id] = value;
  barrier();
  if (lane < columns) {
    UNROLL_IF_EXACT
    for (i32 i = columns; i < lanes; i += columns) value = combine(is_maximum, value, partials[first + lane + i]);
    subtotals[local_id] = value;
  }
  barrier();
  value = subtotals[first];
  UNROLL_IF_EXACT
  for (i32 i = 1; i < columns; ++i) value = combine(is_maximum, value, subtotals[first + i]);
  return value;
}
