// The functions of one floating-point precision, each file after those that it uses. It consumes these macros:
//
//   real, complex   the two compute types            TYPED(name)     `name` with the precision as a suffix
//   real_bits       an unsigned integer as wide      MANTISSA_BITS   the stored ones, and EXPONENT_BIAS

#define double_word TYPED(DoubleWord)

#include "math/representation.h"

#include "math/double_word.h"

#include "math/arithmetic.h"

#include "math/exponential.h"

#include "math/logarithm.h"

#include "math/power.h"

#include "math/remainder.h"

#include "math/trigonometric.h"

#include "math/hyperbolic.h"

#include "math/activation.h"

#include "math/complex_arithmetic.h"

#include "math/complex_elementary.h"

#undef double_word
#undef real
#undef real_bits
#undef complex
#undef TYPED
#undef MANTISSA_BITS
#undef EXPONENT_BIAS
