// Reduces each line of a program's results, which are never stored.
//
// It is reduce.h with the program in place of a load: the same values fall to the same threads and combine in the same
// order. PACK is the length of a pack of those results, and VECTOR, which divides it, that of a pack of the inputs. A
// thread fetches STEPS of those before it computes. Memory bandwidth bounds it.

#include "portable/program.h"

#define COMPUTE REDUCE_COMPUTE
#include "portable/conversions.h"

#include "portable/line_reduction.h"

// Operand 0 is what an earlier launch has left, when merging.
struct FusedReduceParameters {
  u64 target;
  u64 divisor;
  LineSplit split;
  u64 merging;
  u64 address[OPERANDS];
  FusedLoop loops[RANK];  // The kept loops, then the reduced ones.
#if CONSTANT_WORDS > 0
  u64 constants[CONSTANT_WORDS];
#endif
};

#define RESULT(name) term = decode(name, TERM_DTYPE);

PARAMS_FROM(FusedReduceParameters)

KERNEL(LINE_THREADS) {
  const Place place = place_of(p.split, group_id, local_id);
  const bool option = OPTION != 0;
  State state;

  if (p.merging != u64(0)) {
    state = merge_partials(p.address[0], p.split.line_length, place, option);
  } else {
    u64 line_start[OPERANDS];
    UNROLL
    for (i32 i = 0; i < OPERANDS; ++i) line_start[i] = p.address[i];
    ADVANCE(line_start, OPERANDS, 0, KEPT_RANK, place.line)

    u32x4 fetched[STEPS][OPERANDS];
    i32 valid[STEPS];
    T term = to_value(false);
#if IDEMPOTENT || REDUCER == REDUCER_VARIANCE
    {
      const i32 step = 0;
      const i32 i = 0;
      u64 address[OPERANDS];
      UNROLL
      for (i32 each = 0; each < OPERANDS; ++each) address[each] = line_start[each];
      valid[0] = 1;
      FETCHES
      PROGRAM
    }
#endif
    const T first = term;  // The other reducers do not look at it.
    state = start(first);

    for (i32 base = place.lane * PACK; base < place.count; base += place.lanes * REDUCE_BATCH) {
      Batch batch;
      i32 count = 0;
      UNROLL
      for (i32 done = 0; done < REDUCE_BATCH; done += STEPS * VECTOR) {
        UNROLL
        for (i32 step = 0; step < STEPS; ++step) {
          const i32 at = base + offset_in_batch(done + step * VECTOR, PACK, place.lanes);
          valid[step] = at < place.count ? smaller(place.count - at, VECTOR) : 0;
          count += valid[step];
          u64 address[OPERANDS];
          UNROLL
          for (i32 i = 0; i < OPERANDS; ++i) address[i] = line_start[i];
          ADVANCE(address, OPERANDS, KEPT_RANK, RANK - KEPT_RANK, place.begin + i64(at))
          FETCHES
        }

        UNROLL
        for (i32 step = 0; step < STEPS; ++step) {
          UNROLL
          for (i32 i = 0; i < VECTOR; ++i) {
            PROGRAM
            batch.value[done + step * VECTOR + i] = i < valid[step] ? term : padding(first);
          }
        }
      }
      state = with_batch(state, batch, count, first, place, base, PACK, option);
    }
  }

  state = merge_lanes(state, place, option);
  if (place.lane != 0 || !place.has_line) return;
  if (p.split.parts > 1) {
    store_state(p.target, place.line * u64(p.split.parts) + u64(place.part), state);
  } else {
    const i32 bytes = bytes_of(OUT_DTYPE);
    store_bits(p.target + place.line * u64(bytes), bytes, finish(state, p.divisor, option, OUT_DTYPE));
  }
}
