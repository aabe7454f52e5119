// The primitives of neural networks that are built on products. What primitives.hpp says of all holds for these.
#pragma once

#include "backend/primitives.hpp"

#define NUMCORE_LAYER_PRIMITIVES(X)
