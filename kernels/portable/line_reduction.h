// What the kernels that reduce lines of elements share: all but where the elements come from.

#include "portable/lines.h"
#include "portable/reducers.h"

SHARED T shared_value[LINE_THREADS];
#if USES_EXTRA
SHARED PART shared_extra[LINE_THREADS];
#endif
#if USES_NUMBER
SHARED i64 shared_number[LINE_THREADS];
#endif

FUNCTION void share(u32 slot, State state) {
  shared_value[slot] = state.value;
#if USES_EXTRA
  shared_extra[slot] = state.extra;
#endif
#if USES_NUMBER
  shared_number[slot] = state.number;
#endif
}

FUNCTION State shared_state(u32 slot) {
  State state = state_of(shared_value[slot]);
#if USES_EXTRA
  state.extra = shared_extra[slot];
#endif
#if USES_NUMBER
  state.number = shared_number[slot];
#endif
  return state;
}

FUNCTION void store_state(u64 states, u64 index, State state) {
  AT(u32x4, states, u64(2) * index) = encode(state.value, COMPUTE);
#if USES_EXTRA || USES_NUMBER
  AT(u32x4, states, u64(2) * index + u64(1)) = bits128(low_half(encode_part(state.extra, COMPUTE)), u64(state.number));
#endif
}

FUNCTION State load_state(u64 states, u64 index) {
  State state = state_of(decode(AT(u32x4, states, u64(2) * index), COMPUTE));
#if USES_EXTRA || USES_NUMBER
  const u32x4 rest = AT(u32x4, states, u64(2) * index + u64(1));
  state = make_state(state.value, decode_part(rest, COMPUTE), i64(high_half(rest)));
#endif
  return state;
}

// Where value number `i` of a thread's batch lies, from its first one: the lanes take turns at `pack` elements each.
FUNCTION i32 offset_in_batch(i32 i, i32 pack, i32 lanes) { return (i & -pack) * lanes + (i & (pack - 1)); }

// The `state` so far and a batch, whose first `count` values are real and start at `base` in the thread's part.
FUNCTION State with_batch(State state, Batch batch, i32 count, T first, Place place, i32 base, i32 pack, bool option) {
  State summary = summarize(batch, count, first, option);
#if REDUCER == REDUCER_POSITION
  summary.number = place.begin + i64(base + offset_in_batch(i32(summary.number), pack, place.lanes));
#endif
  return merge(state, summary, option);
}

// A thread's share of the partial results that an earlier launch has left.
FUNCTION State merge_partials(u64 states, i64 line_length, Place place, bool option) {
  const u64 line_start = place.line * u64(line_length);
  State state = IDEMPOTENT ? load_state(states, line_start) : start(to_value(false));
  for (i32 i = place.lane; i < place.count; i += place.lanes) {
    state = merge(state, load_state(states, line_start + u64(place.begin) + u64(i)), option);
  }
  return state;
}

// Every thread of the workgroup calls this. The first lane of each line gets the state of them all.
FUNCTION State merge_lanes(State state, Place place, bool option) {
  for (i32 reach = place.lanes >> 1; reach > 0; reach >>= 1) {
    if (place.lane >= reach && place.lane < 2 * reach) share(local_id, state);
    barrier();
    if (place.lane < reach) state = merge(state, shared_state(local_id + u32(reach) * place.lane_step), option);
  }
  return state;
}
