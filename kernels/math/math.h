// Every scalar function, for each compute type. The target's prelude comes first.
//
// The dialect has no templates, so each function is written once over macro types, in a file that is included once
// for each type. Bodies select between values instead of branching, so that the CPU's loops over them vectorise.
//
// A function whose rare arguments need a slow method comes in parts: `is_rare_<name>` tells those arguments, and
// `common_<name>` is right for all others. The CPU finds the two by name, runs the second in SIMD lanes, and calls
// `nc_<name>` only where the first says so.

#include "math/formats.h"

#include "math/activation_numbers.h"
#include "math/constants.h"
#include "math/fixed_point.h"
#include "math/polynomials.h"

// && and || with both sides evaluated. Where those skip arithmetic they are branches, and GCC cannot vectorise a
// bool that a branch yields.
FUNCTION bool both(bool a, bool b) { return a && b; }
FUNCTION bool either(bool a, bool b) { return a || b; }

#define INTEGER_WIDTH 32
#define natural u32
#define integer i32
#include "math/integer.h"
#undef integer
#define integer u32
#include "math/integer.h"
#undef integer
#undef natural
#undef INTEGER_WIDTH

#define INTEGER_WIDTH 64
#define natural u64
#define integer i64
#include "math/integer.h"
#undef integer
#define integer u64
#include "math/integer.h"
#undef integer
#undef natural
#undef INTEGER_WIDTH

#define real f32
#define real_bits u32
#define complex c64
#define TYPED(name) name##_f32
#define MANTISSA_BITS 23
#define EXPONENT_BIAS 127
#include "math/floating.h"

#if HAS_F64
#define real f64
#define real_bits u64
#define complex c128
#define TYPED(name) name##_f64
#define MANTISSA_BITS 52
#define EXPONENT_BIAS 1023
#include "math/floating.h"
#endif
