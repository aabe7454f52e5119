// What each kernel of this folder starts from: its type of element, T, which COMPUTE chooses, and its parameters.

#include "portable/dtypes.h"

// The dtype is known, so there is nothing to gain from keeping conversions out of line.
#undef INLINE_IF_EXACT
#define INLINE_IF_EXACT FUNCTION
#include "portable/conversions.h"

#include "math/dense/parameters.h"
#include "portable/gemm_parameters.h"

#include "portable/dense/parameters.h"

#if COMPUTE == DTYPE_F32 || COMPUTE == DTYPE_C64
#define PART_MANTISSA 23
#define PART_BIAS 127
#else
#define PART_MANTISSA 52
#define PART_BIAS 1023
#endif

#if T_IS_COMPLEX
FUNCTION PART real_part(T x) { return x.re; }
FUNCTION PART imaginary_part(T x) { return x.im; }
FUNCTION T from_parts(PART re, PART im) { return make_complex(re, im); }
#else
FUNCTION PART real_part(T x) { return x; }
FUNCTION PART imaginary_part(T x) { return PART(0); }
FUNCTION T from_parts(PART re, PART im) { return re; }
#endif

#include "math/dense/numbers.h"

// Records the pivot for the host, unless an error is there already.
FUNCTION void report_pivot(PivotReport report, bool must_be_positive, i64 matrix, i64 count, i32 pivot) {
  if (atomic_exchange(report.fault + u64(8 * FAULT_RAISED), 1u) != 0u) return;
  AT(u64, report.fault, FAULT_OPERATION) = report.operation;
  AT(u64, report.fault, FAULT_KIND) = u64(must_be_positive ? FAULT_NOT_DEFINITE : FAULT_SINGULAR);
  AT(u64, report.fault, FAULT_INDEX) = u64(pivot);
  AT(u64, report.fault, FAULT_EXTENT) = u64(count);
  AT(u64, report.fault, FAULT_MEMBER) = u64(matrix);
}
