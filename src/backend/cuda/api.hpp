// The CUDA Driver API, from libcuda.so.1.
#pragma once

#include <cuda.h>

#include <string>

#include "backend/shared_library.hpp"
#include "core/process.hpp"

namespace numcore::cuda {

// Each symbol is named with its version, so that a newer cuda.h cannot change a signature unseen.
#define NUMCORE_CUDA_FUNCTIONS(X) \
  X(cuInit)                       \
  X(cuDriverGetVersion)           \
  X(cuGetErrorName)               \
  X(cuGetErrorString)             \
  X(cuDeviceGetCount)             \
  X(cuDeviceGet)                  \
  X(cuDeviceGetName)              \
  X(cuDeviceGetAttribute)         \
  X(cuDeviceTotalMem_v2)          \
  X(cuDevicePrimaryCtxRetain)     \
  X(cuDevicePrimaryCtxRelease_v2) \
  X(cuDeviceCanAccessPeer)        \
  X(cuCtxEnablePeerAccess)        \
  X(cuCtxGetCurrent)              \
  X(cuCtxSetCurrent)              \
  X(cuStreamCreate)               \
  X(cuStreamSynchronize)          \
  X(cuStreamDestroy_v2)           \
  X(cuStreamGetCtx)               \
  X(cuStreamWaitEvent)            \
  X(cuEventCreate)                \
  X(cuEventDestroy_v2)            \
  X(cuEventRecord)                \
  X(cuEventQuery)                 \
  X(cuEventSynchronize)           \
  X(cuMemHostAlloc)               \
  X(cuMemFreeHost)                \
  X(cuMemcpyPeerAsync)            \
  X(cuMemAlloc_v2)                \
  X(cuMemFree_v2)                 \
  X(cuMemcpyHtoDAsync_v2)         \
  X(cuMemcpyDtoHAsync_v2)         \
  X(cuPointerGetAttributes)       \
  X(cuModuleLoadDataEx)           \
  X(cuModuleUnload)               \
  X(cuModuleGetFunction)          \
  X(cuFuncGetAttribute)           \
  X(cuFuncSetAttribute)           \
  X(cuLaunchKernel)

// A driver older than CUDA 12.0 lacks some of these, and does without graphs.
#define NUMCORE_CUDA_GRAPH_FUNCTIONS(X) \
  X(cuGraphCreate)                      \
  X(cuGraphDestroy)                     \
  X(cuGraphAddKernelNode_v2)            \
  X(cuGraphInstantiateWithFlags)        \
  X(cuGraphExecKernelNodeSetParams_v2)  \
  X(cuGraphExecDestroy)                 \
  X(cuGraphLaunch)

struct Api {
  Api();

  SharedLibrary library;
#define NUMCORE_DECLARE(name) decltype(&::name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)
  NUMCORE_CUDA_FUNCTIONS(NUMCORE_DECLARE)
  NUMCORE_CUDA_GRAPH_FUNCTIONS(NUMCORE_DECLARE)
#undef NUMCORE_DECLARE
  bool has_graphs = true;
  decltype(&::cuTensorMapEncodeTiled) cuTensorMapEncodeTiled = nullptr;  ///< Null before CUDA 12.0.
  /// The first cuEventElapsedTime, which every driver has and CUDA 13 no longer declares.
  CUresult (*event_elapsed_time)(float* milliseconds, CUevent start, CUevent end) = nullptr;
  /// The newest CUDA that the driver supports, as 1000 * major + 10 * minor.
  int version = 0;
  ProcessWatch process;

  /// As "CUDA_ERROR_OUT_OF_MEMORY (out of memory)".
  [[nodiscard]] std::string describe(CUresult result) const;

  /// Throws a `device` or `memory` error unless the call succeeded.
  void check(CUresult result, const char* call) const {
    if (result != CUDA_SUCCESS) throw_failure(result, call);
  }

 private:
  [[noreturn]] void throw_failure(CUresult result, const char* call) const;
};

/// The initialised driver. If there is none, a `device` error says why and what to do; a later call tries again.
[[nodiscard]] const Api& api();

/// As "13.0".
[[nodiscard]] std::string version_text(int version);

}  // namespace numcore::cuda
