// What the sparse operations check of their arguments. `operation` is the name that an error message starts with.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "numcore/sparse/matrix.hpp"
#include "ops/dtypes.hpp"

namespace numcore::sparse {

void require_square(std::string_view operation, const Shape& shape);
void require_at_least(std::string_view operation, std::string_view name, std::int64_t value, std::int64_t least);
/// That it is at least 0, and so not NaN.
void require_tolerance(std::string_view operation, std::string_view name, double value);

// These wait for the device.

/// The position of the first element of a bool vector that is true, if there is one.
[[nodiscard]] std::optional<std::int64_t> first_true(const Tensor& mask);

/// The diagonal, or its real part. Where it is not as the name says, a `linalg` error gives the row.
[[nodiscard]] Tensor nonzero_diagonal(std::string_view operation, const Matrix& a);
[[nodiscard]] Tensor positive_diagonal(std::string_view operation, const Matrix& a);

/// That a square matrix is Hermitian, but for the rounding in `dtype` of whatever assembled it. An entry is measured
/// against the largest in its row and its column.
void require_hermitian(std::string_view operation, const Matrix& a, DType dtype);
void require_hermitian(std::string_view operation, const Tensor& a, DType dtype);

}  // namespace numcore::sparse
