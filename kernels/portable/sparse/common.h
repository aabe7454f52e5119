// What the sparse kernels start from: indices of either width, and with a COMPUTE, values that are stored as T.

#ifdef COMPUTE
#include "portable/elements.h"
#endif
#include "portable/sparse/parameters.h"

#ifndef IS_WIDE
#define IS_WIDE p.is_wide
#endif

FUNCTION i64 index_at(u64 indices, i64 position, i32 is_wide) {
  if (is_wide != 0) return AT(i64, indices, position);
  return i64(AT(i32, indices, position));
}

FUNCTION i64 least(i64 a, i64 b) { return a < b ? a : b; }
FUNCTION i64 greatest(i64 a, i64 b) { return a < b ? b : a; }

#ifdef COMPUTE

#define ZERO to_value(PART(0))

#if T_IS_COMPLEX
FUNCTION T value_at(u64 values, i64 position) {
  return make_complex(AT(PART, values, position + position), AT(PART, values, position + position + i64(1)));
}
FUNCTION void set_value(u64 values, i64 position, T value) {
  AT(PART, values, position + position) = value.re;
  AT(PART, values, position + position + i64(1)) = value.im;
}
#else
FUNCTION T value_at(u64 values, i64 position) { return AT(T, values, position); }
FUNCTION void set_value(u64 values, i64 position, T value) { AT(T, values, position) = value; }
#endif

// Element number `at` of a product, which lies in `row`, from its sum.
FUNCTION T relaxed(RelaxationBlock relaxation, i64 row, i64 at, T sum) {
  if (relaxation.minuend != u64(0)) sum = nc_subtract(value_at(relaxation.minuend, at), sum);
  if (relaxation.weights != u64(0)) sum = nc_multiply(value_at(relaxation.weights, row), sum);
  if (relaxation.addend != u64(0)) sum = nc_add(value_at(relaxation.addend, at), sum);
  return sum;
}

#endif
