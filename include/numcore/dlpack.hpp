// Exchanging tensors with NumPy, PyTorch, JAX and others through DLPack, with no copy. It works on the CPU and CUDA.
#pragma once

#include <optional>

#include "numcore/stream.hpp"
#include "numcore/tensor.hpp"

// Any version of <dlpack/dlpack.h> may define these, and none is needed to pass them on.
struct DLManagedTensor;
struct DLManagedTensorVersioned;

namespace numcore {

struct ToDLPackOptions {
  ByName by_name = {};
  /// On CUDA, the consumer's stream, which is made to wait for the tensor. By default CUDA's legacy default stream.
  std::optional<Stream> stream = {};
  /// Whether to order the two sides' work at all. If so, the deleter of a CUDA tensor waits for the whole device, so
  /// that the memory is not reused under the consumer's kernels.
  bool ordered = true;
  /// Tells the consumer not to write. A broadcast view always does, where the format can.
  bool read_only = false;
};

/// A DLPack 1.x tensor that shares the memory of `x` and keeps it alive. The consumer calls its deleter, once.
[[nodiscard]] NUMCORE_API DLManagedTensorVersioned* to_dlpack(const Tensor& x, const ToDLPackOptions& options = {});
/// The same for a consumer of DLPack 0.x. It has no read-only flag, so asking for one is an `unsupported` error.
[[nodiscard]] NUMCORE_API DLManagedTensor* to_legacy_dlpack(const Tensor& x, const ToDLPackOptions& options = {});

struct FromDLPackOptions {
  ByName by_name = {};
  /// numcore has no read-only tensors, so it copies one that is flagged so, unless this promises not to write to it.
  bool share_read_only = false;
};

/// A tensor on the producer's memory. It takes `managed` over even if it throws, and calls its deleter after the last
/// view and the work on it. On CUDA, the producer must have been given `current_stream(device).cuda_handle()`.
[[nodiscard]] NUMCORE_API Tensor from_dlpack(DLManagedTensorVersioned* managed, const FromDLPackOptions& options = {});
[[nodiscard]] NUMCORE_API Tensor from_dlpack(DLManagedTensor* managed);

}  // namespace numcore
