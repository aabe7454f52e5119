// A step of an iterative solver. Every workgroup does the arithmetic on the registers for itself, which costs less than
// a launch for it would. Then it combines its part of the vectors, and sums its part of the inner products. A vector
// that is used again comes from the cache, so memory bounds it.

#include "portable/sparse/common.h"

#include "portable/sparse/group_sum.h"

#define ITEMS 4

SHARED T registers[REGISTERS];
SHARED T totals[MOST_PRODUCTS];

FUNCTION u32 member(u32 packed, i32 number) { return (packed >> (8 * number)) & 255u; }

#if T_IS_COMPLEX
FUNCTION PART real_part(T x) { return x.re; }
#else
FUNCTION PART real_part(T x) { return x; }
#endif

FUNCTION T result_of(u32 code) {
  const T a = registers[member(code, 2)];
  const T b = registers[member(code, 3)];
  switch (i32(member(code, 0))) {
    case STEP_TOTAL: return totals[member(code, 2)];
    case STEP_ADD: return nc_add(a, b);
    case STEP_SUBTRACT: return nc_subtract(a, b);
    case STEP_MULTIPLY: return nc_multiply(a, b);
    case STEP_DIVIDE: return nc_divide(a, b);
    case STEP_CONJ: return nc_conj(a);
    case STEP_REAL: return to_value(real_part(a));
    case STEP_ABS: return to_value(nc_abs(a));
    case STEP_ROOT: return to_value(nc_sqrt(real_part(a)));
    case STEP_AT_MOST: return to_value(real_part(a) <= real_part(b));
    default: return a;
  }
}

PARAMS_FROM(RecurParameters)

KERNEL(SPARSE_THREADS) {
  if (local_id < u32(REGISTERS)) registers[local_id] = value_at(p.before, i64(local_id));
  NO_UNROLL
  for (i32 k = 0; k < p.total_count; ++k) {
    T sum = ZERO;
    for (i32 part = i32(local_id); part < p.parts; part += SPARSE_THREADS) {
      sum = nc_add(sum, value_at(p.before, i64(REGISTERS + k * p.parts + part)));
    }
    sum = group_sum(sum);
    if (local_id == 0u) totals[k] = sum;
  }
  barrier();
  if (local_id == 0u) {
    NO_UNROLL
    for (i32 k = 0; k < p.step_count && !is_nonzero(registers[HALTED]); ++k) {
      const T result = result_of(p.steps[k]);
      if (nc_isfinite(result)) {
        registers[member(p.steps[k], 1)] = result;
      } else {
        registers[HALTED] = to_value(true);
      }
    }
  }
  barrier();
  if (group_id == 0u && local_id < u32(REGISTERS)) set_value(p.after, i64(local_id), registers[local_id]);

  T products[MOST_PRODUCTS];
  UNROLL
  for (i32 k = 0; k < MOST_PRODUCTS; ++k) products[k] = ZERO;
  const i64 size = is_nonzero(registers[HALTED]) ? i64(0) : p.size;
  NO_UNROLL
  for (i64 first = i64(group_id * u32(SPARSE_THREADS * ITEMS) + local_id); first < size;
       first += i64(p.parts * SPARSE_THREADS * ITEMS)) {
    // Past the end, a thread reads its first element again. A branch would keep the loads from overlapping.
    const i32 left = how_many(size - first, SPARSE_THREADS * ITEMS);
    i64 places[ITEMS];
    T sums[ITEMS];
    UNROLL
    for (i32 i = 0; i < ITEMS; ++i) {
      places[i] = first + i64(i * SPARSE_THREADS < left ? i * SPARSE_THREADS : 0);
      sums[i] = ZERO;
    }

    NO_UNROLL
    for (i32 k = 0; k < p.term_count; ++k) {
      const u32 term = p.terms[k];
      const u64 source = p.vectors[member(term, 0)];
      const T factor = member(term, 2) != 0u ? nc_negative(registers[member(term, 1)]) : registers[member(term, 1)];
      UNROLL
      for (i32 i = 0; i < ITEMS; ++i) sums[i] = nc_fma(factor, value_at(source, places[i]), sums[i]);
      if (member(term, 3) == u32(NO_TARGET)) continue;
      const u64 target = p.vectors[member(term, 3)];
      UNROLL
      for (i32 i = 0; i < ITEMS; ++i) {
        if (i * SPARSE_THREADS < left) set_value(target, places[i], sums[i]);
        sums[i] = ZERO;
      }
    }

    UNROLL
    for (i32 k = 0; k < MOST_PRODUCTS; ++k) {
      if (k < p.product_count) {
        const u64 a = p.vectors[member(p.products[k], 0)];
        const u64 b = p.vectors[member(p.products[k], 1)];
        UNROLL
        for (i32 i = 0; i < ITEMS; ++i) {
          const T term = nc_multiply(nc_conj(value_at(a, places[i])), value_at(b, places[i]));
          products[k] = nc_add(products[k], i * SPARSE_THREADS < left ? term : ZERO);
        }
      }
    }
  }

  UNROLL
  for (i32 k = 0; k < MOST_PRODUCTS; ++k) {
    if (k < p.product_count) {
      const T sum = group_sum(products[k]);
      if (local_id == 0u) set_value(p.after, i64(REGISTERS + k * p.parts + i32(group_id)), sum);
    }
  }
}
