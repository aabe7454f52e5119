// Matrix products by cuBLASLt, the library that cuBLAS's own GEMMs call. Unlike those, it takes the stream and the
// workspace with each call, so that one handle serves every thread and stream.
#pragma once

#include <memory>
#include <string_view>

#include "backend/gpu/accelerator.hpp"
#include "numcore/vendor.hpp"

namespace numcore::cuda {

class CudaDriver;

inline constexpr std::string_view cublas_kernel = "gemm_cublas";

/// It opens the library at the first product that is worth it.
[[nodiscard]] std::unique_ptr<gpu::Accelerator> make_cublas_accelerator(CudaDriver& driver);

[[nodiscard]] VendorLibrary describe_cublas();

}  // namespace numcore::cuda
