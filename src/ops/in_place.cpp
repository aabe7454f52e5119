// Writing into an existing tensor.

#include "numcore/index.hpp"
#include "ops/apply.hpp"
#include "ops/map.hpp"

namespace numcore {
namespace {

/// Checks that `source` can be written to `target`, and copies it first if the writes could change it unread.
Operand safe_source(std::string_view operation, const Tensor& target, const Operand& source) {
  const Tensor* tensor = source.tensor();
  if (tensor != nullptr) require_same_device(operation, target.device(), tensor->device());
  require_writable(operation, target, tensor != nullptr ? tensor->shape() : target.shape());
  if (tensor == nullptr) return source;
  return may_overlap(target, *tensor) && !same_elements(target, *tensor) ? tensor->clone() : source;
}

const Tensor& update(std::string_view operation, Function function, const Tensor& target, const Operand& other) {
  const Operand self(target);
  const Signature signature = signature_of(operation, function, {&self, &other});
  if (kind_of(signature.result) > kind_of(target.dtype())) {
    fail(ErrorKind::dtype, "{}: the result is {} and cannot be stored in {}; use astype first", operation,
         signature.result, target.dtype());
  }
  const Operand source = safe_source(operation, target, other);
  map_into(operation, function, signature.common, {&self, &source}, target);
  return target;
}

}  // namespace

const Tensor& Tensor::assign(const Operand& source) const {
  const Operand safe = safe_source("assign", *this, source);
  if (safe.scalar() != nullptr) {
    fill("assign", *this, *safe.scalar());
  } else if (!same_elements(*this, *safe.tensor())) {
    convert_into("assign", *this, *safe.tensor());
  } else if (transforms.innermost != nullptr) {
    // The same memory may be another variable, as in x.assign(stop_gradient(x)).
    convert_into("assign", *this, safe.tensor()->clone());
  }
  return *this;
}

Tensor slice_update(const Tensor& x, const std::vector<Subscript>& subscripts, const Operand& values) {
  Tensor out = converted("slice_update", x, x.dtype());
  out.view(subscripts).assign(values);
  return out;
}

const Tensor& Tensor::operator+=(const Operand& other) const { return update("+=", Function::add, *this, other); }
const Tensor& Tensor::operator-=(const Operand& other) const { return update("-=", Function::subtract, *this, other); }
const Tensor& Tensor::operator*=(const Operand& other) const { return update("*=", Function::multiply, *this, other); }
const Tensor& Tensor::operator/=(const Operand& other) const { return update("/=", Function::divide, *this, other); }

}  // namespace numcore
