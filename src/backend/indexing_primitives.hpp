// The primitives that scatter, sort and search. What primitives.hpp says of all holds for these.
#pragma once

#include "backend/primitives.hpp"

#define NUMCORE_INDEXING_PRIMITIVES(X)
