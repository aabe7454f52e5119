// Schur forms by the LAPACK of a system BLAS. It is not used for the other factorisations, at which it is no faster.
#pragma once

#include <complex>
#include <cstdint>
#include <string_view>

#include "numcore/vendor.hpp"

namespace numcore::cpu {

inline constexpr std::string_view lapack_kernel = "schur_lapack";

/// Square matrices with dense columns, `pitch` elements apart.
template <class T>
struct SchurJob {
  T* a;  ///< Becomes its Schur form.
  T* z;  ///< Receives the vectors, unless it is null.
  std::int64_t order;
  std::int64_t pitch;
};

/// Whether LAPACK is there, and is to take a matrix of this order.
[[nodiscard]] bool wants_lapack(std::int64_t order);

/// After that. Returns false if it fails, and the matrices are then undefined.
[[nodiscard]] bool run_lapack(const SchurJob<double>& job);
[[nodiscard]] bool run_lapack(const SchurJob<std::complex<double>>& job);

[[nodiscard]] VendorLibrary describe_lapack();

}  // namespace numcore::cpu
