#include "transform/results.hpp"

#include <unordered_set>

#include "numcore/create.hpp"
#include "ops/apply.hpp"
#include "ops/gradients/rule.hpp"

namespace numcore {

void require_float(std::string_view operation, const Tensor& x) {
  if (kind_of(x.dtype()) >= NumberKind::real) return;
  fail(ErrorKind::dtype, "{}: only floats have gradients, not {}; use astype first", operation, x.dtype());
}

void require_matching(std::string_view operation, std::string_view what, std::span<const Tensor> tensors,
                      std::span<const Tensor> vectors) {
  if (tensors.size() != vectors.size()) {
    fail(ErrorKind::value, "{}: each of {} tensors needs a {}, and there are {}", operation, tensors.size(), what,
         vectors.size());
  }
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    if (!vectors[i].defined()) continue;
    require_same_device(operation, tensors[i].device(), vectors[i].device());
    if (tensors[i].shape() != vectors[i].shape()) {
      fail(ErrorKind::shape, "{}: {} {} is {}, and its tensor is {}", operation, what, i, vectors[i].shape(),
           tensors[i].shape());
    }
  }
}

Tensors as_results(Tensors derivatives, std::span<const Tensor> partners, std::span<const Tensor> given) {
  std::unordered_set<const Storage*> taken;
  for (const Tensor& x : given) {
    if (x.defined()) taken.insert(state_of(x).storage.get());
  }
  for (std::size_t i = 0; i < derivatives.size(); ++i) {
    Tensor& x = derivatives[i];
    if (!x.defined()) {
      x = zeros_like(partners[i]);
    } else if (!x.is_contiguous() || !spans_frame(x) || !taken.insert(state_of(x).storage.get()).second) {
      x = x.clone();
    }
  }
  return derivatives;
}

}  // namespace numcore
