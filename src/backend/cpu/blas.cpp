#include "backend/cpu/blas.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <complex>
#include <mutex>
#include <optional>

#include "backend/blas_product.hpp"
#include "backend/cpu/machine.hpp"
#include "backend/cpu/matrix.hpp"
#include "backend/instruments.hpp"
#include "backend/vendor.hpp"
#include "core/environment.hpp"
#include "core/format.hpp"
#include "core/process.hpp"

namespace numcore::cpu {
namespace {

/// A BLAS adds runs of some hundreds of products one after another. Up to here that stays within numcore's bound.
constexpr Index longest_k = 8192;

/// The Fortran interface takes integers by address, and the first four bytes of a small 64-bit integer are its 32-bit
/// form. So one signature serves libraries of either width, which nothing in their names tells apart.
static_assert(std::endian::native == std::endian::little);
using Integer = const std::int64_t*;
template <class T>
using Gemm = void(const char* transpose_a, const char* transpose_b, Integer m, Integer n, Integer k, const T* alpha,
                  const T* a, Integer lda, const T* b, Integer ldb, const T* beta, T* c, Integer ldc,
                  std::size_t transpose_a_length, std::size_t transpose_b_length);

template <class T>
void multiply(Gemm<T>* gemm, const BlasProduct& product, const T* first, const T* second, T* out) {
  const T one = 1;
  const T zero = 0;
  for (Index i = 0; i < product.batch; ++i) {
    gemm(product.first.transposed ? "T" : "N", product.second.transposed ? "T" : "N", &product.m, &product.n,
         &product.k, &one, first + i * product.first.batch_stride, &product.first.leading,
         second + i * product.second.batch_stride, &product.second.leading, &zero, out + i * product.m * product.n,
         &product.m, 1, 1);
  }
}

template <class T>
void multiply(Gemm<T>* gemm, const BlasProduct& product, const Matmul& matmul) {
  const auto data = [](const Tensor& x) { return reinterpret_cast<T*>(elements_of(x).data); };
  multiply(gemm, product, data(matmul.b), data(matmul.a), data(matmul.out));
}

template <class T>
bool multiplies_rightly(Gemm<T>* gemm) {
  const std::array<T, 4> factor{1, 2, 3, 4};
  std::array<T, 4> square{};
  multiply(gemm, {dtype_of<T>, 2, 2, 2, 1, {false, 2, 0}, {false, 2, 0}}, factor.data(), factor.data(), square.data());
  return square == std::array<T, 4>{7, 10, 15, 22};
}

struct Blas {
  Gemm<float>* sgemm = nullptr;
  Gemm<double>* dgemm = nullptr;
  Gemm<std::complex<float>>* cgemm = nullptr;
  Gemm<std::complex<double>>* zgemm = nullptr;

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

  VendorRow row() {
    std::vector<std::string> folders;
    if (const auto root = environment("MKLROOT")) folders = {*root + "/lib", *root + "/lib/intel64"};
    return {.name = "BLAS",
            .backend = DeviceKind::cpu,
            .variable = "NUMCORE_BLAS",
            .files = {"libopenblas.so.0", "libmkl_rt.so.3", "libmkl_rt.so.2", "libblis.so.4"},
            .folders = folders,
            .required = {{"sgemm_", sgemm}, {"dgemm_", dgemm}, {"cgemm_", cgemm}, {"zgemm_", zgemm}},
            .optional = {{"openblas_get_config", openblas_version},
                         {"openblas_set_num_threads", set_threads[0]},
                         {"openblas_get_num_threads", get_threads[0]},
                         {"bli_info_get_version_str", blis_version},
                         {"bli_thread_set_num_threads", set_threads[1]},
                         {"bli_thread_get_num_threads", get_threads[1]},
                         {"MKL_Get_Version_String", mkl_version},
                         {"MKL_Set_Num_Threads", set_threads[2]},
                         {"MKL_Get_Max_Threads", get_threads[2]}},
            .accept = [this](Origin origin) { return accept(origin); }};
  }

  [[nodiscard]] int threads() const {
    for (const auto get : get_threads) {
      if (get != nullptr) return std::max(get(), 1);
    }
    return 1;
  }

 private:
  [[nodiscard]] std::string version() const {
    if (openblas_version != nullptr) return openblas_version();
    if (blis_version != nullptr) return format("BLIS {}", blis_version());
    if (mkl_version == nullptr) fail(ErrorKind::unsupported, "it is not OpenBLAS, BLIS or MKL, and would be slower");
    std::array<char, 200> text{};
    mkl_version(text.data(), text.size() - 1);
    const std::string padded = text.data();
    return padded.substr(0, padded.find_last_not_of(' ') + 1);
  }

  std::string accept(Origin origin) {
    std::string name = version();
    for (const auto set : set_threads) {
      if (set != nullptr && origin == Origin::opened_here) set(thread_count());
    }
    if (!multiplies_rightly(sgemm) || !multiplies_rightly(dgemm) || !multiplies_rightly(cgemm) ||
        !multiplies_rightly(zgemm)) {
      fail(ErrorKind::device, "it gets a 2 by 2 product wrong");
    }
    process.emplace();
    return name;
  }
};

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

  auto& [blas, state] = vendor<Blas>();
  if (!state.is_usable() || blas.process->is_forked() || ProcessWatch::is_exiting()) return false;
  // With more threads it would break the promise of NUMCORE_THREADS, and with fewer it would lose.
  if (blas.threads() != thread_count()) return false;

  note_launch(blas_kernel);
  const std::scoped_lock lock(blas.mutex);
  switch (product->dtype) {
    case f32: multiply(blas.sgemm, *product, matmul); break;
    case f64: multiply(blas.dgemm, *product, matmul); break;
    case c64: multiply(blas.cgemm, *product, matmul); break;
    default: multiply(blas.zgemm, *product, matmul);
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
