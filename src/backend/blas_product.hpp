// A Matmul in the terms of the BLAS's GEMM, which every vendor's library shares.
#pragma once

#include <cstdint>
#include <optional>

#include "backend/primitives.hpp"
#include "core/tensor.hpp"

namespace numcore {

/// `out = first @ second` for column-major matrices, `batch` times over. The transpose of a row-major product is just
/// that, so `first` is the Matmul's `b`, and `m` counts the columns of its result. Every extent and leading dimension
/// is below 2^31.
struct BlasProduct {
  struct Factor {
    bool transposed;
    std::int64_t leading;  ///< The elements from one column, as it is stored, to the next.
    std::int64_t batch_stride;

    // NOLINTNEXTLINE(modernize-use-nullptr): it mistakes the 0 that an ordering is compared with
    friend auto operator<=>(const Factor&, const Factor&) = default;
  };

  DType dtype;
  std::int64_t m;
  std::int64_t n;
  std::int64_t k;
  std::int64_t batch;
  Factor first;
  Factor second;

  // NOLINTNEXTLINE(modernize-use-nullptr): it mistakes the 0 that an ordering is compared with
  friend auto operator<=>(const BlasProduct&, const BlasProduct&) = default;
};

/// Nothing if there is an epilogue, if the dtypes differ, if a matrix has no dense rows or columns, if the batch has no
/// single stride, or if k is over `longest_k`: a vendor does not promise to add a long sum as a tree.
[[nodiscard]] std::optional<BlasProduct> as_blas_product(const Matmul& matmul, std::int64_t longest_k);

/// The multiply-adds of the whole product, which may be more than an integer holds.
[[nodiscard]] inline double multiply_adds(const Matmul& matmul) {
  return static_cast<double>(state_of(matmul.out).size) * static_cast<double>(state_of(matmul.a).shape[-1]);
}

}  // namespace numcore
