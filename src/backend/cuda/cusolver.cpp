#include "backend/cuda/cusolver.hpp"

#include <algorithm>
#include <mutex>

#include "backend/cuda/cusolver_api.hpp"
#include "backend/cuda/driver.hpp"
#include "backend/dense/matrices.hpp"
#include "backend/dense/routines.hpp"
#include "backend/gpu/planning.hpp"
#include "core/format.hpp"

namespace numcore::cuda {
namespace {

using dense::columns_of;
using dense::rows_of;

/// A smaller matrix takes numcore about a millisecond, which does not repay opening the library.
constexpr std::int64_t least_order = 256;

void check(solver::Status status) {
  if (status != solver::Status::success)
    throw LibraryFailure(format("a call gave status {}", static_cast<int>(status)));
}

class Cusolver final : public dense::Routines {
 public:
  Cusolver(gpu::GpuBackend& backend, CudaDriver& driver) : backend_(backend), driver_(driver) {}

  bool takes(const Tensor& a) override {
    const UseVendors policy = vendor_policy();
    if (policy == UseVendors::never) return false;
    if (policy == UseVendors::when_faster && std::min(rows_of(a), columns_of(a)) < least_order) return false;
    backend_.require_unforked();
    const CurrentContext current(driver_.context());
    return vendor<solver::Api>().state.is_usable();
  }

  bool run(const Call& call) override {
    const CurrentContext current(driver_.context());
    const std::scoped_lock lock(mutex_);
    try {
      prepare_handle();
      return dispatch(call);
    } catch (const LibraryFailure& failure) {
      driver_.synchronize();  // If it is the device that has failed, this throws the better error.
      vendor<solver::Api>().state.give_up(failure.what());
      return false;
    }
  }

 private:
  static const solver::Api& library() { return vendor<solver::Api>().api; }

  void prepare_handle() {
    if (handle_ == nullptr) check(library().create(&handle_));
    if (options_ == nullptr) check(library().create_options(&options_));
    // A handle has memory of its own, which two streams must not use at once.
    if (stream_.has_value() && stream_ != driver_.stream()) driver_.synchronize();
    stream_ = driver_.stream();
    check(library().set_stream(handle_, driver_.stream()));
  }

  bool dispatch(const Call& call) {
    using enum Call::Job;
    const solver::Api& api = library();
    const std::int64_t order = rows_of(call.a);
    const std::int64_t pitch = call.a.strides()[2];
    const DataType type = data_type_of(call.a.dtype()).value();
    const CUdeviceptr a = gpu::address_or_null(&call.a);
    const CUdeviceptr results = gpu::address_or_null(call.results);
    if (call.job == lu)
      return submit(call, api.getrf_sizes, api.getrf, std::tuple(order, order, type, a, pitch), results);
    if (call.job == cholesky) {
      return submit(call, api.potrf_sizes, api.potrf, std::tuple(solver::Fill::lower, order, type, a, pitch));
    }
    if (call.job == qr) {
      return submit(call, api.geqrf_sizes, api.geqrf,
                    std::tuple(order, columns_of(call.a), type, a, pitch, type, results));
    }
    const solver::Vectors vectors = call.job == eigenvectors ? solver::Vectors::yes : solver::Vectors::no;
    const DataType real = data_type_of(call.results->dtype()).value();
    return submit(call, api.syevd_sizes, api.syevd,
                  std::tuple(vectors, solver::Fill::lower, order, type, a, pitch, real, results));
  }

  /// Both functions take `shared`, and the routine takes `more` too.
  template <class Sizes, class Routine, class... Shared, class... More>
  bool submit(const Call& call, Sizes* sizes, Routine* routine, const std::tuple<Shared...>& shared, More... more) {
    const auto invoke = [&](auto* function, auto... rest) {
      return std::apply([&](auto... first) { return function(handle_, options_, first..., rest...); }, shared);
    };
    const DataType type = data_type_of(call.a.dtype()).value();
    std::size_t bytes = 0;
    std::size_t host_bytes = 0;
    // It refuses sizes that its 32-bit parts cannot take.
    if (invoke(sizes, type, &bytes, &host_bytes) != solver::Status::success) return false;
    const std::optional<Tensor> workspace = try_allocate(backend_, {std::max<std::size_t>(bytes, 1)}, u8);
    if (!workspace) return false;
    std::vector<std::byte> host_workspace(host_bytes);
    const std::array writes{&call.a, call.results, &call.info, &*workspace};
    backend_.submit(cusolver_kernel, {}, {}, writes, [&](const gpu::Footprint&) {
      check(invoke(routine, more..., type, gpu::address_or_null(&*workspace), bytes, host_workspace.data(), host_bytes,
                   gpu::address_or_null(&call.info)));
    });
    if (host_bytes > 0) driver_.synchronize();
    return true;
  }

  gpu::GpuBackend& backend_;
  CudaDriver& driver_;
  std::mutex mutex_;
  solver::Handle* handle_ = nullptr;  ///< Of this device's context. Like the backend, it is never destroyed.
  solver::Options* options_ = nullptr;
  std::optional<CUstream> stream_;  ///< That of the last call.
};

}  // namespace

std::shared_ptr<dense::Routines> make_cusolver_routines(gpu::GpuBackend& backend, CudaDriver& driver) {
  return std::make_shared<Cusolver>(backend, driver);
}

VendorLibrary describe_cusolver() {
  if (!has_cuda_driver())
    return {.name = "cuSOLVER", .backend = DeviceKind::cuda, .problem = "there is no CUDA device"};
  return vendor<solver::Api>().state.describe();
}

}  // namespace numcore::cuda
