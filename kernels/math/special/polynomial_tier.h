// The functions of TIER_SPECIAL in one precision. A NaN is never far, so the near ranges pass it on.

#include "math/special/error.h"

#include "math/special/gamma.h"

#include "math/special/bessel.h"
