#include "backend/cpu/blas.hpp"

#include "backend/blas_product.hpp"
#include "backend/cpu/blas_api.hpp"
#include "backend/cpu/machine.hpp"
#include "backend/cpu/matrix.hpp"
#include "backend/instruments.hpp"
#include "core/format.hpp"

namespace numcore::cpu {
namespace {

/// A BLAS adds runs of some hundreds of products one after another. Up to here that stays within numcore's bound.
constexpr Index longest_k = 8192;

template <class T>
void multiply(Gemm<T>* gemm, const BlasProduct& product, const Matmul& matmul) {
  const T one = 1;
  const T zero = 0;
  for (Index i = 0; i < product.batch; ++i) {
    gemm(product.first.transposed ? "T" : "N", product.second.transposed ? "T" : "N", &product.m, &product.n,
         &product.k, &one, data_of<T>(matmul.b) + i * product.first.batch_stride, &product.first.leading,
         data_of<T>(matmul.a) + i * product.second.batch_stride, &product.second.leading, &zero,
         data_of<T>(matmul.out) + i * product.m * product.n, &product.m, 1, 1);
  }
}

/// numcore's own kernels match or beat OpenBLAS but for a few complex rows by a large row-major matrix, which they are
/// slow to pack. docs/performance.md has the figures.
bool is_faster(const BlasProduct& product) {
  return is_complex(product.dtype) && product.n > 1 && product.n <= 64 && !product.first.transposed &&
         product.m * product.k >= 1 << 19;
}

}  // namespace

bool try_blas(const Matmul& matmul) {
  constexpr double least_work = 1 << 20;
  const UseVendors policy = vendor_policy();
  if (policy == UseVendors::never || (policy == UseVendors::when_faster && multiply_adds(matmul) < least_work)) {
    return false;
  }
  const auto product = as_blas_product(matmul, longest_k);
  if (!product || product->dtype != matmul.compute || is_integer(product->dtype)) return false;
  if (policy == UseVendors::when_faster && !is_faster(*product)) return false;

  Blas* blas = usable_blas();
  if (blas == nullptr) return false;

  note_launch(blas_kernel);
  const std::scoped_lock lock(blas->mutex);
  switch (product->dtype) {
    case f32: multiply(blas->sgemm, *product, matmul); break;
    case f64: multiply(blas->dgemm, *product, matmul); break;
    case c64: multiply(blas->cgemm, *product, matmul); break;
    default: multiply(blas->zgemm, *product, matmul);
  }
  return true;
}

VendorLibrary describe_blas() {
  auto& [blas, state] = vendor<Blas>();
  VendorLibrary library = state.describe();
  if (!state.is_usable()) return library;
  if (blas.process->is_forked()) {
    library.problem = "it was opened before fork";
  } else if (blas.threads() != thread_count()) {
    library.problem = format("it runs on {} threads, and numcore on {}", blas.threads(), thread_count());
  }
  return library;
}

}  // namespace numcore::cpu
