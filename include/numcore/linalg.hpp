// Dense linear algebra, in f32, f64, c64 and c128. docs/linalg.md is the guide.
//
// Matrices are the last two axes of a tensor, and the axes before them are a batch. Integers become floats, and narrow
// floats `f32`. A singular or indefinite matrix is a `linalg` error, which a GPU reports when the thread next waits.
#pragma once

#include "numcore/linalg/eigenvalues.hpp"
#include "numcore/linalg/factor.hpp"
#include "numcore/linalg/functions.hpp"
#include "numcore/linalg/measures.hpp"
#include "numcore/linalg/multilinear.hpp"
#include "numcore/linalg/solve.hpp"
