// Dense copies of the operands of convolutions.
#pragma once

#include "backend/cpu/kernels.hpp"
#include "backend/cpu/memory.hpp"
#include "core/storage.hpp"

namespace numcore::cpu {

/// A row-major tensor in working space.
class Temporary {
 public:
  Temporary(const Shape& shape, DType dtype)
      : bytes_(checked_size("convolution", shape) * element_bytes(dtype)), space_(bytes_) {
    const Block block{Address{reinterpret_cast<std::uintptr_t>(space_.data())}, static_cast<std::size_t>(bytes_)};
    tensor_ = make_tensor(std::make_shared<Storage>(Device(), block, nullptr), block.address, dtype, shape,
                          row_major_strides(shape));
  }

  /// With the values of `source`.
  Temporary(const Tensor& source, DType dtype) : Temporary(source.shape(), dtype) {
    execute(Map{Function::identity, compute_type(dtype), {&source}, tensor_});
  }

  [[nodiscard]] const Tensor& tensor() const noexcept { return tensor_; }

 private:
  Index bytes_;
  Scratch space_;
  Tensor tensor_;
};

}  // namespace numcore::cpu
