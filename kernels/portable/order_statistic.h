// The element of a given rank in a row, by radix selection: each pass counts one digit of the keys that have the digits
// found so far, from the highest down. Nothing is moved, and after the first pass a short row comes from the cache.
//
// One workgroup does all of that for a short row. A long one is shared, and then each pass is a launch that adds its
// counts to tallies in memory, from which the next launch finds the earlier digits again. Reading the row once a pass
// bounds that.

#include "dialect/atomics.h"
#include "portable/keys.h"
#include "portable/prefix.h"

#include "portable/statistics_parameters.h"

#define IN_FLIGHT 4  // The loads that a thread starts before it uses any.

SHARED u32 counts[TALLY_SLOTS];
SHARED u32 found_digit;
SHARED u32 found_rank;

PARAMS_FROM(OrderStatisticParameters)

KERNEL(INDEXING_THREADS) {
  const u32 search = group_id / p.shares;
  const u32 row = search / p.rank_count;
  const u32 which = search - row * p.rank_count;
  const u32 start = (group_id - search * p.shares) * p.share;
  const i32 held = how_many(i64(p.size - start), i32(p.share));
  const u64 source = p.source + (u64(row) * u64(p.size) + u64(start)) * u64(BYTES);
  const KEY sign_bit = KEY(p.code.sign_bit);
  const KEY nan_key = sign_bit | (sign_bit - KEY(1));

  // The answer has this rank among the keys that have the `known` bits of `answer`.
  u32 rank = 0u;
  UNROLL
  for (u32 i = 0u; i < u32(MOST_RANKS); ++i) rank = i == which ? p.ranks[i] : rank;
  KEY answer = KEY(0);
  KEY known = KEY(0);
  if (local_id == 0u) counts[DIGITS] = 0u;

  NO_UNROLL
  for (i32 pass = 0; pass < BYTES; ++pass) {
    const i32 shift = (BYTES - 1 - pass) * DIGIT_BITS;
    const u64 tally = p.tallies + (u64(search) * u64(BYTES) + u64(pass)) * u64(TALLY_SLOTS * 8);
    counts[local_id] = pass < p.counted ? u32(AT(i64, tally, local_id)) : 0u;
    if (local_id == 0u && pass == 0 && p.counted > 0) counts[DIGITS] = u32(AT(i64, tally, DIGITS));
    barrier();
    NO_UNROLL
    for (i32 first = i32(local_id); first < (pass < p.counted ? 0 : held); first += IN_FLIGHT * INDEXING_THREADS) {
      KEY bits[IN_FLIGHT];
      UNROLL
      for (i32 i = 0; i < IN_FLIGHT; ++i) {
        const i32 place = first + i * INDEXING_THREADS;
        bits[i] = load_word(source + u64((place < held ? place : first) * BYTES), BYTES);
      }
      UNROLL
      for (i32 i = 0; i < IN_FLIGHT; ++i) {
        const KEY key = key_of(bits[i], p.code, 1);
        if (key == nan_key) add_to_shared(counts[DIGITS], 1u);
        if (first + i * INDEXING_THREADS < held && (key & known) == answer) {
          add_to_shared(counts[digit_of(key, shift)], 1u);
        }
      }
    }
    barrier();
    const u32 count = counts[local_id];
    if (p.tallies != u64(0) && pass == p.counted) {
      if (count != 0u) add_to_memory(tally + u64(local_id * 8u), i64(count));
      if (local_id == 0u && counts[DIGITS] != 0u) add_to_memory(tally + u64(DIGITS * 8), i64(1));
      break;
    }
    u32 total;
    const u32 before = sum_before(count, total);
    if (before <= rank && rank - before < count) {
      found_digit = local_id;
      found_rank = rank - before;
    }
    barrier();
    answer |= KEY(found_digit) << shift;
    known |= KEY(DIGITS - 1) << shift;
    rank = found_rank;
  }

  if (local_id == 0u && known == nan_key) {
    const KEY key = counts[DIGITS] != 0u ? nan_key : answer;
    const KEY bits = key < sign_bit ? sign_bit | (sign_bit - key) : key ^ sign_bit;
    store_word(p.target + (u64(which) * u64(p.rows) + u64(row)) * u64(BYTES), BYTES, bits);
  }
}
