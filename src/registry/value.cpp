// Values in messages.

#include "core/format.hpp"
#include "numcore/registry.hpp"

namespace numcore::registry {

std::string describe(const Value& value) {
  if (const auto* number = value.get_if<Scalar>()) return to_string(*number);
  if (const auto* text = value.get_if<std::string>()) return format("'{}'", *text);
  if (const auto* items = value.get_if<List>()) return format("a list of {}", items->size());
  if (const auto* x = value.get_if<Tensor>()) {
    return x->defined() ? format("a tensor {}{}", x->dtype(), x->shape()) : "an undefined tensor";
  }
  if (const auto* generator = value.get_if<random::Generator>()) {
    return format("a generator with seed {} at offset {}", generator->seed(), generator->offset());
  }
  if (const auto* a = value.get_if<sparse::Matrix>()) return format("a sparse matrix {}{}", a->dtype(), a->shape());
  if (const auto* w = value.get_if<QuantizedMatrix>()) return format("a quantised matrix {}", w->shape());
  if (const auto* w = value.get_if<sparse::PrunedMatrix>())
    return format("a pruned matrix {}{}", w->dtype(), w->shape());
  if (const auto* f = value.get_if<sparse::Factorization>()) {
    return format("the factors of a sparse matrix {}{}", f->dtype(), f->shape());
  }
  if (value.get_if<sparse::LinearOperator>() != nullptr) return "a linear operator";
  return "None";
}

}  // namespace numcore::registry
