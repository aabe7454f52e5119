#include "ops/dtypes.hpp"

#include "ops/apply.hpp"

namespace numcore {

void require_real(std::string_view operation, DType dtype) {
  if (!is_complex(dtype)) return;
  fail(ErrorKind::dtype, "{}: takes real numbers, not {}; take real(x) or abs(x) first", operation, dtype);
}

DType real_result(std::string_view operation, std::initializer_list<const Tensor*> tensors) {
  Promotion promotion;
  for (const Tensor* tensor : tensors) {
    if (tensor == nullptr) continue;
    require_same_device(operation, (*tensors.begin())->device(), tensor->device());
    require_real(operation, tensor->dtype());
    promotion.add(tensor->dtype());
  }
  return inexact_type(*promotion.result());
}

DType moment_type(const Tensor& x) {
  const bool is_wide_integer = is_integer(x.dtype()) && size_of(x.dtype()) >= 4;
  return is_wide_integer && supports(x.device(), f64) ? f64 : compute_type(inexact_type(x.dtype()));
}

}  // namespace numcore
