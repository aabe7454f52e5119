// A binary search for each value, a thread each. Memory latency bounds it; the first steps of all hit the cache.

#include "portable/keys.h"

PARAMS_FROM(SearchParameters)

KERNEL(INDEXING_THREADS) {
  if (global_id >= p.count) return;
  const KEY key = key_of(load_word(p.values + global_id * u64(BYTES), BYTES), p.code, IS_FLOAT);
  u64 low = u64(0);
  u64 high = p.size;
  while (low < high) {
    const u64 middle = (low + high) >> 1;
    const KEY other = key_of(load_word(p.sorted + middle * u64(BYTES), BYTES), p.code, IS_FLOAT);
    if (other < key || (other == key && p.after_equals != 0)) {
      low = middle + u64(1);
    } else {
      high = middle;
    }
  }
  AT(i64, p.target, global_id) = i64(low);
}
