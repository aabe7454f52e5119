// A sparse matrix as a map in long double, with arithmetic by the definitions: what the sparse tests compare with.
#pragma once

#include <algorithm>
#include <complex>
#include <cstdint>
#include <map>
#include <random>
#include <utility>
#include <vector>

#include "support/support.hpp"

namespace numcore::test::plain {

using Index = std::int64_t;
using Number = std::complex<long double>;
using Numbers = std::vector<Number>;

struct Matrix {
  Index height = 0;
  Index width = 0;
  std::map<std::pair<Index, Index>, Number> entries = {};

  bool operator==(const Matrix&) const = default;
};

/// Those of `f32`, `f64`, `c64` and `c128` that the current device has.
inline std::vector<DType> dtypes() {
  std::vector<DType> found = supported_dtypes();
  std::erase_if(found, [](DType dtype) { return dtype != f32 && dtype != f64 && !is_complex(dtype); });
  return found;
}

inline double epsilon_of(DType dtype) { return dtype == f32 || dtype == c64 ? 0x1p-23 : 0x1p-52; }

/// Draws small integers that are not zero, whose sums and products are exact in every dtype.
class Dice {
 public:
  explicit Dice(DType dtype) : is_complex_(is_complex(dtype)) {}

  Index below(Index bound) { return static_cast<Index>(engine_() % bound); }

  Number number() { return {part(), is_complex_ ? part() : 0}; }

  Numbers numbers(Index count) {
    Numbers drawn(count);
    std::ranges::generate(drawn, [this] { return number(); });
    return drawn;
  }

  /// With at most `count` entries.
  Matrix matrix(Index height, Index width, Index count) {
    Matrix a{height, width};
    for (Index k = 0; k < count && height > 0 && width > 0; ++k) a.entries[{below(height), below(width)}] = number();
    return a;
  }

 private:
  long double part() { return static_cast<long double>((1 + below(4)) * (2 * below(2) - 1)); }

  bool is_complex_;
  std::mt19937_64 engine_{7};
};

/// The five-point Laplacian on a square grid, plus `shift` times the identity. A real `wind` makes it unsymmetric, and
/// an imaginary one leaves it Hermitian.
inline Matrix grid(Index side, Number shift = 0, Number wind = 0) {
  Matrix a{side * side, side * side};
  const auto link = [&](Index i, Index j) {
    a.entries[{i, j}] = wind - 1.0L;
    a.entries[{j, i}] = -wind - 1.0L;
  };
  for (Index i = 0; i < a.height; ++i) {
    a.entries[{i, i}] = shift + 4.0L;
    if ((i + 1) % side != 0) link(i, i + 1);
    if (i + side < a.height) link(i, i + side);
  }
  return a;
}

inline Matrix diagonal(const Numbers& values) {
  Matrix a{std::ssize(values), std::ssize(values)};
  for (Index i = 0; i < a.height; ++i) a.entries[{i, i}] = values[i];
  return a;
}

inline Matrix transposed(const Matrix& a, bool is_conjugated = false) {
  Matrix turned{a.width, a.height};
  for (const auto& [at, value] : a.entries) {
    turned.entries[{at.second, at.first}] = is_conjugated ? std::conj(value) : value;
  }
  return turned;
}

inline Matrix adjoint(const Matrix& a) { return transposed(a, true); }

/// `a @ x`, where `x` is row-major and has so many columns.
inline Numbers times(const Matrix& a, const Numbers& x, Index columns = 1) {
  Numbers y(a.height * columns);
  for (const auto& [at, value] : a.entries) {
    for (Index j = 0; j < columns; ++j) y[at.first * columns + j] += value * x[at.second * columns + j];
  }
  return y;
}

inline Matrix times(const Matrix& a, const Matrix& b) {
  Matrix product{a.height, b.width};
  for (const auto& [at, value] : a.entries) {
    for (auto k = b.entries.lower_bound({at.second, 0}); k != b.entries.end() && k->first.first == at.second; ++k) {
      product.entries[{at.first, k->first.second}] += value * k->second;
    }
  }
  return product;
}

inline double length(const Numbers& x) {
  long double squares = 0;
  for (const Number& element : x) squares += std::norm(element);
  return static_cast<double>(std::sqrt(squares));
}

inline Numbers minus(Numbers x, const Numbers& y) {
  REQUIRE(x.size() == y.size());
  for (std::size_t i = 0; i < x.size(); ++i) x[i] -= y[i];
  return x;
}

/// `norm(got - want) / norm(want)`
inline double error(const Numbers& got, const Numbers& want) { return length(minus(got, want)) / length(want); }

// To numcore and back.

inline Numbers numbers_of(const Tensor& x) {
  const auto values = x.to("cpu").to_vector<std::complex<double>>();
  return {values.begin(), values.end()};
}

inline Tensor tensor_of(const Numbers& x, DType dtype, const Shape& shape = {-1}) {
  const std::vector<std::complex<double>> values(x.begin(), x.end());
  const Tensor host = tensor(values, {values.size()}, {.device = Device()});
  return reshape(astype(is_complex(dtype) ? host : real(host), dtype), shape).to(current_device());
}

inline sparse::Matrix sparse_of(const Matrix& a, DType dtype) {
  std::vector<Index> rows;
  std::vector<Index> columns;
  Numbers values;
  for (const auto& [at, value] : a.entries) {
    rows.push_back(at.first);
    columns.push_back(at.second);
    values.push_back(value);
  }
  const Shape list{values.size()};
  return sparse::from_coo(tensor(rows, list), tensor(columns, list), tensor_of(values, dtype, list),
                          {a.height, a.width});
}

inline Matrix matrix_of(const sparse::Matrix& a) {
  const auto rows = a.row_indices().to_vector<Index>();
  const auto columns = a.column_indices().to_vector<Index>();
  const Numbers values = numbers_of(a.values());
  Matrix copy{a.shape()[0], a.shape()[1]};
  for (std::size_t k = 0; k < values.size(); ++k) copy.entries[{rows[k], columns[k]}] = values[k];
  REQUIRE(copy.entries.size() == values.size());
  return copy;
}

/// One matrix in each of the four ways that it can be stored.
inline std::vector<sparse::Matrix> each_format(const Matrix& a, DType dtype) {
  const sparse::Matrix listed = sparse_of(a, dtype);
  return {listed, to_csr(listed), to_csc(listed), to_coo(to_csc(listed))};
}

}  // namespace numcore::test::plain
