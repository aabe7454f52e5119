// The context that CUDA calls are made in.
#pragma once

#include <exception>

#include "backend/cuda/api.hpp"

namespace numcore::cuda {

/// Makes a context current for one call. Another that the caller had chosen, as by cudaSetDevice, comes back after.
class CurrentContext {
 public:
  explicit CurrentContext(CUcontext context) : api_(api()) {
    api_.check(api_.cuCtxGetCurrent(&callers_), "cuCtxGetCurrent");
    if (callers_ == context) {
      callers_ = nullptr;
    } else {
      api_.check(api_.cuCtxSetCurrent(context), "cuCtxSetCurrent");
    }
  }
  ~CurrentContext() {
    if (callers_ != nullptr) api_.cuCtxSetCurrent(callers_);
  }
  CurrentContext(const CurrentContext&) = delete;
  CurrentContext& operator=(const CurrentContext&) = delete;

 private:
  const Api& api_;
  CUcontext callers_ = nullptr;
};

/// Calls `clean_up` in a context, where an error has no one to go to.
template <class CleanUp>
void clean_up_in(CUcontext context, const CleanUp& clean_up) noexcept {
  try {
    const CurrentContext current(context);
    clean_up(api());
  } catch (const std::exception&) {
    // After fork, during exit or on a lost device, the driver's objects go with the process.
  }
}

/// A share in a GPU's primary context, the one that the CUDA runtime uses too.
class PrimaryContext {
 public:
  explicit PrimaryContext(CUdevice device) : api_(api()), device_(device) {
    api_.check(api_.cuDevicePrimaryCtxRetain(&handle_, device), "cuDevicePrimaryCtxRetain");
  }
  /// It runs only if opening the device fails.
  ~PrimaryContext() { api_.cuDevicePrimaryCtxRelease_v2(device_); }
  PrimaryContext(const PrimaryContext&) = delete;
  PrimaryContext& operator=(const PrimaryContext&) = delete;

  operator CUcontext() const noexcept { return handle_; }

 private:
  const Api& api_;
  CUdevice device_;
  CUcontext handle_ = nullptr;
};

}  // namespace numcore::cuda
