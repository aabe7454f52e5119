// The everyday API of numcore. Two headers are left to be included by name: diagnostics.hpp and registry.hpp.
#pragma once

#include "numcore/create.hpp"
#include "numcore/device.hpp"
#include "numcore/dtype.hpp"
#include "numcore/elementwise.hpp"
#include "numcore/error.hpp"
#include "numcore/io.hpp"
#include "numcore/log.hpp"
#include "numcore/matmul.hpp"
#include "numcore/memory.hpp"
#include "numcore/operators.hpp"
#include "numcore/print.hpp"
#include "numcore/random.hpp"
#include "numcore/reduce.hpp"
#include "numcore/result.hpp"
#include "numcore/shape.hpp"
#include "numcore/tensor.hpp"
