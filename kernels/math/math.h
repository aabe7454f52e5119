// Every scalar function, for each compute type. The target's prelude comes first.

#include "math/formats.h"
