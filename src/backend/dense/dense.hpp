// Each primitive of dense linear algebra, for any backend that has the `Steps`.
#pragma once

#include "backend/dense/steps.hpp"

namespace numcore::dense {

#define NUMCORE_RUN(Type) void run(Steps& steps, const Type& primitive);
NUMCORE_LINALG_PRIMITIVES(NUMCORE_RUN)
#undef NUMCORE_RUN

}  // namespace numcore::dense
