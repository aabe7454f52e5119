// Products of matrices that are large enough to repay packing.
#pragma once

#include <cstddef>

#include "backend/cpu/matrix.hpp"
#include "backend/loop_nest.hpp"

namespace numcore::cpu {

/// `out = a @ b`, at each step of `batch`. The three matrices are those of its first step.
struct Products {
  enum Operand : std::size_t { a_operand, b_operand, out_operand };

  DType compute;
  Matrix a;
  Matrix b;
  Matrix out;
  LoopNest<3> batch;
};

void run_gemm(const Products& products);

}  // namespace numcore::cpu
