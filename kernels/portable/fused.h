// out = a program of scalar functions, for each element. src/backend/gpu/fused.cpp writes the program as a
// definition, in the macros below.
//
// The work is split as in map.h, and memory bandwidth bounds it likewise. Between steps a value is held as the bits of
// its dtype, so that it rounds as a temporary tensor would; the compiler removes the conversions that do nothing.

#include "portable/dtypes.h"

#define THREADS 256

#if (COMPUTE_TYPES >> DTYPE_I32) & 1
#define COMPUTE DTYPE_I32
#define TYPED(name) name##_I32
#include "portable/typed.h"
#endif
#if (COMPUTE_TYPES >> DTYPE_U32) & 1
#define COMPUTE DTYPE_U32
#define TYPED(name) name##_U32
#include "portable/typed.h"
#endif
#if (COMPUTE_TYPES >> DTYPE_I64) & 1
#define COMPUTE DTYPE_I64
#define TYPED(name) name##_I64
#include "portable/typed.h"
#endif
#if (COMPUTE_TYPES >> DTYPE_U64) & 1
#define COMPUTE DTYPE_U64
#define TYPED(name) name##_U64
#include "portable/typed.h"
#endif
#if (COMPUTE_TYPES >> DTYPE_F32) & 1
#define COMPUTE DTYPE_F32
#define TYPED(name) name##_F32
#include "portable/typed.h"
#endif
#if (COMPUTE_TYPES >> DTYPE_F64) & 1
#define COMPUTE DTYPE_F64
#define TYPED(name) name##_F64
#include "portable/typed.h"
#endif
#if (COMPUTE_TYPES >> DTYPE_C64) & 1
#define COMPUTE DTYPE_C64
#define TYPED(name) name##_C64
#include "portable/typed.h"
#endif
#if (COMPUTE_TYPES >> DTYPE_C128) & 1
#define COMPUTE DTYPE_C128
#define TYPED(name) name##_C128
#include "portable/typed.h"
#endif

// Operand 0 is the output.
struct FusedLoop {
  i64 extent;
  i64 stride[OPERANDS];
};

struct FusedParameters {
  u64 packs;
  u64 address[OPERANDS];
  FusedLoop loops[RANK];
#if CONSTANT_WORDS > 0
  u64 constants[CONSTANT_WORDS];
#endif
};

// What an element of `dtype` keeps of these bits.
FUNCTION u32x4 stored(u32x4 bits, i32 dtype) {
  return bytes_of(dtype) <= 4 ? bits32(low_bytes(bits.x, bytes_of(dtype))) : bits;
}

// An operand that is the same all along a pack is held once, as its first element.
FUNCTION u32x4 fetch(u64 address, i64 stride, i32 dtype, i32 access, i32 valid) {
  if (access == ACCESS_REPEATED) return valid > 0 ? load_bits(address, bytes_of(dtype)) : bits32(0u);
  return load_pack(address, stride, bytes_of(dtype), access, valid);
}

FUNCTION u32x4 element_at(u32x4 pack, i32 dtype, i32 access, i32 index) {
  return access == ACCESS_REPEATED ? pack : element_of(pack, bytes_of(dtype), index);
}

// FETCHES is a row of these.
#define FETCH(n, dtype, access) \
  fetched[step][n] = fetch(address[n], p.loops[RANK - 1].stride[n], DTYPE_##dtype, ACCESS_##access, valid[step]);

// PROGRAM is a row of STEP and a RESULT. The others read a function's argument in its compute type.
#define INPUT(compute, n, dtype, access) \
  decode_##compute(element_at(fetched[step][n], DTYPE_##dtype, ACCESS_##access, i), DTYPE_##dtype)
#define NUMBER(compute, low, high) decode_##compute(bits128(p.constants[low], p.constants[high]), DTYPE_##compute)
#define VALUE(compute, name, dtype) decode_##compute(name, DTYPE_##dtype)
#define STEP(compute, name, dtype, call) \
  const u32x4 name = stored(encode_##compute(to_value_##compute(call), DTYPE_##dtype), DTYPE_##dtype);
#define RESULT(name) results = with_element(results, bytes_of(OUT_DTYPE), i, name);

PARAMS_FROM(FusedParameters)

KERNEL(THREADS) {
  const i64 row_length = p.loops[RANK - 1].extent;
  const u64 row_packs = u64(row_length + i64(VECTOR - 1)) / u64(VECTOR);

  u32x4 fetched[STEPS][OPERANDS];
  u64 target[STEPS];
  i32 valid[STEPS];
  UNROLL
  for (i32 step = 0; step < STEPS; ++step) {
    const u64 pack = u64(group_id) * u64(STEPS * THREADS) + u64(u32(step * THREADS) + local_id);
    const u64 row = RANK > 1 ? quotient(pack, row_packs) : u64(0);
    const u64 column = (pack - row * row_packs) * u64(VECTOR);
    u64 address[OPERANDS];
    UNROLL
    for (i32 i = 0; i < OPERANDS; ++i) address[i] = p.address[i] + column * u64(p.loops[RANK - 1].stride[i]);
    ADVANCE(address, OPERANDS, 0, RANK - 1, row)
    target[step] = address[0];
    valid[step] = pack < p.packs ? how_many(row_length - i64(column), VECTOR) : 0;
    FETCHES
  }

  UNROLL
  for (i32 step = 0; step < STEPS; ++step) {
    if (valid[step] > 0) {
      u32x4 results = bits32(0u);
      UNROLL
      for (i32 i = 0; i < VECTOR; ++i) {
        PROGRAM
      }
      store_pack(target[step], p.loops[RANK - 1].stride[0], bytes_of(OUT_DTYPE), OUT_ACCESS, valid[step], results);
    }
  }
}
