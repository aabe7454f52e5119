// Matrices of complex long doubles with plain loops, by which the tests of linear algebra judge results.
#pragma once

#include <array>
#include <complex>
#include <functional>
#include <vector>

#include "support/support.hpp"

namespace numcore::test {

class Plain {
 public:
  using Number = std::complex<long double>;
  using Index = std::int64_t;

  Plain(Index rows, Index columns, const std::function<Number(Index, Index)>& element);
  /// A vector becomes a column.
  Plain(const Tensor& x);

  [[nodiscard]] static Plain identity(Index order);
  [[nodiscard]] static Plain diagonal(const Plain& column);

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index columns() const { return columns_; }
  [[nodiscard]] Number operator()(Index i, Index j = 0) const { return elements_[i * columns_ + j]; }

  [[nodiscard]] Plain adjoint() const;
  [[nodiscard]] Plain times(Number factor) const;
  [[nodiscard]] Plain corner(Index rows, Index columns) const;
  /// Frobenius's.
  [[nodiscard]] long double norm() const;
  /// Whether all is zero under the first `below` subdiagonals.
  [[nodiscard]] bool is_upper(Index below = 0) const;
  /// On the current device. A real dtype takes the real parts.
  [[nodiscard]] Tensor as(DType dtype) const;

 private:
  Index rows_;
  Index columns_;
  std::vector<Number> elements_;
};

[[nodiscard]] Plain operator*(const Plain& a, const Plain& b);
[[nodiscard]] Plain operator+(const Plain& a, const Plain& b);
[[nodiscard]] Plain operator-(const Plain& a, const Plain& b);

enum class Kind : std::uint8_t {
  random,
  graded,     ///< Singular values that fall evenly to the square root of epsilon.
  low_rank,   ///< A third of the full rank.
  clustered,  ///< Singular values of 1 and 2 alone.
  tiny,       ///< Near the ends of the range.
  huge,
  zero,
};

inline constexpr std::array all_kinds{Kind::random, Kind::graded, Kind::low_rank, Kind::clustered,
                                      Kind::tiny,   Kind::huge,   Kind::zero};

/// The same in every run. It is real if the dtype is, and not yet rounded.
[[nodiscard]] Plain make_matrix(DType dtype, std::int64_t rows, std::int64_t columns, Kind kind = Kind::random);
/// Hermitian and positive semidefinite, with those singular values.
[[nodiscard]] Plain make_definite(DType dtype, std::int64_t order, Kind kind);

/// Those of f32, f64, c64 and c128 that the current device has.
[[nodiscard]] std::vector<DType> linalg_dtypes();
[[nodiscard]] double precision_of(DType dtype);

/// As in LAPACK's tests: the relative error over epsilon and the order. Below `ratio_limit` is right.
[[nodiscard]] double error_ratio(const Plain& got, const Plain& want, DType dtype);
/// Likewise for the columns of `q` being orthonormal.
[[nodiscard]] double unitary_ratio(const Plain& q, DType dtype);
inline constexpr double ratio_limit = 8;

}  // namespace numcore::test
