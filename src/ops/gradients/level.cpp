#include "ops/gradients/level.hpp"

namespace numcore {

void require_version(const Tensor& x, std::uint64_t version) {
  if (version_of(x) == version) return;
  fail(ErrorKind::value,
       "gradient: a {} {} that is being differentiated was overwritten through another handle; write to a clone()",
       x.dtype(), x.shape());
}

void pull(const Rule& rule, std::span<const Tensor> cotangents, Gradients& gradients) {
  try {
    rule.pull(cotangents, gradients);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::index) throw;  // A late error of other work.
    fail(error.kind(), "gradient of {}: {}", rule.name, error.what());
  }
}

}  // namespace numcore
