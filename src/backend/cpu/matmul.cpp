// Matmul: the choice between the ways of multiplying.

#include <algorithm>

#include "backend/cpu/blas.hpp"
#include "backend/cpu/epilogue.hpp"
#include "backend/cpu/gemm.hpp"
#include "backend/cpu/kernels.hpp"
#include "backend/cpu/pieces.hpp"
#include "backend/cpu/reduce.hpp"
#include "backend/cpu/thread_pool.hpp"

namespace numcore::cpu {
namespace {

using enum Products::Operand;

/// Up to this many multiply-adds, three plain loops are done before the other ways have started.
constexpr Index small_product = 128;
/// Up to this many rows, packing the other factor takes a good part of the time.
constexpr Index few_rows = 64;

Products products_of(const Matmul& matmul) {
  Products products{matmul.compute, last_two_axes(matmul.a), last_two_axes(matmul.b), last_two_axes(matmul.out), {}};
  const auto& out = state_of(matmul.out);
  for (int axis = 0; axis < out.shape.size() - 2; ++axis) {
    products.batch.add_inner(out.shape[axis],
                             {state_of(matmul.a).strides[axis], state_of(matmul.b).strides[axis], out.strides[axis]});
  }
  return products;
}

/// Matrices that share one `b`, and continue each other's rows, are one tall matrix.
void stack_batch(Products& products) {
  const auto [count, strides] = products.batch.inner();
  Matrix& a = products.a;
  Matrix& out = products.out;
  if (count == 1 || strides[b_operand] != 0) return;
  if (a.rows > 1 && strides[a_operand] != a.rows * a.row_stride) return;
  a.row_stride = strides[a_operand] / a.rows;
  out.row_stride = out.columns;
  a.rows = out.rows = a.rows * count;
  products.batch = products.batch.without(products.batch.rank() - 1);
}

/// The same products, with the factors transposed and swapped, into the transposed output.
Products transposed(const Products& products) {
  Products swapped{products.compute, products.b.transposed(), products.a.transposed(), products.out.transposed(), {}};
  for (const auto& [extent, strides] : products.batch.loops()) {
    swapped.batch.add_inner(extent, {strides[b_operand], strides[a_operand], strides[out_operand]});
  }
  return swapped;
}

bool is_small(const Products& products) {
  const auto is_plain = [&](const Matrix& matrix) { return matrix.dtype() == products.compute; };
  return products.out.size() <= small_product / products.a.columns && is_plain(products.a) && is_plain(products.b) &&
         is_plain(products.out);
}

void run_small(const Products& products) {
  const Index work = products.out.size() * products.a.columns;
  Pieces<3> batch(products.batch, products.batch.rank() - 1);
  batch.cut(least_task_work / work);
  parallel_for(batch.count(), batch.length() * work, [&](Index first, Index last) {
    for (Index number = first; number < last; ++number) {
      const auto piece = batch[number];
      const auto factor = [&](const Matrix& matrix, std::size_t operand) -> SmallProducts::Factor {
        return {(matrix.first + piece.offsets[operand]).data, batch.stride(operand), matrix.row_stride,
                matrix.column_stride};
      };
      loops().product[products.compute].multiply_small({factor(products.a, a_operand), factor(products.b, b_operand),
                                                        (products.out.first + piece.offsets[out_operand]).data,
                                                        piece.length, products.out.rows, products.out.columns,
                                                        products.a.columns});
    }
  });
}

/// For a `b` of one column: a sum over each row of `a`, weighted by that column. An `a` of one row is that transposed.
void run_gemv(const Products& products) {
  if (products.out.columns > 1) return run_gemv(transposed(products));
  LoopNest<3> kept = products.batch;
  kept.add_inner(products.a.rows, {products.a.row_stride, 0, products.out.row_stride});
  LoopNest<3> reduced;
  reduced.add_inner(products.a.columns, {products.a.column_stride, products.b.row_stride, 0});
  run_reduction({loops().weighted_sum[products.compute], products.compute, products.a.first, products.b.first,
                 products.out.first, kept, reduced});
}

/// The ways without tiles leave all their sums at once. Those are few beside the terms, or few altogether.
void run_untiled(void (*run)(const Products&), Products products, const MatrixEpilogue& epilogue) {
  if (epilogue.is_empty()) return run(products);
  const Matrix out = products.out;
  Scratch sums(out.size() * element_bytes(products.compute));
  products.out = Matrix::dense({sums.data(), products.compute}, out.rows, out.columns);
  run(products);
  epilogue.apply(0, 0, products.out);
  convert_matrix(products.out, out);
}

void run_tiled(const Products& products, const MatrixEpilogue& epilogue) {
  if (epilogue.is_empty()) return run_gemm(products);
  const auto finish = [&](Corner corner, const Matrix& sums) { epilogue.apply(corner.row, corner.column, sums); };
  run_gemm(products, {.finish = finish});
}

MatrixEpilogue epilogue_of(const Epilogue& given, const Matrix& out) {
  MatrixEpilogue epilogue{.activation = given.activation};
  if (given.bias != nullptr) epilogue.bias = Matrix{elements_of(*given.bias), out.rows, out.columns, 0, 1};
  if (given.residual != nullptr) epilogue.residual = Matrix::dense(elements_of(*given.residual), out.rows, out.columns);
  return epilogue;
}

}  // namespace

void execute(const Matmul& matmul) {
  if (try_blas(matmul)) return;
  Products products = products_of(matmul);
  stack_batch(products);
  const Matrix& out = products.out;
  const MatrixEpilogue epilogue = epilogue_of(matmul.epilogue, out);
  if (is_small(products)) {
    note("gemm_small");
    run_untiled(run_small, products, epilogue);
  } else if (out.columns == 1 || out.rows == 1) {
    note("gemv");
    run_untiled(run_gemv, products, epilogue);
  } else if (out.rows <= few_rows && out.columns > 4 * out.rows && products.b.row_stride == 1) {
    // The large factor then has dense rows and needs no packing; only the small one is transposed.
    note("gemm_few_rows");
    run_tiled(transposed(products), epilogue.transposed());
  } else {
    note("gemm");
    run_tiled(products, epilogue);
  }
}

}  // namespace numcore::cpu
