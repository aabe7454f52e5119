#include "ops/sparse/checks.hpp"

#include "core/format.hpp"
#include "numcore/operators.hpp"
#include "numcore/reduce.hpp"

namespace numcore::sparse {

void require_square(std::string_view operation, const Shape& shape) {
  if (shape[0] != shape[1]) fail(ErrorKind::shape, "{}: takes a square matrix, not {}", operation, shape);
}

void require_at_least(std::string_view operation, std::string_view name, std::int64_t value, std::int64_t least) {
  if (value < least) fail(ErrorKind::value, "{}: {} must be at least {}, not {}", operation, name, least, value);
}

void require_tolerance(std::string_view operation, std::string_view name, double value) {
  if (!(value >= 0)) fail(ErrorKind::value, "{}: {} must be at least 0, not {}", operation, name, value);
}

std::optional<std::int64_t> first_true(const Tensor& mask) {
  if (mask.size() == 0 || !any(mask).item<bool>()) return std::nullopt;
  return argmax(mask).item<std::int64_t>();
}

Tensor nonzero_diagonal(std::string_view operation, const Matrix& a) {
  Tensor entries = diagonal(a);
  if (const auto row = first_true(entries == 0)) {
    fail(ErrorKind::linalg, "{}: it divides by the diagonal, which is zero in row {}", operation, *row);
  }
  return entries;
}

Tensor positive_diagonal(std::string_view operation, const Matrix& a) {
  Tensor entries = real(diagonal(a));
  if (const auto row = first_true(entries <= 0)) {
    fail(ErrorKind::linalg, "{}: the matrix is not positive definite: its diagonal is {} in row {}", operation,
         entries(*row).item<double>(), *row);
  }
  return entries;
}

}  // namespace numcore::sparse
