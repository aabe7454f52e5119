#include "ops/apply.hpp"

namespace numcore {

Tensor new_tensor(std::string_view operation, const Shape& shape, DType dtype, Device device) {
  Backend& backend = backend_of(device);
  if (transforms.tracer == nullptr) return allocate(backend, operation, shape, dtype);
  static_cast<void>(checked_size(operation, shape));
  // An empty tensor goes through the checks of the dtype, and names the device in full.
  return transforms.tracer->placeholder(shape, dtype, allocate(backend, operation, {0}, dtype).device());
}

void require_same_device(std::string_view operation, Device a, Device b) {
  if (a == b) return;
  fail(ErrorKind::device, "{0}: the tensors are on different devices, {1} and {2}; move one with .to(\"{1}\")",
       operation, a, b);
}

void require_writable(std::string_view operation, const Tensor& target, const Shape& source) {
  if (!target.is_contiguous() && may_repeat_elements(target.shape(), target.strides())) {
    fail(ErrorKind::value, "{}: the target repeats elements (shape {}, strides {}); write to a clone()", operation,
         target.shape(), target.strides());
  }
  if (!broadcasts_to(source, target.shape())) {
    fail(ErrorKind::shape, "{}: {} does not broadcast to the target's shape {}", operation, source, target.shape());
  }
}

void fill(std::string_view operation, const Tensor& out, const Scalar& value) {
  const DType compute = compute_type(out.dtype());
  apply(Map{Function::identity, compute, {encode(operation, round_to(operation, value, out.dtype()), compute)}, out});
}

Tensor new_filled(std::string_view operation, const Shape& shape, const Scalar& value, DType dtype, Device device) {
  Tensor out = new_tensor(operation, shape, dtype, device);
  fill(operation, out, value);
  return out;
}

void convert_into(std::string_view operation, const Tensor& out, const Tensor& source) {
  if (source.dtype() == out.dtype()) return apply(Copy{source, out});
  if (is_complex(source.dtype()) && !is_complex(out.dtype()) && out.dtype() != bool_) {
    fail(ErrorKind::dtype, "{}: converting {} to {} would drop the imaginary part; take real(x) or abs(x) first",
         operation, source.dtype(), out.dtype());
  }
  apply(Map{Function::identity, compute_type(source.dtype()), {&source}, out});
}

Tensor converted(std::string_view operation, const Tensor& x, DType dtype) {
  Tensor out = new_tensor(operation, x.shape(), dtype, x.device());
  convert_into(operation, out, x);
  return out;
}

}  // namespace numcore
