// A real's sign, exponent and special values.

CONSTANT real_bits TYPED(sign_mask) = ~(~real_bits(0) >> 1);
CONSTANT real_bits TYPED(mantissa_mask) = (real_bits(1) << MANTISSA_BITS) - real_bits(1);
CONSTANT real_bits TYPED(exponent_mask) = real_bits(2 * EXPONENT_BIAS + 1) << MANTISSA_BITS;

FUNCTION real TYPED(infinity)() { return from_bits(TYPED(exponent_mask)); }
FUNCTION real TYPED(not_a_number)() { return from_bits(~TYPED(sign_mask) & ~(TYPED(mantissa_mask) >> 1)); }

FUNCTION real_bits magnitude_bits(real x) { return bits_of(x) & ~TYPED(sign_mask); }
FUNCTION bool nc_signbit(real x) { return (bits_of(x) & TYPED(sign_mask)) != real_bits(0); }
FUNCTION bool nc_isnan(real x) { return is_nan(x); }

// Vulkan may flush subnormals and assume that there is no NaN, so it tests the bits. Elsewhere comparing is cheaper.
#ifdef TARGET_VULKAN
FUNCTION bool is_nonzero(real x) { return magnitude_bits(x) != real_bits(0); }
FUNCTION bool nc_isinf(real x) { return magnitude_bits(x) == TYPED(exponent_mask); }
FUNCTION bool nc_isfinite(real x) { return magnitude_bits(x) < TYPED(exponent_mask); }
#else
FUNCTION bool is_nonzero(real x) { return x != real(0); }
FUNCTION bool nc_isinf(real x) { return native_abs(x) == TYPED(infinity)(); }
FUNCTION bool nc_isfinite(real x) { return native_abs(x) < TYPED(infinity)(); }
#endif

// `x`, negated if `other` has its sign bit set.
FUNCTION real times_sign(real x, real other) { return from_bits(bits_of(x) ^ (bits_of(other) & TYPED(sign_mask))); }
FUNCTION real nc_negative(real x) { return from_bits(bits_of(x) ^ TYPED(sign_mask)); }
FUNCTION real nc_abs(real x) { return from_bits(magnitude_bits(x)); }
FUNCTION real nc_copysign(real magnitude, real sign) { return times_sign(nc_abs(magnitude), sign); }

// These may drop a NaN, so whoever needs it puts it back with `keep_nan`.
FUNCTION real smaller(real a, real b) { return a < b ? a : b; }
FUNCTION real larger(real a, real b) { return a > b ? a : b; }
FUNCTION real limited(real x, real limit) { return smaller(larger(x, -limit), limit); }
FUNCTION real keep_nan(real argument, real result) { return is_nan(argument) ? argument : result; }

// 2^exponent, which must be a normal number.
FUNCTION real TYPED(power_of_two)(i32 exponent) {
  return from_bits(real_bits(u32(exponent) + u32(EXPONENT_BIAS)) << MANTISSA_BITS);
}

// x * 2^exponent, for up to twice the normal exponents. Two factors reach the subnormals and infinity.
FUNCTION real scale_by(real x, i32 exponent) {
  const i32 part = exponent >> 1;
  return x * TYPED(power_of_two)(part) * TYPED(power_of_two)(exponent - part);
}

// floor(log2 |x|) for a normal x; -EXPONENT_BIAS below those, and EXPONENT_BIAS + 1 above.
FUNCTION i32 exponent_of(real x) { return i32(magnitude_bits(x) >> MANTISSA_BITS) - EXPONENT_BIAS; }

// The integer for which |x| = significand * 2^exponent, for a finite x.
FUNCTION u64 integer_significand(real x, OUT(i32) exponent) {
  const bool normal = exponent_of(x) > -EXPONENT_BIAS;
  exponent = (normal ? exponent_of(x) : 1 - EXPONENT_BIAS) - MANTISSA_BITS;
  return u64(bits_of(x) & TYPED(mantissa_mask)) | (normal ? u64(1) << MANTISSA_BITS : u64(0));
}

// The integer nearest to x * factor, which is under 2^(MANTISSA_BITS - 1), and in `low_bits` the same modulo 2^32.
// Adding a number whose last place is 1 does the rounding, and leaves the integer in the mantissa.
FUNCTION real nearest_integer(real x, real factor, OUT(i32) low_bits) {
  const real shifter = real(1.5) * TYPED(power_of_two)(MANTISSA_BITS);
  const real shifted = multiply_add(x, factor, shifter);
  low_bits = i32(u32(bits_of(shifted) - bits_of(shifter)));
  return shifted - shifter;
}
