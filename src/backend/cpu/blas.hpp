// Matrix products by a tuned system BLAS: OpenBLAS, BLIS or MKL.
#pragma once

#include <string_view>

#include "backend/primitives.hpp"
#include "numcore/vendor.hpp"

namespace numcore::cpu {

inline constexpr std::string_view blas_kernel = "gemm_blas";

/// Computes the product and returns true, or leaves it to numcore's own kernels.
[[nodiscard]] bool try_blas(const Matmul& matmul);

[[nodiscard]] VendorLibrary describe_blas();

}  // namespace numcore::cpu
