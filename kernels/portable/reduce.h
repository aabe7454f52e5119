// Reduces each line of elements to one result; with REDUCER_DOT, each line of products of two operands.
//
// A thread reads batches of 16 elements and combines each as a tree, then the lanes of a line combine as a tree in
// shared memory. A line in several parts leaves partial results, which another launch merges. No thread merges more
// than a few dozen in a row, which keeps sums as accurate as pairwise ones. Memory bandwidth bounds it.

#include "portable/elements.h"
#include "portable/line_reduction.h"

#ifdef EPILOGUE
#include "portable/epilogue.h"
#endif

#ifdef EXACT
#define PACK VECTOR
#define REDUCED_RANK (LOOP_LIMIT - KEPT_RANK)
#else
#define PACK p.pack
#define KEPT_RANK p.kept_rank
#define REDUCED_RANK p.reduced_rank
#define OPTION p.option
#define OUT_DTYPE p.out_dtype
#define A_DTYPE p.dtype[0]
#define A_ACCESS ACCESS_STRIDED
#define B_DTYPE p.dtype[1]
#define B_ACCESS ACCESS_STRIDED
#endif

#define OPERANDS (REDUCER == REDUCER_DOT ? 2 : 1)
#define LOADS (REDUCE_BATCH / VECTOR)

PARAMS_FROM(ReduceParameters)

// A sum down columns loads single numbers. Only with every thread resident are enough of them on their way.
#if defined(EXACT) && !defined(EPILOGUE)
#if REDUCER == REDUCER_SUM && COMPUTE == DTYPE_F32 && VECTOR == 1 && KEPT_RANK == 1 && REDUCED_RANK == 1
#define REDUCE_KERNEL(threads) RESIDENT_KERNEL(threads, 8)
#endif
#endif
#ifndef REDUCE_KERNEL
#define REDUCE_KERNEL(threads) KERNEL(threads)
#endif

REDUCE_KERNEL(LINE_THREADS) {
  const Place place = place_of(p.split, group_id, local_id);
  const bool option = OPTION != 0;
  State state;

  if (p.merging != 0) {
    state = merge_partials(p.address[0], p.split.line_length, place, option);
  } else {
    u64 line_start[2] = {p.address[0], p.address[1]};
    ADVANCE(line_start, OPERANDS, 0, KEPT_RANK, place.line)
    const i32 inner = KEPT_RANK + REDUCED_RANK - 1;
    const T first = load(line_start[0], A_DTYPE);
    state = start(first);

    for (i32 base = place.lane * PACK; base < place.count; base += place.lanes * REDUCE_BATCH) {
      u32x4 packs[LOADS][2];
      i32 count = 0;
      UNROLL_IF_EXACT
      for (i32 i = 0; i < LOADS; ++i) {
        const i32 at = base + offset_in_batch(i * VECTOR, PACK, place.lanes);
        const i32 valid = at < place.count ? smaller(place.count - at, VECTOR) : 0;
        u64 address[2] = {line_start[0], line_start[1]};
        ADVANCE(address, OPERANDS, KEPT_RANK, REDUCED_RANK, place.begin + i64(at))
        packs[i][0] = load_pack(address[0], p.loops[inner].stride[0], bytes_of(A_DTYPE), A_ACCESS, valid);
#if REDUCER == REDUCER_DOT
        packs[i][1] = load_pack(address[1], p.loops[inner].stride[1], bytes_of(B_DTYPE), B_ACCESS, valid);
#endif
        count += valid;
      }

      Batch batch;
      UNROLL_IF_EXACT
      for (i32 i = 0; i < REDUCE_BATCH; ++i) {
        const T value = unpack(packs[i / VECTOR][0], A_DTYPE, i % VECTOR);
#if REDUCER == REDUCER_DOT
        batch.value[i] = nc_multiply(value, unpack(packs[i / VECTOR][1], B_DTYPE, i % VECTOR));
#elif REDUCER == REDUCER_SUM || REDUCER == REDUCER_COUNT
        batch.value[i] = value;  // Packs are padded with zeros already.
#else
        batch.value[i] = padding(first);
        if (i < count) batch.value[i] = value;
#endif
      }
      state = with_batch(state, batch, count, first, place, base, PACK, option);
    }
  }

  state = merge_lanes(state, place, option);
  if (place.lane != 0 || !place.has_line) return;
  if (p.split.parts > 1) {
    store_state(p.target, place.line * u64(p.split.parts) + u64(place.part), state);
  } else {
#ifdef EPILOGUE
    const u64 column = place.line - quotient(place.line, u64(p.epilogue.columns)) * u64(p.epilogue.columns);
    state.value = finished(state.value, p.epilogue, ACTIVATION, OUT_DTYPE, place.line, column);
#endif
    const i32 bytes = bytes_of(OUT_DTYPE);
    store_bits(p.target + place.line * u64(bytes), bytes, finish(state, p.divisor, option, OUT_DTYPE));
  }
}
