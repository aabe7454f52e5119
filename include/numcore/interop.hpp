// Sharing memory with other code, with no copy. It works on the CPU and CUDA; on Vulkan it is `unsupported`.
#pragma once

#include <functional>

#include "numcore/tensor.hpp"

namespace numcore {

struct BlobOptions {
  ByName by_name = {};
  Strides strides = {};  ///< In elements, of any sign. Row-major by default.
  Device device = {};    ///< Where the memory is. The CPU by default, whatever the current device.
  /// Called once, by the thread that drops the last view, which first waits for the work queued on the memory.
  /// It must not throw. If `from_blob` throws it is never called, and the memory is still the caller's.
  std::function<void()> deleter = {};
};

/// A tensor on memory that numcore did not allocate. `data` is the element whose indices are all zero.
///
/// It must be aligned to the size of an element (8 bytes for c128 on the CPU), and may be null only if the tensor is
/// empty. Bools must be 0 or 1. On CUDA, the elements must be ready for work that is queued on the current stream.
[[nodiscard]] NUMCORE_API Tensor from_blob(void* data, const Shape& shape, DType dtype,
                                           const BlobOptions& options = {});
/// The same, with the dtype of the pointer.
template <Element T>
requires(!std::is_const_v<T>) [[nodiscard]] Tensor
    from_blob(T* data, const Shape& shape, const BlobOptions& options = {}) {
  return from_blob(static_cast<void*>(data), shape, dtype_of<T>, options);
}

/// The address of the element whose indices are all zero, valid while any view of the memory lives.
///
/// On the CPU it first waits for copies that are in flight. On CUDA it is a device pointer for work on the current
/// stream: that stream waits for earlier work on the tensor, and numcore's later work on it waits for that stream.
[[nodiscard]] NUMCORE_API void* data_pointer(const Tensor& x);
/// The same, with a `dtype` error unless `x` has this dtype.
[[nodiscard]] NUMCORE_API void* data_pointer(const Tensor& x, DType dtype);
template <Element T>
[[nodiscard]] T* data_pointer(const Tensor& x) {
  return static_cast<T*>(data_pointer(x, dtype_of<T>));
}

}  // namespace numcore
