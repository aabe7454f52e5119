// Sparse matrices and their solvers. docs/sparse.md is the guide.
#pragma once

#include "numcore/sparse/direct.hpp"
#include "numcore/sparse/iterative.hpp"
#include "numcore/sparse/linear_operator.hpp"
#include "numcore/sparse/matrix.hpp"
#include "numcore/sparse/preconditioners.hpp"
#include "numcore/sparse/spectrum.hpp"
