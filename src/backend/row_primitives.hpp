// The primitives of neural networks that memory bandwidth bounds. What primitives.hpp says of all holds for these.
#pragma once

#include "backend/primitives.hpp"

#define NUMCORE_ROW_PRIMITIVES(X)
