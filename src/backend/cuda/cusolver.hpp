// LU, Cholesky, QR and the Hermitian eigenproblem by cuSOLVER. Its SVD is slower than numcore's.
#pragma once

#include <memory>
#include <string_view>

#include "backend/gpu/gpu_backend.hpp"
#include "numcore/vendor.hpp"

namespace numcore::cuda {

class CudaDriver;

inline constexpr std::string_view cusolver_kernel = "factorize_cusolver";

/// It opens the library at the first matrix that is worth it.
[[nodiscard]] std::shared_ptr<dense::Routines> make_cusolver_routines(gpu::GpuBackend& backend, CudaDriver& driver);

[[nodiscard]] VendorLibrary describe_cusolver();

}  // namespace numcore::cuda
