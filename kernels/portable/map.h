// out = function(a, b, c) for each element; with COMPUTE=DTYPE_BITS, a strided copy.
//
// The innermost loop is cut into packs of VECTOR elements, up to 16 bytes of each operand. A thread takes STEPS packs,
// a workgroup's width apart, and starts all their loads before it computes. Memory bandwidth bounds it.

#include "portable/elements.h"

#ifdef TIER
#include "math/special/special.h"
#endif

#define THREADS 256

#ifndef ARITY
#define ARITY 3
#endif

#ifdef EXACT
#define RANK LOOP_LIMIT
#if ARITY < 3
#define C_DTYPE COMPUTE
#define C_ACCESS ACCESS_CONSTANT
#endif
#if ARITY < 2
#define B_DTYPE COMPUTE
#define B_ACCESS ACCESS_CONSTANT
#endif
#define PICK(operand, zero, one, two, three) \
  ((operand) == 0 ? zero : (operand) == 1 ? one : (operand) == 2 ? two : three)
#define DTYPE_OF(operand) PICK(operand, OUT_DTYPE, A_DTYPE, B_DTYPE, C_DTYPE)
#define ACCESS_OF(operand) PICK(operand, OUT_ACCESS, A_ACCESS, B_ACCESS, C_ACCESS)
#else
#define STEPS 1
#define RANK p.rank
#define DTYPE_OF(operand) i32((p.dtypes >> (8 * (operand))) & 0xFFu)
#define ACCESS_OF(operand) i32((p.accesses >> (8 * (operand))) & 0xFFu)
#endif

#if COMPUTE == DTYPE_BITS

FUNCTION T evaluate(i32 function, T a, T b, T c) { return a; }

#elif defined(BODY)

FUNCTION T evaluate(i32 function, T a, T b, T c) {
#if ARITY == 1
  return to_value(BODY(a));
#elif ARITY == 2
  return to_value(BODY(a, b));
#else
  return to_value(BODY(a, b, c));
#endif
}

#else

// One kernel for every function of a tier that T has, so that a few embedded ones cover them all.
// glslang takes no empty macro argument, so these cannot be nested.
#ifndef TIER
#define TIER 0
#endif
#if TIER == 0
#define WHEN_ALL(code) code
#else
#define WHEN_ALL(code)
#endif
#if TIER == 0 && T_IS_INTEGER
#define WHEN_INTEGER(code) code
#else
#define WHEN_INTEGER(code)
#endif
#if TIER == 0 && !T_IS_INTEGER && !T_IS_COMPLEX
#define WHEN_REAL(code) code
#else
#define WHEN_REAL(code)
#endif
#if TIER == 0 && T_IS_COMPLEX
#define WHEN_COMPLEX(code) code
#else
#define WHEN_COMPLEX(code)
#endif
#if TIER == 0 && !T_IS_COMPLEX
#define WHEN_ORDERED(code) code
#else
#define WHEN_ORDERED(code)
#endif
#if TIER == 0 && !T_IS_INTEGER
#define WHEN_INEXACT(code) code
#else
#define WHEN_INEXACT(code)
#endif
#if TIER == 1
#define WHEN_SPECIAL(code) code
#else
#define WHEN_SPECIAL(code)
#endif
#if TIER == 2 && !T_IS_COMPLEX
#define WHEN_ITERATIVE(code) code
#else
#define WHEN_ITERATIVE(code)
#endif
#if TIER == 2 && T_IS_COMPLEX
#define WHEN_ITERATIVE_COMPLEX(code) code
#else
#define WHEN_ITERATIVE_COMPLEX(code)
#endif
#define CALL_1(body) body(a)
#define CALL_2(body) body(a, b)
#define CALL_3(body) body(a, b, c)

FUNCTION T evaluate(i32 function, T a, T b, T c) {
  i32 row = 0;
#define ROW(name, arity, types, result) \
  WHEN_##types(if (function == row) return to_value(CALL_##arity(nc_##name));) row += 1;
#include "math/functions.def"
  return a;
}

#endif

// An operand that is the same all along a pack is held once, as its first element.
FUNCTION u32x4 fetch(u64 address, u64 constant_high, i64 stride, i32 dtype, i32 access, i32 valid) {
  if (access == ACCESS_CONSTANT || access == ACCESS_POSITION) return bits128(address, constant_high);
  if (access == ACCESS_REPEATED) return valid > 0 ? load_bits(address, bytes_of(dtype)) : bits32(0u);
  return load_pack(address, stride, bytes_of(dtype), access, valid);
}

FUNCTION T value_of(u32x4 fetched, i32 dtype, i32 access, i32 index) {
  if (access == ACCESS_POSITION) return decode(bits64(low_half(fetched) + u64(index)), DTYPE_I64);
  if (access == ACCESS_CONSTANT || access == ACCESS_REPEATED) return decode(fetched, dtype);
  return unpack(fetched, dtype, index);
}

PARAMS_FROM(MapParameters)

KERNEL(THREADS) {
  const i32 inner = RANK - 1;
  const i64 row_length = p.loops[inner].extent;
  const u64 row_packs = u64(row_length + i64(VECTOR - 1)) / u64(VECTOR);

  u32x4 inputs[STEPS][3];
  u64 target[STEPS];
  i32 valid[STEPS];
  UNROLL
  for (i32 step = 0; step < STEPS; ++step) {
    const u64 pack = u64(group_id) * u64(STEPS * THREADS) + u64(u32(step * THREADS) + local_id);
    const u64 row = RANK > 1 ? quotient(pack, row_packs) : u64(0);
    const u64 column = (pack - row * row_packs) * u64(VECTOR);
    u64 address[4] = {u64(0), u64(0), u64(0), u64(0)};
    UNROLL
    for (i32 i = 0; i <= ARITY; ++i) {
      const i64 stride = ACCESS_OF(i) == ACCESS_PACKED ? i64(bytes_of(DTYPE_OF(i))) : p.loops[inner].stride[i];
      address[i] = p.address[i] + (ACCESS_OF(i) == ACCESS_CONSTANT ? u64(0) : column * u64(stride));
    }
    ADVANCE(address, ARITY + 1, 0, inner, row)
    target[step] = address[0];
    valid[step] = pack < p.packs ? how_many(row_length - i64(column), VECTOR) : 0;
    UNROLL
    for (i32 i = 1; i <= 3; ++i) {
      inputs[step][i - 1] = i > ARITY ? bits32(0u)
                                      : fetch(address[i], p.constant_high[i - 1], p.loops[inner].stride[i], DTYPE_OF(i),
                                              ACCESS_OF(i), valid[step]);
    }
  }

  UNROLL
  for (i32 step = 0; step < STEPS; ++step) {
    if (valid[step] > 0) {
      u32x4 results = bits32(0u);
      UNROLL
      for (i32 i = 0; i < VECTOR; ++i) {
        const T a = value_of(inputs[step][0], DTYPE_OF(1), ACCESS_OF(1), i);
        const T b = value_of(inputs[step][1], DTYPE_OF(2), ACCESS_OF(2), i);
        const T c = value_of(inputs[step][2], DTYPE_OF(3), ACCESS_OF(3), i);
        results = with_value(results, DTYPE_OF(0), i, evaluate(p.function, a, b, c));
      }
      store_pack(target[step], p.loops[inner].stride[0], bytes_of(DTYPE_OF(0)), ACCESS_OF(0), valid[step], results);
    }
  }
}
