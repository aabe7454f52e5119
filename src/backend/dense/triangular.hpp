// Solving with a triangle.
#pragma once

#include "backend/dense/steps.hpp"

namespace numcore::dense {

/// Replaces `b`, which has dense rows or columns, with the solution of `a x = b`.
void solve_triangle(Steps& steps, const Tensor& a, Triangle triangle, const Tensor& b);

}  // namespace numcore::dense
