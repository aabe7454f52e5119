// The compute type T, which the definition COMPUTE chooses, and its conversions from and to the bits of any dtype.

#define T_IS_INTEGER (COMPUTE < DTYPE_F16)
#define T_IS_COMPLEX (COMPUTE == DTYPE_C64 || COMPUTE == DTYPE_C128)

#if COMPUTE == DTYPE_I32
#define T i32
#elif COMPUTE == DTYPE_U32
#define T u32
#elif COMPUTE == DTYPE_I64
#define T i64
#elif COMPUTE == DTYPE_U64
#define T u64
#elif COMPUTE == DTYPE_F32
#define T f32
#elif COMPUTE == DTYPE_F64
#define T f64
#elif COMPUTE == DTYPE_C64
#define T c64
#define PART f32
#elif COMPUTE == DTYPE_C128
#define T c128
#define PART f64
#else
#define T u32x4
#endif

// The type of a complex T's two parts; any other T itself.
#ifndef PART
#define PART T
#endif

#if COMPUTE == DTYPE_BITS

FUNCTION T decode(u32x4 bits, i32 dtype) { return bits; }
FUNCTION u32x4 encode(T value, i32 dtype) { return value; }

#else

FUNCTION PART from_signed(i32 x) {
#if T_IS_INTEGER
  return PART(i64(x));
#else
  return PART(x);
#endif
}

// An element's value, or its real part.
FUNCTION PART decode_part(u32x4 bits, i32 dtype) {
  switch (dtype) {
    case DTYPE_I8: return from_signed(i32(bits.x << 24) >> 24);
    case DTYPE_I16: return from_signed(i32(bits.x << 16) >> 16);
    case DTYPE_I32: return from_signed(i32(bits.x));
    case DTYPE_I64: return PART(i64(low_half(bits)));
    case DTYPE_U64: return PART(low_half(bits));
#if !T_IS_INTEGER
    case DTYPE_F8E4M3: return PART(decode_f8e4m3(bits.x));
    case DTYPE_F8E5M2: return PART(decode_f8e5m2(bits.x));
    case DTYPE_F16: return PART(decode_f16(bits.x));
    case DTYPE_BF16: return PART(decode_bf16(bits.x));
    case DTYPE_F32:
    case DTYPE_C64: return PART(from_bits(bits.x));
#if HAS_F64
    case DTYPE_F64:
    case DTYPE_C128: return PART(from_bits(low_half(bits)));
#endif
#endif
    default: return PART(bits.x);
  }
}

// The bits of the nearest element of `dtype`, with a zero imaginary part.
FUNCTION u32x4 encode_part(PART x, i32 dtype) {
  switch (dtype) {
    case DTYPE_BOOL: return bits32(x != PART(0) ? 1u : 0u);
    case DTYPE_F8E4M3: return bits32(encode_f8e4m3(before_narrowing(x)));
    case DTYPE_F8E5M2: return bits32(encode_f8e5m2(before_narrowing(x)));
    case DTYPE_F16: return bits32(encode_f16(before_narrowing(x)));
    case DTYPE_BF16: return bits32(encode_bf16(before_narrowing(x)));
    case DTYPE_F32:
    case DTYPE_C64: return bits32(bits_of(f32(x)));
#if HAS_F64
    case DTYPE_F64:
    case DTYPE_C128: return bits64(bits_of(f64(x)));
#endif
#if T_IS_INTEGER
    default: return bits64(u64(i64(x)));
#else
    case DTYPE_I8: return bits32(u32(saturate_between(x, -128, 127)));
    case DTYPE_U8: return bits32(u32(saturate_between(x, 0, 255)));
    case DTYPE_I16: return bits32(u32(saturate_between(x, -32768, 32767)));
    case DTYPE_U16: return bits32(u32(saturate_between(x, 0, 65535)));
    case DTYPE_I32: return bits32(u32(saturate_i32(x)));
    case DTYPE_U32: return bits32(saturate_u32(x));
    case DTYPE_I64: return bits64(u64(saturate_i64(x)));
    default: return bits64(saturate_u64(x));
#endif
  }
}

// Whatever a scalar function returns, as a T.
#if T_IS_COMPLEX
FUNCTION T to_value(PART x) { return make_complex(x, PART(0)); }
#endif
FUNCTION T to_value(T x) { return x; }
FUNCTION T to_value(bool x) { return to_value(x ? PART(1) : PART(0)); }

INLINE_IF_EXACT T decode(u32x4 bits, i32 dtype) {
  T value = to_value(decode_part(bits, dtype));
#if T_IS_COMPLEX
  if (dtype == DTYPE_C64) value.im = decode_part(bits32(bits.y), DTYPE_F32);
  if (dtype == DTYPE_C128) value.im = decode_part(bits64(high_half(bits)), DTYPE_F64);
#endif
  return value;
}

INLINE_IF_EXACT u32x4 encode(T value, i32 dtype) {
#if T_IS_COMPLEX
  u32x4 bits = encode_part(value.re, dtype);
  if (dtype == DTYPE_BOOL) bits.x |= encode_part(value.im, DTYPE_BOOL).x;
  if (dtype == DTYPE_C64) bits.y = encode_part(value.im, DTYPE_F32).x;
  if (dtype == DTYPE_C128) bits = bits128(low_half(bits), low_half(encode_part(value.im, DTYPE_F64)));
  return bits;
#else
  return encode_part(value, dtype);
#endif
}

#endif
