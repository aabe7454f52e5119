// The reducers, of which the definition REDUCER picks one. Each gives:
//   padding(first)          what stands in for an element past the end, given the line's first element
//   start(first)            a State that changes nothing when merged
//   summarize(batch, ...)   the State of a batch whose first `count` values are real; a position is within the batch
//   merge(a, b, option)     the State of two together
//   finish(state, ...)      the bits of the result

#define REDUCER_SUM 0
#define REDUCER_PROD 1
#define REDUCER_DOT 2
#define REDUCER_EXTREMUM 3
#define REDUCER_POSITION 4
#define REDUCER_COUNT 5
#define REDUCER_VARIANCE 6
#define REDUCER_LOGSUMEXP 7

// Which fields a reducer uses; the others cost nothing.
#define USES_EXTRA (REDUCER >= REDUCER_VARIANCE)
#define USES_NUMBER (REDUCER >= REDUCER_POSITION && REDUCER <= REDUCER_VARIANCE)
// Whether counting an element twice changes nothing.
#define IDEMPOTENT (REDUCER == REDUCER_EXTREMUM || REDUCER == REDUCER_POSITION)

struct State {
  T value;
  PART extra;
  i64 number;
};

struct Batch {
  T value[REDUCE_BATCH];
};

FUNCTION State make_state(T value, PART extra, i64 number) {
  State state = {value, extra, number};
  return state;
}

FUNCTION State state_of(T value) { return make_state(value, PART(0), i64(0)); }

// Combines a batch as a tree into its first value.
#define FOLD_PAIRWISE(batch, combine)                                                               \
  UNROLL                                                                                            \
  for (i32 i = 0; i < 8; ++i) batch.value[i] = combine(batch.value[2 * i], batch.value[2 * i + 1]); \
  UNROLL                                                                                            \
  for (i32 i = 0; i < 4; ++i) batch.value[i] = combine(batch.value[2 * i], batch.value[2 * i + 1]); \
  batch.value[0] = combine(combine(batch.value[0], batch.value[1]), combine(batch.value[2], batch.value[3]));

#if REDUCER <= REDUCER_DOT

#if REDUCER == REDUCER_PROD
#define COMBINE nc_multiply
#else
#define COMBINE nc_add
#endif

FUNCTION T padding(T first) { return to_value(REDUCER == REDUCER_PROD); }
FUNCTION State start(T first) { return state_of(padding(first)); }
FUNCTION State merge(State a, State b, bool option) { return state_of(COMBINE(a.value, b.value)); }

FUNCTION State summarize(Batch batch, i32 count, T first, bool option) {
  FOLD_PAIRWISE(batch, COMBINE)
  return state_of(batch.value[0]);
}

FUNCTION u32x4 finish(State state, u64 divisor_bits, bool option, i32 dtype) {
#if REDUCER == REDUCER_SUM && !T_IS_INTEGER
  // A plain sum skips the division, which Vulkan need not do exactly.
  const PART divisor = decode_part(bits64(divisor_bits), COMPUTE);
  if (divisor != PART(1)) {
#if T_IS_COMPLEX
    state.value = make_complex(state.value.re / divisor, state.value.im / divisor);
#else
    state.value = state.value / divisor;
#endif
  }
#endif
  return encode(state.value, dtype);
}

#elif REDUCER == REDUCER_EXTREMUM

FUNCTION T extreme(T a, T b, bool minimum) { return minimum ? nc_minimum(a, b) : nc_maximum(a, b); }

FUNCTION T padding(T first) { return first; }
FUNCTION State start(T first) { return state_of(first); }
FUNCTION State merge(State a, State b, bool minimum) { return state_of(extreme(a.value, b.value, minimum)); }
FUNCTION u32x4 finish(State state, u64 divisor_bits, bool minimum, i32 dtype) { return encode(state.value, dtype); }

FUNCTION State summarize(Batch batch, i32 count, T first, bool minimum) {
#define EXTREME(a, b) extreme(a, b, minimum)
  FOLD_PAIRWISE(batch, EXTREME)
  return state_of(batch.value[0]);
}

#elif REDUCER == REDUCER_POSITION

FUNCTION bool beats(T a, T b, bool minimum) {
  const bool a_is_nan = nc_isnan(a);
  const bool b_is_nan = nc_isnan(b);
  const bool is_past = minimum ? a < b : a > b;
  return (a_is_nan || is_past) && !b_is_nan;
}

// Padding has the value of the line's first element and a later position, so it never wins.
FUNCTION T padding(T first) { return first; }
FUNCTION State start(T first) { return state_of(first); }
FUNCTION u32x4 finish(State state, u64 divisor_bits, bool minimum, i32 dtype) { return bits64(u64(state.number)); }

FUNCTION State merge(State a, State b, bool minimum) {
  const bool takes_b = b.number < a.number ? !beats(a.value, b.value, minimum) : beats(b.value, a.value, minimum);
  return make_state(takes_b ? b.value : a.value, PART(0), takes_b ? b.number : a.number);
}

FUNCTION State summarize(Batch batch, i32 count, T first, bool minimum) {
  T best = batch.value[0];
  i32 at = 0;
  UNROLL
  for (i32 i = 1; i < REDUCE_BATCH; ++i) {
    const bool better = beats(batch.value[i], best, minimum);
    best = better ? batch.value[i] : best;
    at = better ? i : at;
  }
  return make_state(best, PART(0), i64(at));
}

#elif REDUCER == REDUCER_COUNT

FUNCTION T padding(T first) { return to_value(false); }
FUNCTION State start(T first) { return state_of(padding(first)); }
FUNCTION State merge(State a, State b, bool option) { return make_state(a.value, PART(0), a.number + b.number); }

FUNCTION State summarize(Batch batch, i32 count, T first, bool option) {
  i32 nonzeros = 0;
  UNROLL
  for (i32 i = 0; i < REDUCE_BATCH; ++i) nonzeros += nc_logical_not(batch.value[i]) ? 0 : 1;
  return make_state(padding(first), PART(0), i64(nonzeros));
}

FUNCTION u32x4 finish(State state, u64 all_of_them, bool option, i32 dtype) {
  if (dtype != DTYPE_BOOL) return bits64(u64(state.number));
  return bits32((all_of_them != u64(0) ? u64(state.number) == all_of_them : state.number != i64(0)) ? 1u : 0u);
}

#elif REDUCER == REDUCER_VARIANCE

// The State is the mean, the sum of squared deviations and the count, merged as by Chan, Golub and LeVeque (1979).
// Every element is first shifted by the line's first one, which removes a large mean exactly.

FUNCTION T padding(T first) { return first; }
FUNCTION State start(T first) { return state_of(T(0)); }

FUNCTION State summarize(Batch batch, i32 count, T first, bool option) {
  UNROLL
  for (i32 i = 0; i < REDUCE_BATCH; ++i) batch.value[i] -= first;
  Batch sums = batch;
  FOLD_PAIRWISE(sums, nc_add)
  const T mean = sums.value[0] / T(count);
  UNROLL
  for (i32 i = 0; i < REDUCE_BATCH; ++i) {
    const T deviation = i < count ? batch.value[i] - mean : T(0);
    batch.value[i] = deviation * deviation;
  }
  FOLD_PAIRWISE(batch, nc_add)
  return make_state(mean, batch.value[0], i64(count));
}

FUNCTION State merge(State a, State b, bool option) {
  if (a.number == i64(0)) return b;
  if (b.number == i64(0)) return a;
  const T delta = b.value - a.value;
  const T shift = delta * (T(b.number) / T(a.number + b.number));
  return make_state(a.value + shift, a.extra + b.extra + delta * shift * T(a.number), a.number + b.number);
}

FUNCTION u32x4 finish(State state, u64 divisor_bits, bool root, i32 dtype) {
  const T variance = nc_divide(state.extra, decode_part(bits64(divisor_bits), COMPUTE));
  return encode(root ? nc_sqrt(variance) : variance, dtype);
}

#else

// The State is the maximum, and the sum of exp(element - maximum) less the 1 of the maximum itself, beside which
// small terms would be lost.

FUNCTION T padding(T first) { return T(from_bits(0xFF800000u)); }
FUNCTION State start(T first) { return state_of(padding(first)); }

FUNCTION State summarize(Batch batch, i32 count, T first, bool option) {
  Batch maxima = batch;
  FOLD_PAIRWISE(maxima, nc_maximum)
  const T peak = maxima.value[0];
  i32 ties = 0;
  UNROLL_IF_EXACT
  for (i32 i = 0; i < REDUCE_BATCH; ++i) {
    const bool is_peak = nc_equal(batch.value[i], peak);
    const T weight = nc_exp(batch.value[i] - peak);
    ties += is_peak ? 1 : 0;
    batch.value[i] = is_peak ? T(0) : weight;
  }
  FOLD_PAIRWISE(batch, nc_add)
  return make_state(peak, batch.value[0] + T(ties - 1), i64(0));
}

FUNCTION State merge(State a, State b, bool option) {
  const bool b_is_higher = b.value > a.value;
  // Two equal infinities have no difference.
  const T weight = nc_exp(nc_equal(a.value, b.value) ? T(0) : -native_abs(a.value - b.value));
  const T rest = (b_is_higher ? b.extra : a.extra) + ((b_is_higher ? a.extra : b.extra) + T(1)) * weight;
  return make_state(nc_maximum(a.value, b.value), rest, i64(0));
}

FUNCTION u32x4 finish(State state, u64 divisor_bits, bool option, i32 dtype) {
  return encode(state.value + nc_log1p(state.extra), dtype);
}

#endif
