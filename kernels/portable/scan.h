// Running sums or products along each line.
//
// A thread scans 16 consecutive elements, and the lanes of a line scan their totals in shared memory (Hillis and
// Steele, 1986). A line in several parts takes two launches: the first leaves each part's total, the host has those
// scanned, and the second adds them in. So no workgroup waits for another. Memory bandwidth bounds it.

#include "portable/elements.h"
#include "portable/lines.h"

#ifdef EXACT
#define RANK LOOP_LIMIT
#else
#define RANK p.rank
#define MULTIPLIES p.multiplies
#define OUT_DTYPE p.out_dtype
#define OUT_ACCESS ACCESS_STRIDED
#define A_DTYPE p.source_dtype
#define A_ACCESS ACCESS_STRIDED
#endif

#define PACKS (SCAN_ITEMS / VECTOR)

FUNCTION T combine(T a, T b, i32 multiplies) { return multiplies != 0 ? nc_multiply(a, b) : nc_add(a, b); }

// Rounds write the two halves in turn, so one barrier a round is enough.
SHARED T lane_totals[2][LINE_THREADS];

// A thread's results are consecutive, so storing them itself would write each memory sector in pieces. Where they
// fit, they pass through shared memory and the lanes take turns.
#if OUT_ACCESS == ACCESS_PACKED && PACKS <= 4
#define EXCHANGES_RESULTS
SHARED u32x4 results_to_store[LINE_THREADS * PACKS + LINE_THREADS * PACKS / 8];
FUNCTION u32 staggered(u32 slot) { return slot + slot / 8u; }
#endif

PARAMS_FROM(ScanParameters)

KERNEL(LINE_THREADS) {
  // The first launch runs backward, so that the second starts on what is still in the cache.
  const u32 last_group = line_blocks_of(p.split) * u32(p.split.parts) - 1u;
  const Place place = place_of(p.split, p.totals_only != 0 ? last_group - group_id : group_id, local_id);
  const i32 valid = place.count - place.lane * SCAN_ITEMS;
  const i64 position = place.begin + i64(place.lane * SCAN_ITEMS);
  u64 address[2] = {p.target + u64(position * p.out_stride), p.source + u64(position * p.source_stride)};
  ADVANCE(address, 2, 0, RANK, place.line)

  // Zeros stand in for the elements past the end. They come last, so they reach no result.
  u32x4 packs[PACKS];
  UNROLL_IF_EXACT
  for (i32 i = 0; i < PACKS; ++i) {
    packs[i] = load_pack(address[1] + u64(i64(i * VECTOR) * p.source_stride), p.source_stride, bytes_of(A_DTYPE),
                         A_ACCESS, valid - i * VECTOR);
  }
  T running[SCAN_ITEMS];
  running[0] = unpack(packs[0], A_DTYPE, 0);
  UNROLL_IF_EXACT
  for (i32 i = 1; i < SCAN_ITEMS; ++i) {
    running[i] = combine(running[i - 1], unpack(packs[i / VECTOR], A_DTYPE, i % VECTOR), MULTIPLIES);
  }

  T total = running[SCAN_ITEMS - 1];
  i32 side = 0;
  for (i32 reach = 1; reach < place.lanes; reach *= 2) {
    lane_totals[side][local_id] = total;
    barrier();
    if (place.lane >= reach)
      total = combine(lane_totals[side][local_id - u32(reach) * place.lane_step], total, MULTIPLIES);
    side ^= 1;
  }
  lane_totals[side][local_id] = total;
  barrier();

  const u64 part_total = p.totals + (place.line * u64(p.split.parts) + u64(place.part)) * u64(bytes_of(COMPUTE));
  if (p.totals_only != 0) {
    if (place.has_line && place.lane == place.lanes - 1) store(part_total, COMPUTE, total);
    return;
  }

  // All that comes before this thread's elements. No identity stands in for nothing: 0 + -0 is not -0.
  T before = total;
  if (place.lane > 0) before = lane_totals[side][local_id - place.lane_step];
  if (place.part > 0) {
    const T earlier_parts = load(part_total - u64(bytes_of(COMPUTE)), COMPUTE);
    before = place.lane > 0 ? combine(earlier_parts, before, MULTIPLIES) : earlier_parts;
  }
  const bool is_first = place.lane == 0 && place.part == 0;

  UNROLL_IF_EXACT
  for (i32 i = 0; i < PACKS; ++i) {
    u32x4 results = bits32(0u);
    UNROLL
    for (i32 j = 0; j < VECTOR; ++j) {
      const T own = running[i * VECTOR + j];
      results = with_value(results, OUT_DTYPE, j, is_first ? own : combine(before, own, MULTIPLIES));
    }
    packs[i] = results;
  }

  i32 first = 0;  // Of the elements that this thread stores, from its own first one.
  i32 step = VECTOR;
#ifdef EXCHANGES_RESULTS
  if (p.split.lanes_adjacent != 0) {
    UNROLL
    for (i32 i = 0; i < PACKS; ++i) results_to_store[staggered(local_id * u32(PACKS) + u32(i))] = packs[i];
    barrier();
    const u32 own = (local_id - u32(place.lane)) * u32(PACKS) + u32(place.lane);
    UNROLL
    for (i32 i = 0; i < PACKS; ++i) packs[i] = results_to_store[staggered(own + u32(i * place.lanes))];
    first = place.lane * (VECTOR - SCAN_ITEMS);
    step = place.lanes * VECTOR;
  }
#endif
  UNROLL_IF_EXACT
  for (i32 i = 0; i < PACKS; ++i) {
    const i32 at = first + i * step;
    store_pack(address[0] + u64(i64(at) * p.out_stride), p.out_stride, bytes_of(OUT_DTYPE), OUT_ACCESS, valid - at,
               packs[i]);
  }
}
