#include "backend/cpu/lapack.hpp"

#include <vector>

#include "backend/cpu/blas.hpp"
#include "backend/cpu/blas_api.hpp"
#include "backend/instruments.hpp"

namespace numcore::cpu {
namespace {

bool has_lapack(const Blas& blas) { return blas.dgees != nullptr && blas.zgees != nullptr; }

/// `call(work, size, info)` first tells how much workspace it wants, and then does the work.
template <class T, class Call>
bool with_workspace(const Call& call) {
  note_launch(lapack_kernel);
  const std::scoped_lock lock(vendor<Blas>().api.mutex);
  std::int64_t info = 0;
  std::int64_t size = -1;
  T wanted = 0;
  call(&wanted, &size, &info);
  if (info != 0) return false;
  size = static_cast<std::int64_t>(std::real(wanted));
  std::vector<T> work(size);
  call(work.data(), &size, &info);
  return info == 0;
}

}  // namespace

bool wants_lapack(std::int64_t order) {
  // Below the first, it too iterates with single pairs of shifts. Past the second, 32-bit offsets overflow.
  constexpr std::int64_t least_order = 76;
  constexpr std::int64_t most_order = 46000;
  const UseVendors policy = vendor_policy();
  if (policy == UseVendors::never || order < (policy == UseVendors::always ? 1 : least_order) || order > most_order) {
    return false;
  }
  const Blas* blas = usable_blas();
  return blas != nullptr && has_lapack(*blas);
}

bool run_lapack(const SchurJob<double>& job) {
  std::vector<double> values(2 * job.order);
  std::int64_t selected = 0;
  return with_workspace<double>([&](double* work, Integer size, std::int64_t* info) {
    vendor<Blas>().api.dgees(job.z != nullptr ? "V" : "N", "N", nullptr, &job.order, job.a, &job.pitch, &selected,
                             values.data(), &values[job.order], job.z != nullptr ? job.z : job.a, &job.pitch, work,
                             size, &selected, info, 1, 1);
  });
}

bool run_lapack(const SchurJob<std::complex<double>>& job) {
  std::vector<std::complex<double>> values(job.order);
  std::vector<double> reals(job.order);
  std::int64_t selected = 0;
  return with_workspace<std::complex<double>>([&](std::complex<double>* work, Integer size, std::int64_t* info) {
    vendor<Blas>().api.zgees(job.z != nullptr ? "V" : "N", "N", nullptr, &job.order, job.a, &job.pitch, &selected,
                             values.data(), job.z != nullptr ? job.z : job.a, &job.pitch, work, size, reals.data(),
                             &selected, info, 1, 1);
  });
}

VendorLibrary describe_lapack() {
  VendorLibrary library = describe_blas();
  library.name = "LAPACK";
  if (library.problem.empty() && !has_lapack(vendor<Blas>().api)) library.problem = "the BLAS does not include it";
  return library;
}

}  // namespace numcore::cpu
