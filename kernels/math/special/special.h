// The special functions, for a kernel that defines TIER. It is included after math.h.
//
// Those of TIER_SPECIAL are polynomials, in f32 and f64. Most have two ranges: `near_<name>` is right unless
// `is_far_<name>`, and `far_<name>` is right there, but for any arguments that `is_rare_<name>` tells. Neither
// branches. A GPU branches between the two, and the CPU runs in SIMD lanes whichever a stretch of elements needs.
//
// TIER_ITERATIVE adds those that sum series or solve equations. They branch freely, and exist in f64 alone.

#define TIER_SPECIAL 1
#define TIER_ITERATIVE 2

#include "math/special/coefficients.h"

#define DEFINE_RANGES(name, limit)                                            \
  FUNCTION bool is_far_##name(real x) { return native_abs(x) > real(limit); } \
  FUNCTION real nc_##name(real x) {                                           \
    if (is_far_##name(x)) return far_##name(x);                               \
    return near_##name(x);                                                    \
  }
#define double_word TYPED(DoubleWord)

#define real f32
#define TYPED(name) name##_f32
#include "math/special/polynomial_tier.h"
#undef real
#undef TYPED

#if HAS_F64
#define real f64
#define TYPED(name) name##_f64
#include "math/special/polynomial_tier.h"
#if TIER == TIER_ITERATIVE
#include "math/special/iterative_tier.h"
#endif
#undef real
#undef TYPED
#endif

#undef double_word
#undef DEFINE_RANGES
