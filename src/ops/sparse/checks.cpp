#include "ops/sparse/checks.hpp"

#include <limits>

#include "core/format.hpp"
#include "numcore/index.hpp"
#include "numcore/matmul.hpp"
#include "numcore/operators.hpp"
#include "numcore/reduce.hpp"
#include "numcore/shape.hpp"
#include "ops/sparse/matrix.hpp"

namespace numcore::sparse {
namespace {

/// Mirror images may differ by so many epsilons.
constexpr double most_skew = 256;

[[noreturn]] void refuse_skew(std::string_view operation, std::int64_t row, std::int64_t column) {
  fail(ErrorKind::linalg, "{0}: the matrix is not Hermitian at [{1}, {2}] and [{2}, {1}]; store both triangles",
       operation, row, column);
}

}  // namespace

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

void require_hermitian(std::string_view operation, const Matrix& a, DType dtype) {
  const Tensor roots = sqrt(norm(a, {.ord = std::numeric_limits<double>::infinity(), .axis = 1}));
  const Matrix skew = subtract(a, conj(transpose(a)));
  const Tensor sizes = take(roots, row_of_each(skew)) * take(roots, column_of_each(skew));
  if (const auto bad = first_true(abs(skew.values()) > most_skew * epsilon_of(dtype) * sizes)) {
    refuse_skew(operation, row_of_each(skew)(*bad).item<std::int64_t>(),
                column_of_each(skew)(*bad).item<std::int64_t>());
  }
}

void require_hermitian(std::string_view operation, const Tensor& a, DType dtype) {
  const Tensor roots = sqrt(max(abs(a), {.axis = 1}));
  const Tensor is_skew = abs(a - conj(transpose(a))) > most_skew * epsilon_of(dtype) * outer(roots, roots);
  if (const auto bad = first_true(reshape(is_skew, {a.size()}))) {
    refuse_skew(operation, *bad / roots.size(), *bad % roots.size());
  }
}

}  // namespace numcore::sparse
