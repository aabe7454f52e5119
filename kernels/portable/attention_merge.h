// Merges the partial results of an attention whose keys were split. A thread makes one element of the output.
// The partial results are few, so the launch bounds it.

#include "portable/elements.h"

#include "portable/online_softmax.h"

PARAMS_FROM(AttentionMergeParameters)

KERNEL(256) {
  if (global_id >= p.count) return;
  const u64 width = u64(p.value_width);
  const u64 row = quotient(global_id, width);
  const u64 column = global_id - row * width;
  const u64 pitch = width + u64(2);
  const u64 first = row * u64(p.splits) * pitch;

  T peak = no_score();
  for (i32 i = 0; i < p.splits; ++i) peak = larger(AT(T, p.partials, first + u64(i) * pitch + width), peak);
  T sum = T(0);
  T total = T(0);
  for (i32 i = 0; i < p.splits; ++i) {
    const u64 partial = first + u64(i) * pitch;
    const T decay = nc_exp(AT(T, p.partials, partial + width) - base_of(peak));
    sum = multiply_add(AT(T, p.partials, partial + column), decay, sum);
    total = multiply_add(AT(T, p.partials, partial + width + u64(1)), decay, total);
  }
  store(p.target + global_id * u64(bytes_of(p.dtype)), p.dtype, normalized(sum, total));
}
