// What the kernels that run a program of scalar functions share. src/backend/gpu/program.cpp writes the program as a
// definition, in the macros below.
//
// Between steps a value is held as the bits of its dtype, so that it rounds as a temporary tensor would; the compiler
// removes the conversions that do nothing.

// The compiler then has a good part less to read.
#ifdef WITHOUT_F64
#undef HAS_F64
#define HAS_F64 0
#endif

#include "portable/dtypes.h"

#ifdef TIER
#include "math/special/special.h"
#endif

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

// The inputs are the operands from 1 on.
struct FusedLoop {
  i64 extent;
  i64 stride[OPERANDS];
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

// FETCHES is a row of these. From `address`, it loads the `valid[step]` first elements of each input's pack.
#define FETCH(n, dtype, access) \
  fetched[step][n] = fetch(address[n], p.loops[RANK - 1].stride[n], DTYPE_##dtype, ACCESS_##access, valid[step]);

// PROGRAM is a row of STEP and a RESULT, which the kernel defines, for element `i` of the packs in `fetched[step]`.
// The others read a function's argument in its compute type.
#define INPUT(compute, n, dtype, access) \
  decode_##compute(element_at(fetched[step][n], DTYPE_##dtype, ACCESS_##access, i), DTYPE_##dtype)
#define NUMBER(compute, low, high) decode_##compute(bits128(p.constants[low], p.constants[high]), DTYPE_##compute)
#define VALUE(compute, name, dtype) decode_##compute(name, DTYPE_##dtype)
#define STEP(compute, name, dtype, call) \
  const u32x4 name = stored(encode_##compute(to_value_##compute(call), DTYPE_##dtype), DTYPE_##dtype);
