#include "ops/sparse/krylov/basis.hpp"

#include <cmath>

#include "numcore/linalg.hpp"
#include "numcore/matmul.hpp"
#include "numcore/operators.hpp"
#include "ops/apply.hpp"
#include "ops/matrices.hpp"
#include "ops/sparse/checks.hpp"

namespace numcore::sparse {

Basis::Basis(std::string_view operation, std::int64_t capacity, std::int64_t length, DType dtype, Device device)
    : operation_(operation), vectors_(new_tensor(operation, {capacity, length}, dtype, device)) {}

/// Classical Gram-Schmidt is two products, however many vectors there are, and twice is enough (Giraud et al., 2005).
Tensor Basis::extend(std::int64_t number, const Tensor& w) const {
  const Tensor earlier = first(number);
  const auto take_out = [&] {
    Tensor parts = conjugated(matmul(earlier, conjugated(w)));
    w -= matmul(parts, earlier);
    return parts;
  };
  Tensor coordinates = new_tensor(operation_, {number + 1}, w.dtype(), w.device());
  if (number > 0) {
    const Tensor parts = take_out();
    coordinates(slice(0, number)).assign(parts + take_out());
  }
  const Tensor length = linalg::norm(w);
  coordinates(number).assign(length);
  vectors_(number).assign(w / where(length > 0, length, 1));
  return coordinates;
}

Tensor Basis::extend_anyhow(std::int64_t number, const Tensor& w) const {
  Tensor coordinates = astype(extend(number, w).to(Device()), promote_types(w.dtype(), f64));
  const auto length = linalg::norm(coordinates).item<double>();
  if (!std::isfinite(length)) fail(ErrorKind::linalg, "{}: a product with the matrix is not finite", operation_);
  // What is left of a vector that lay among the others is rounding error, and need not be orthogonal to them.
  const bool is_full = number == w.size();
  if (is_full || real(coordinates(number)).item<double>() <= 4 * epsilon_of(w.dtype()) * length) {
    coordinates(number).assign(0);
    if (!is_full) extend_at_random(number);
  }
  return coordinates;
}

void Basis::extend_at_random(std::int64_t number) const {
  const random::NormalOptions options{.device = vectors_.device()};
  static_cast<void>(
      extend(number, astype(random::normal(generator_, {vectors_.shape()[1]}, options), vectors_.dtype())));
}

Tensor Basis::combined(const Tensor& coordinates) const {
  const Tensor factors = astype(is_complex(vectors_.dtype()) ? coordinates : real(coordinates), vectors_.dtype());
  return matmul(factors.to(vectors_.device()), first(coordinates.shape()[-1]));
}

}  // namespace numcore::sparse
