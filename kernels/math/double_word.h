// Numbers with twice a real's digits, as the sum of two (Dekker, 1971; Joldes, Muller and Popescu, 2017).
// Nothing here is meant for infinities, or for products that underflow.

struct double_word {
  real high;
  real low;
};

FUNCTION double_word make_double_word(real high, real low) {
  double_word x = {high, low};
  return x;
}

// a + b exactly, where a is zero or its exponent is not below that of b.
FUNCTION double_word ordered_sum(real a, real b) {
  const real sum = a + b;
  return make_double_word(sum, b - (sum - a));
}

FUNCTION double_word exact_sum(real a, real b) {
  const real sum = a + b;
  const real b_share = sum - a;
  return make_double_word(sum, (a - (sum - b_share)) + (b - b_share));
}

// x rounded to half of its digits.
FUNCTION real upper_digits(real x) {
  const real_bits last_place = real_bits(1) << (MANTISSA_BITS / 2 + 1);
  return from_bits((bits_of(x) + (last_place >> 1)) & ~(last_place - real_bits(1)));
}

FUNCTION double_word exact_product(real a, real b) {
  const real product = a * b;
#if HAS_FUSED_MULTIPLY_ADD
  return make_double_word(product, multiply_add(a, b, -product));
#else
  const real a_high = upper_digits(a);
  const real b_high = upper_digits(b);
  const real a_low = a - a_high;
  const real b_low = b - b_high;
  return make_double_word(product, (((a_high * b_high - product) + a_high * b_low) + a_low * b_high) + a_low * b_low);
#endif
}

// x - a * b, where the product is within a factor of two of x or is zero. It is exact if a real can hold it.
FUNCTION real cancel_product(real x, real a, real b) {
#if HAS_FUSED_MULTIPLY_ADD
  return multiply_add(-a, b, x);
#else
  const double_word product = exact_product(a, b);
  return (x - product.high) - product.low;
#endif
}

// The next three leave `low` as it falls, which may be a few last places of `high`.

FUNCTION double_word extended_sum(double_word a, double_word b) {
  const double_word sum = exact_sum(a.high, b.high);
  return make_double_word(sum.high, sum.low + (a.low + b.low));
}

FUNCTION double_word extended_product(double_word a, real b) {
  const double_word product = exact_product(a.high, b);
  return make_double_word(product.high, multiply_add(a.low, b, product.low));
}

FUNCTION double_word extended_product(double_word a, double_word b) {
  const double_word product = extended_product(a, b.high);
  return make_double_word(product.high, multiply_add(a.high, b.low, product.low));
}
