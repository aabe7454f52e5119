#include "backend/cpu/blas_api.hpp"

#include <algorithm>

#include "backend/cpu/machine.hpp"
#include "core/environment.hpp"
#include "core/format.hpp"

namespace numcore::cpu {
namespace {

template <class T>
bool multiplies_rightly(Gemm<T>* gemm) {
  const std::int64_t order = 2;
  const T one = 1;
  const T zero = 0;
  const std::array<T, 4> factor{1, 2, 3, 4};
  std::array<T, 4> square{};
  gemm("N", "N", &order, &order, &order, &one, factor.data(), &order, factor.data(), &order, &zero, square.data(),
       &order, 1, 1);
  return square == std::array<T, 4>{7, 10, 15, 22};
}

}  // namespace

VendorRow Blas::row() {
  std::vector<std::string> folders;
  if (const auto root = environment("MKLROOT")) folders = {*root + "/lib", *root + "/lib/intel64"};
  return {.name = "BLAS",
          .backend = DeviceKind::cpu,
          .variable = "NUMCORE_BLAS",
          .files = {"libopenblas.so.0", "libmkl_rt.so.3", "libmkl_rt.so.2", "libblis.so.4"},
          .folders = folders,
          .required = {{"sgemm_", sgemm}, {"dgemm_", dgemm}, {"cgemm_", cgemm}, {"zgemm_", zgemm}},
          .optional = {{"dgees_", dgees},
                       {"zgees_", zgees},
                       {"openblas_get_config", openblas_version},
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

int Blas::threads() const {
  for (const auto get : get_threads) {
    if (get != nullptr) return std::max(get(), 1);
  }
  return 1;
}

std::string Blas::version() const {
  if (openblas_version != nullptr) return openblas_version();
  if (blis_version != nullptr) return format("BLIS {}", blis_version());
  if (mkl_version == nullptr) fail(ErrorKind::unsupported, "it is not OpenBLAS, BLIS or MKL, and would be slower");
  std::array<char, 200> text{};
  mkl_version(text.data(), text.size() - 1);
  const std::string padded = text.data();
  return padded.substr(0, padded.find_last_not_of(' ') + 1);
}

std::string Blas::accept(Origin origin) {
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

Blas* usable_blas() {
  auto& [blas, state] = vendor<Blas>();
  if (!state.is_usable() || blas.process->is_forked() || ProcessWatch::is_exiting()) return nullptr;
  // With more threads it would break the promise of NUMCORE_THREADS, and with fewer it would lose.
  return blas.threads() == thread_count() ? &blas : nullptr;
}

}  // namespace numcore::cpu
