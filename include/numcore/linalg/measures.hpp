// Numbers that describe a matrix or a vector.
#pragma once

#include <cstdint>
#include <optional>
#include <variant>

#include "numcore/linalg/solve.hpp"

namespace numcore::linalg {

/// The determinant. It overflows or underflows only if the answer does.
[[nodiscard]] NUMCORE_API Tensor det(const Tensor& a);

struct SlogdetResult {
  Tensor sign;       ///< Of magnitude 1, or 0 for a singular matrix.
  Tensor logabsdet;  ///< Real.
};

/// The determinant as `sign * exp(logabsdet)`.
[[nodiscard]] NUMCORE_API SlogdetResult slogdet(const Tensor& a);

/// The sum of each matrix's diagonal, in the dtype that `sum` gives.
[[nodiscard]] NUMCORE_API Tensor trace(const Tensor& a);

/// How many singular values do not count as zero. It waits for the device, since a matrix that is not finite has no
/// rank and is a `linalg` error.
[[nodiscard]] NUMCORE_API Tensor matrix_rank(const Tensor& a, const CutoffOptions& options = {});

enum class MatrixNorm : std::uint8_t {
  frobenius,  ///< The root of the sum of squares.
  nuclear,    ///< The sum of the singular values.
};

/// For vectors any number `p`, which gives `sum(|x|^p)^(1/p)`; 0 counts the elements that are not zero. For matrices
/// a `MatrixNorm`, or 1, 2 or infinity: the greatest column sum, singular value or row sum, or negated the least.
using NormOrder = std::variant<AnyReal, MatrixNorm>;

struct NormOptions {
  ByName by_name = {};
  std::optional<NormOrder> ord = {};  ///< By default the root of the sum of squares, over any number of axes.
  Axes axis = all_axes;               ///< One for vectors. For matrices two: along the columns, and along the rows.
  bool keepdims = false;
};

/// It overflows or underflows only if the answer does. At zero its gradient is zero.
[[nodiscard]] NUMCORE_API Tensor norm(const Tensor& x, const NormOptions& options = {});

struct CondOptions {
  ByName by_name = {};
  NormOrder p = 2;  ///< All but 2 and -2 need square matrices.
};

/// `norm(a) * norm(inv(a))`, which is infinite for a singular matrix.
[[nodiscard]] NUMCORE_API Tensor cond(const Tensor& a, const CondOptions& options = {});

}  // namespace numcore::linalg
