// Matrix products and tensor contractions.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "numcore/tensor.hpp"

namespace numcore {

/// How `f32` operands are multiplied.
enum class Precision : std::uint8_t {
  exact,  ///< With all 24 bits.
  tf32,   ///< With as few as 11, where that lets the device use its tensor cores.
};

struct MatmulOptions {
  ByName by_name = {};
  Precision precision = Precision::exact;
};

/// NumPy's `a @ b`: the last two axes multiply, the others broadcast, and a vector is a row or a column as needed.
/// Narrow floats accumulate in `f32`; `i8` by `i8` gives `i32`.
[[nodiscard]] NUMCORE_API Tensor matmul(const Tensor& a, const Tensor& b, const MatmulOptions& options = {});

/// Einstein summation, as in `einsum("bij,bjk->bik", {a, b})`. Operands are contracted in pairs, cheapest first.
[[nodiscard]] NUMCORE_API Tensor einsum(std::string_view spec, const Tensors& xs, const MatmulOptions& options = {});

/// The sum of products over the last `axes` axes of `a` and the first of `b`.
[[nodiscard]] NUMCORE_API Tensor tensordot(const Tensor& a, const Tensor& b, Int axes = 2);
/// The sum of products over `a_axes[i]` paired with `b_axes[i]`.
[[nodiscard]] NUMCORE_API Tensor tensordot(const Tensor& a, const Tensor& b, const Axes& a_axes, const Axes& b_axes);

/// The matrix of `a[i] * b[j]`, both flattened first.
[[nodiscard]] NUMCORE_API Tensor outer(const Tensor& a, const Tensor& b);
/// The Kronecker product: a block `a[i, j] * b` for each element of `a`.
[[nodiscard]] NUMCORE_API Tensor kron(const Tensor& a, const Tensor& b);
/// The Kronecker product of each column of `a` with the same column of `b`.
[[nodiscard]] NUMCORE_API Tensor khatri_rao(const Tensor& a, const Tensor& b);

}  // namespace numcore
