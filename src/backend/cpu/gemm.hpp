// Products of matrices that are large enough to repay packing.
#pragma once

#include <cstddef>
#include <optional>

#include "backend/cpu/matrix.hpp"
#include "backend/loop_nest.hpp"
#include "core/function_ref.hpp"

namespace numcore::cpu {

/// `out = a @ b`, at each step of `batch`. The three matrices are those of its first step.
struct Products {
  enum Operand : std::size_t { a_operand, b_operand, out_operand };

  DType compute;
  Matrix a;
  Matrix b;
  Matrix out;
  LoopNest<3> batch;
  /// Makes it `out -= a @ b`, for inexact matrices of the compute type, with dense rows in `out`.
  bool subtracts = false;
  bool skips_upper = false;  ///< Lets it leave out what lies above the diagonal of `out`.
};

/// Where a block starts: at which step of the batch, and in that matrix.
struct Corner {
  Index matrix;
  Index row;
  Index column;
};

/// What makes more of a product than `a @ b`. Any thread may call these.
struct GemmHooks {
  /// Lays out a block of `b` as `ProductBlock::b`. The elements of `Products::b` are then never read.
  std::optional<FunctionRef<void(Corner corner, Index rows, Index columns, std::byte* panels)>> pack = {};
  /// Changes a block of complete sums while they are in the cache. They have dense rows and the compute type.
  std::optional<FunctionRef<void(Corner corner, const Matrix& sums)>> finish = {};
};

void run_gemm(const Products& products, const GemmHooks& hooks = {});

}  // namespace numcore::cpu
