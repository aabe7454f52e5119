// The number formats: the narrow floats, complex numbers, and conversions that round once or saturate.
// Tests and selections work on the bits, which no compiler may reassociate and no device flushes, and without
// branches, so that loops over them vectorise.

struct c64 {
  f32 re;
  f32 im;
};

FUNCTION c64 make_complex(f32 re, f32 im) {
  c64 z = {re, im};
  return z;
}

// A Vulkan compiler may fold x != x away. Elsewhere that is the cheaper test.
#ifdef TARGET_VULKAN
FUNCTION bool is_nan(f32 x) { return (bits_of(x) & 0x7FFFFFFFu) > 0x7F800000u; }
#else
FUNCTION bool is_nan(f32 x) { return x != x; }
#endif

#if HAS_F64
struct c128 {
  f64 re;
  f64 im;
};

FUNCTION c128 make_complex(f64 re, f64 im) {
  c128 z = {re, im};
  return z;
}

#ifdef TARGET_VULKAN
FUNCTION bool is_nan(f64 x) { return (bits_of(x) & 0x7FFFFFFFFFFFFFFFul) > 0x7FF0000000000000ul; }
#else
FUNCTION bool is_nan(f64 x) { return x != x; }
#endif
#endif

// The finite value of a float with `digits` stored mantissa bits and this exponent bias, given without its sign.
FUNCTION u32 widen_magnitude(u32 magnitude, u32 digits, u32 bias) {
  const u32 normal = (magnitude << (23u - digits)) + ((127u - bias) << 23);
  const f32 smallest = from_bits((128u - bias - digits) << 23);
  return magnitude < (1u << digits) ? bits_of(f32(i32(magnitude)) * smallest) : normal;
}

// The inverse, rounding to nearest even. Past the format's range the result keeps growing.
FUNCTION u32 narrow_magnitude(u32 magnitude, u32 digits, u32 bias) {
  const u32 dropped = 23u - digits;
  const u32 rounded = magnitude + ((1u << (dropped - 1u)) - 1u) + ((magnitude >> dropped) & 1u);
  const u32 normal = (rounded - ((127u - bias) << 23)) >> dropped;
  // Adding a float whose last place is the smallest subnormal lets the hardware do the rounding.
  const u32 aligner = (151u - bias - digits) << 23;
  const u32 subnormal = bits_of(from_bits(magnitude) + from_bits(aligner)) - aligner;
  return magnitude < ((128u - bias) << 23) ? subnormal : normal;
}

FUNCTION u32 at_most(u32 x, u32 limit) { return x < limit ? x : limit; }

FUNCTION f32 decode_f16(u32 bits) {
#ifdef HAS_NATIVE_F16
  return native_decode_f16(bits);
#else
  const u32 magnitude = bits & 0x7FFFu;
  const u32 wide = magnitude >= 0x7C00u ? (magnitude << 13) | 0x7F800000u : widen_magnitude(magnitude, 10u, 15u);
  return from_bits(wide | ((bits & 0x8000u) << 16));
#endif
}

FUNCTION u32 encode_f16(f32 x) {
#ifdef HAS_NATIVE_F16
  return native_encode_f16(x);
#else
  const u32 narrow = at_most(narrow_magnitude(bits_of(x) & 0x7FFFFFFFu, 10u, 15u), 0x7C00u);
  return (is_nan(x) ? 0x7E00u : narrow) | ((bits_of(x) >> 16) & 0x8000u);
#endif
}

FUNCTION f32 decode_bf16(u32 bits) { return from_bits(bits << 16); }

FUNCTION u32 encode_bf16(f32 x) {
#ifdef HAS_NATIVE_BF16
  return native_encode_bf16(x);
#else
  const u32 bits = bits_of(x);
  return (is_nan(x) ? bits | 0x00400000u : bits + 0x7FFFu + ((bits >> 16) & 1u)) >> 16;
#endif
}

FUNCTION f32 decode_f8e4m3(u32 bits) {
  const u32 magnitude = bits & 0x7Fu;
  const u32 wide = magnitude == 0x7Fu ? 0x7FC00000u : widen_magnitude(magnitude, 3u, 7u);
  return from_bits(wide | ((bits & 0x80u) << 24));
}

// Finite values saturate. The format has no infinity, so one becomes NaN.
FUNCTION u32 encode_f8e4m3(f32 x) {
  const u32 magnitude = bits_of(x) & 0x7FFFFFFFu;
  const u32 narrow = at_most(narrow_magnitude(magnitude, 3u, 7u), 0x7Eu);
  return (magnitude >= 0x7F800000u ? 0x7Fu : narrow) | ((bits_of(x) >> 24) & 0x80u);
}

FUNCTION f32 decode_f8e5m2(u32 bits) { return decode_f16(bits << 8); }

// Finite values saturate.
FUNCTION u32 encode_f8e5m2(f32 x) {
  const u32 magnitude = bits_of(x) & 0x7FFFFFFFu;
  const u32 narrow = at_most(narrow_magnitude(magnitude, 2u, 15u), 0x7Bu);
  const u32 special = magnitude == 0x7F800000u ? 0x7Cu : 0x7Eu;
  return (magnitude >= 0x7F800000u ? special : narrow) | ((bits_of(x) >> 24) & 0x80u);
}

// Conversions to f32 on the way to a narrower float. They round to odd: an inexact result gets its last bit set, so
// that the second rounding gives what a single one would (Boldo and Melquiond, 2008).

FUNCTION f32 before_narrowing(f32 x) { return x; }

FUNCTION f32 before_narrowing(u64 x) {
  const u32 high = u32(x >> 32);
  const i32 length = high != 0u ? 64 - leading_zeros(high) : 32 - leading_zeros(u32(x));
  const u32 dropped = u32(length > 24 ? length - 24 : 0);
  const u32 kept = u32(x >> dropped) | ((x & ((u64(1) << dropped) - u64(1))) != u64(0) ? 1u : 0u);
  return f32(i32(kept)) * from_bits((127u + dropped) << 23);
}

FUNCTION f32 before_narrowing(i64 x) {
  const f32 magnitude = before_narrowing(x < i64(0) ? u64(0) - u64(x) : u64(x));
  return x < i64(0) ? -magnitude : magnitude;
}

FUNCTION f32 before_narrowing(u32 x) { return before_narrowing(u64(x)); }

// Not by way of i64: Mesa 22.3 then takes a negative number for a large one.
FUNCTION f32 before_narrowing(i32 x) {
  const f32 magnitude = before_narrowing(x < 0 ? 0u - u32(x) : u32(x));
  return x < 0 ? -magnitude : magnitude;
}

#if HAS_F64
// On the bits, since a Vulkan device may keep a subnormal in one conversion and flush it in the next.
FUNCTION f32 before_narrowing(f64 x) {
  const u32 high = u32(bits_of(x) >> 32);
  const i32 stored_exponent = i32((high >> 20) & 0x7FFu);
  const i32 exponent = stored_exponent - (1023 - 127);
  const u64 significand = (bits_of(x) & 0xFFFFFFFFFFFFFul) | (u64(stored_exponent != 0 ? 1u : 0u) << 52);
  const u32 dropped = at_most(u32(exponent > 0 ? 29 : 30 - exponent), 63u);
  const u32 kept = u32(significand >> dropped) | ((significand << (64u - dropped)) != u64(0) ? 1u : 0u);
  const u32 finite = exponent >= 255 ? 0x7F7FFFFFu : (u32(exponent > 0 ? exponent - 1 : 0) << 23) + kept;
  const u32 special = is_nan(x) ? 0x7FC00000u : 0x7F800000u;
  return from_bits((stored_exponent == 0x7FF ? special : finite) | (high & 0x80000000u));
}
#endif

// Conversions to integers: floats truncate and saturate, and NaN gives 0. `top` is the power of two just past the
// range, which every float format holds exactly.
#define DEFINE_SATURATING(name, integer, real, bottom, top, lowest, highest)                             \
  FUNCTION integer name(real x) {                                                                        \
    const bool inside = x > real(bottom) && x < real(top) && !is_nan(x);                                 \
    const integer outside = is_nan(x) ? integer(0) : (x > real(0) ? integer(highest) : integer(lowest)); \
    const integer truncated = integer(inside ? x : real(0));                                             \
    return inside ? truncated : outside;                                                                 \
  }
#define DEFINE_ALL_SATURATING(real)                                                                               \
  DEFINE_SATURATING(saturate_i32, i32, real, -2147483648.0, 2147483648.0, 0x80000000u, 0x7FFFFFFF)                \
  DEFINE_SATURATING(saturate_u32, u32, real, 0.0, 4294967296.0, 0u, 0xFFFFFFFFu)                                  \
  DEFINE_SATURATING(saturate_i64, i64, real, -9223372036854775808.0, 9223372036854775808.0, 0x8000000000000000ul, \
                    0x7FFFFFFFFFFFFFFFul)                                                                         \
  DEFINE_SATURATING(saturate_u64, u64, real, 0.0, 18446744073709551616.0, 0ul, 0xFFFFFFFFFFFFFFFFul)              \
  FUNCTION i32 saturate_between(real x, i32 lowest, i32 highest) {                                                \
    const i32 wide = saturate_i32(x);                                                                             \
    return wide < lowest ? lowest : (wide > highest ? highest : wide);                                            \
  }

DEFINE_ALL_SATURATING(f32)
#if HAS_F64
DEFINE_ALL_SATURATING(f64)
#endif
