// The functions of TIER_ITERATIVE, each file after those that it uses.
//
// Every loop has a bound, and what has not converged by then is NaN. Vulkan's compilers inline every call, so a
// function that is needed for several arguments is called from a loop.

#include "math/special/iterative_coefficients.h"

CONSTANT f64 last_place = f64(2.220446049250313e-16);

FUNCTION bool is_whole(f64 x) { return native_trunc(x) == x; }
FUNCTION bool is_odd(f64 whole) { return !is_whole(f64(0.5) * whole); }
// Whether gamma has a pole at x.
FUNCTION bool is_pole(f64 x) { return x <= f64(0) && is_whole(x); }

// Out of line, where the target allows.
RARE_FUNCTION f64 logarithm(f64 x) { return nc_log(x); }
RARE_FUNCTION f64 logarithm_1p(f64 x) { return nc_log1p(x); }
RARE_FUNCTION f64 exponential(f64 x) { return nc_exp(x); }
RARE_FUNCTION f64 log_gamma(f64 x) { return nc_gammaln(x); }

#include "math/special/beta.h"

#include "math/special/incomplete.h"

#include "math/special/hypergeometric.h"

#include "math/special/legendre.h"

#include "math/special/integrals.h"
