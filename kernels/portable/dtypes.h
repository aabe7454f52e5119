// The dtypes as numbers, with the scalar functions and memory accesses that every kernel starts from.

#include "math/math.h"
#include "portable/memory.h"

// In the order of numcore::DType.
#define DTYPE_BOOL 0
#define DTYPE_I8 1
#define DTYPE_I16 2
#define DTYPE_I32 3
#define DTYPE_I64 4
#define DTYPE_U8 5
#define DTYPE_U16 6
#define DTYPE_U32 7
#define DTYPE_U64 8
#define DTYPE_F16 9
#define DTYPE_BF16 10
#define DTYPE_F32 11
#define DTYPE_F64 12
#define DTYPE_C64 13
#define DTYPE_C128 14
#define DTYPE_F8E4M3 15
#define DTYPE_F8E5M2 16
// A compute type only: elements are moved as they are.
#define DTYPE_BITS 17

FUNCTION i32 bytes_of(i32 dtype) {
  // The base-2 logarithms of the sizes, an octal digit a dtype, the first dtype last.
  return 1 << (u32(0433211321032100ul >> (3 * dtype)) & 7u);
}
