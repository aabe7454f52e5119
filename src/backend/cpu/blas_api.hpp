// The part of a system BLAS that numcore calls, and of the LAPACK that OpenBLAS and MKL have in the same file.
#pragma once

#include <array>
#include <bit>
#include <complex>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>

#include "backend/vendor.hpp"
#include "core/process.hpp"

namespace numcore::cpu {

/// The Fortran interface takes integers by address, and the first four bytes of a small 64-bit integer are its 32-bit
/// form. So one signature serves libraries of either width, which nothing in their names tells apart.
static_assert(std::endian::native == std::endian::little);
using Integer = const std::int64_t*;
template <class T>
using Gemm = void(const char* transpose_a, const char* transpose_b, Integer m, Integer n, Integer k, const T* alpha,
                  const T* a, Integer lda, const T* b, Integer ldb, const T* beta, T* c, Integer ldc,
                  std::size_t transpose_a_length, std::size_t transpose_b_length);

using RealSchur = void(const char* wants_z, const char* sorts, const void* select, Integer n, double* a, Integer lda,
                       std::int64_t* selected, double* real_values, double* imaginary_values, double* z, Integer ldz,
                       double* work, Integer work_size, std::int64_t* flags, std::int64_t* info,
                       std::size_t wants_z_length, std::size_t sorts_length);
using ComplexSchur = void(const char* wants_z, const char* sorts, const void* select, Integer n,
                          std::complex<double>* a, Integer lda, std::int64_t* selected, std::complex<double>* values,
                          std::complex<double>* z, Integer ldz, std::complex<double>* work, Integer work_size,
                          double* reals, std::int64_t* flags, std::int64_t* info, std::size_t wants_z_length,
                          std::size_t sorts_length);

struct Blas {
  Gemm<float>* sgemm = nullptr;
  Gemm<double>* dgemm = nullptr;
  Gemm<std::complex<float>>* cgemm = nullptr;
  Gemm<std::complex<double>>* zgemm = nullptr;
  RealSchur* dgees = nullptr;
  ComplexSchur* zgees = nullptr;

  // Each maker has its own words for the version and the threads. The reference BLAS has none.
  const char* (*openblas_version)() = nullptr;
  const char* (*blis_version)() = nullptr;
  void (*mkl_version)(char* text, int length) = nullptr;
  std::array<void (*)(std::int64_t), 3> set_threads{};
  std::array<int (*)(), 3> get_threads{};

  /// A library's threads do not survive fork, and some wait for them for ever.
  std::optional<ProcessWatch> process;
  /// A call already takes every core, and not every build of a BLAS allows two at once.
  std::mutex mutex;

  [[nodiscard]] VendorRow row();
  [[nodiscard]] int threads() const;

 private:
  [[nodiscard]] std::string version() const;
  std::string accept(Origin origin);
};

/// Null unless there is one that this process may call now.
[[nodiscard]] Blas* usable_blas();

}  // namespace numcore::cpu
