// Arithmetic that reads the same for real and complex numbers, and Householder's reflector.
//
// This folder is compiled for one type of element at a time. Its includer supplies:
//
//   T, PART, T_IS_COMPLEX      the type, that of its parts, and which kind it is
//   PART_MANTISSA, PART_BIAS   the stored bits of a part's mantissa, and the bias of its exponent
//   real_part, imaginary_part, from_parts
//   AT                         an element of memory

#define PART_BYTES (PART_MANTISSA > 32 ? 8 : 4)
#define T_BYTES (T_IS_COMPLEX ? 2 * PART_BYTES : PART_BYTES)

FUNCTION PART two_to(i32 exponent) { return scale_by(PART(1), exponent); }
FUNCTION PART epsilon() { return two_to(-PART_MANTISSA); }
// A sum of squares that is greater than this has lost nothing to underflow.
FUNCTION PART least_sum_of_squares() { return two_to(PART_MANTISSA + 2 - PART_BIAS); }

FUNCTION T from_real(PART x) { return from_parts(x, PART(0)); }
FUNCTION T zero() { return from_real(PART(0)); }
FUNCTION T one() { return from_real(PART(1)); }
FUNCTION T conjugate(T x) { return from_parts(real_part(x), -imaginary_part(x)); }
FUNCTION T negated(T x) { return from_parts(-real_part(x), -imaginary_part(x)); }
FUNCTION T scaled(T x, PART factor) { return from_parts(real_part(x) * factor, imaginary_part(x) * factor); }
FUNCTION T shifted(T x, i32 exponent) {
  return from_parts(scale_by(real_part(x), exponent), scale_by(imaginary_part(x), exponent));
}

// sum + a * b
FUNCTION T plus_product(T sum, T a, T b) {
  const PART re = multiply_add(real_part(a), real_part(b), real_part(sum));
  if (!T_IS_COMPLEX) return from_real(re);
  const PART im = multiply_add(real_part(a), imaginary_part(b), imaginary_part(sum));
  return from_parts(multiply_add(-imaginary_part(a), imaginary_part(b), re),
                    multiply_add(imaginary_part(a), real_part(b), im));
}
FUNCTION T minus_product(T sum, T a, T b) { return plus_product(sum, negated(a), b); }
FUNCTION T times(T a, T b) { return nc_multiply(a, b); }

// sum + |x|^2
FUNCTION PART plus_square(PART sum, T x) {
  const PART partial = multiply_add(real_part(x), real_part(x), sum);
  return T_IS_COMPLEX ? multiply_add(imaginary_part(x), imaginary_part(x), partial) : partial;
}

// The sum of the parts' magnitudes, by which LAPACK too chooses pivots.
FUNCTION PART rough_size(T x) {
  return T_IS_COMPLEX ? native_abs(real_part(x)) + native_abs(imaginary_part(x)) : native_abs(real_part(x));
}
FUNCTION PART larger_part(T x) { return larger(native_abs(real_part(x)), native_abs(imaginary_part(x))); }

// What it takes to divide many numbers by one, in three multiplications each. Unlike a plain reciprocal it does not
// overflow, and it gives the quotients that are exact exactly, so that elimination finds an exact zero.
struct Divisor {
  PART scale;  // A power of two,
  T value;     // and the divisor times that, which is near 1.
  T reciprocal;
};

FUNCTION Divisor divisor_of(T x) {
  const i32 exponent = exponent_of(larger_part(x)) + 1;
  Divisor divisor;
  divisor.scale = two_to(exponent < PART_BIAS - 1 ? -exponent : 1 - PART_BIAS);
  divisor.value = scaled(x, divisor.scale);
  divisor.reciprocal = T_IS_COMPLEX ? scaled(conjugate(divisor.value), PART(1) / plus_square(PART(0), divisor.value))
                                    : from_real(PART(1) / real_part(divisor.value));
  return divisor;
}

FUNCTION T divided(T x, Divisor divisor) {
  const T dividend = scaled(x, divisor.scale);
  const T estimate = times(dividend, divisor.reciprocal);
  return plus_product(estimate, minus_product(dividend, estimate, divisor.value), divisor.reciprocal);
}

// Whether a triangular factor with this on its diagonal stands for a matrix that is singular, or not positive definite.
FUNCTION bool is_bad_pivot(T pivot, bool must_be_positive) {
  if (!must_be_positive) return !is_nonzero(pivot);
  return !nc_isfinite(real_part(pivot)) || real_part(pivot) <= PART(0);
}

// H = I - tau v v^H, where v is 1 and then the tail of a vector x times `scale`. H^H x is `beta` and then zeros.
struct Reflector {
  T tau;
  T scale;
  PART beta;
};

// From the first element of x, and the sum of the squares of the others. Matrices are scaled so that their large
// elements are at least near 1, and so what underflows here is far less than a rounding error.
FUNCTION Reflector reflector_of(T head, PART tail_squares) {
  const bool has_tail = is_nan(tail_squares) || tail_squares > least_sum_of_squares();
  const PART length = native_sqrt(plus_square(has_tail ? tail_squares : PART(0), head));
  const bool turns = has_tail || imaginary_part(head) * imaginary_part(head) > least_sum_of_squares();
  Reflector reflector;
  reflector.beta = turns ? -times_sign(length, real_part(head)) : real_part(head);
  const T gap = nc_subtract(head, from_real(reflector.beta));
  reflector.tau = turns ? divided(gap, divisor_of(from_real(-reflector.beta))) : zero();
  reflector.scale = has_tail ? divided(one(), divisor_of(gap)) : zero();
  return reflector;
}

// Memory.

FUNCTION u64 element_address(u64 first, i64 index) { return first + u64(index * i64(T_BYTES)); }

FUNCTION u64 address_in(Matrices x, i64 matrix, i32 row, i32 column) {
  return x.address + u64(matrix * x.matrix_stride + i64(row) * x.row_stride + i64(column) * x.column_stride);
}

FUNCTION T load_number(u64 address) {
  return from_parts(AT(PART, address, 0), T_IS_COMPLEX ? AT(PART, address, 1) : PART(0));
}

FUNCTION void store_number(u64 address, T x) {
  AT(PART, address, 0) = real_part(x);
  if (T_IS_COMPLEX) AT(PART, address, 1) = imaginary_part(x);
}
