// What the operations of neural networks ask of their tensors.
#pragma once

#include <initializer_list>
#include <string_view>

#include "ops/apply.hpp"

namespace numcore {

/// The real floating-point dtype that the tensors promote to. A complex one is a `dtype` error, and two devices are a
/// `device` error. Null ones are passed over, but not the first.
[[nodiscard]] inline DType real_result(std::string_view operation, std::initializer_list<const Tensor*> tensors) {
  Promotion promotion;
  for (const Tensor* tensor : tensors) {
    if (tensor == nullptr) continue;
    require_same_device(operation, (*tensors.begin())->device(), tensor->device());
    if (is_complex(tensor->dtype()))
      fail(ErrorKind::dtype, "{}: takes real numbers, not {}", operation, tensor->dtype());
    promotion.add(tensor->dtype());
  }
  return inexact_type(*promotion.result());
}

}  // namespace numcore
