#include "support/plain_matrix.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace numcore::test {
namespace {

using Index = Plain::Index;
using Number = Plain::Number;

Plain noise(DType dtype, Index rows, Index columns, std::uint64_t seed) {
  std::mt19937_64 engine(seed + 1000 * rows + columns);
  const auto draw = [&] { return static_cast<long double>(engine()) * 0x1p-63L - 1; };
  return {rows, columns, [&](Index, Index) { return Number{draw(), is_complex(dtype) ? draw() : 0}; }};
}

/// `a` times three random reflectors from the left.
Plain reflected(Plain a, DType dtype, std::uint64_t seed) {
  for (std::uint64_t turn = 0; turn < 3 && a.rows() > 0; ++turn) {
    const Plain v = noise(dtype, a.rows(), 1, seed + turn);
    a = a - v.times(2 / (v.norm() * v.norm())) * (v.adjoint() * a);
  }
  return a;
}

Plain with_values(DType dtype, Index rows, Index columns, Kind kind, std::uint64_t left, std::uint64_t right) {
  const Index count = std::min(rows, columns);
  const long double range = precision_of(dtype) > 1e-10 ? 1e30L : 1e290L;
  const auto value = [&](Index i) -> long double {
    const long double share = static_cast<long double>(i) / count;
    switch (kind) {
      case Kind::graded: return std::pow(static_cast<long double>(precision_of(dtype)), share / 2);
      case Kind::low_rank: return 3 * i < count ? 2 - share : 0;
      case Kind::clustered: return 1 + i % 2;
      case Kind::tiny: return (2 - share) / range * 100;
      case Kind::huge: return (2 - share) * range;
      case Kind::zero: return 0;
      default: return 2 - share;
    }
  };
  const Plain values(columns, rows, [&](Index i, Index j) { return i == j ? value(i) : 0; });
  return reflected(reflected(values, dtype, right).adjoint(), dtype, left);
}

}  // namespace

Plain::Plain(Index rows, Index columns, const std::function<Number(Index, Index)>& element)
    : rows_(rows), columns_(columns) {
  for (Index at = 0; at < rows * columns; ++at) elements_.push_back(element(at / columns, at % columns));
}

Plain::Plain(const Tensor& x) : rows_(x.shape()[0]), columns_(x.rank() > 1 ? x.shape()[1] : 1) {
  REQUIRE(x.rank() <= 2);
  const auto values = x.to("cpu").to_vector<std::complex<double>>();
  elements_.assign(values.begin(), values.end());
}

Plain Plain::identity(Index order) {
  return {order, order, [](Index i, Index j) { return i == j ? 1 : 0; }};
}

Plain Plain::diagonal(const Plain& column) {
  return {column.rows(), column.rows(), [&](Index i, Index j) { return i == j ? column(i) : 0; }};
}

Plain Plain::adjoint() const {
  return {columns_, rows_, [&](Index i, Index j) { return std::conj((*this)(j, i)); }};
}

Plain Plain::times(Number factor) const {
  return {rows_, columns_, [&](Index i, Index j) { return factor * (*this)(i, j); }};
}

Plain Plain::corner(Index rows, Index columns) const { return {rows, columns, std::cref(*this)}; }

long double Plain::norm() const {
  long double sum = 0;
  for (const Number& x : elements_) sum += x.real() * x.real() + x.imag() * x.imag();
  return std::sqrt(sum);
}

bool Plain::is_upper(Index below) const {
  return Plain(rows_, columns_, [&](Index i, Index j) { return i > j + below ? (*this)(i, j) : 0; }).norm() == 0;
}

Tensor Plain::as(DType dtype) const {
  const std::vector<std::complex<double>> values(elements_.begin(), elements_.end());
  const Tensor x = tensor(values, {rows_, columns_}, {.device = "cpu"});
  return astype(is_complex(dtype) ? x : real(x), dtype).to(current_device());
}

Plain operator*(const Plain& a, const Plain& b) {
  REQUIRE(a.columns() == b.rows());
  return {a.rows(), b.columns(), [&](Index i, Index j) {
            Number sum = 0;
            for (Index k = 0; k < a.columns(); ++k) sum += a(i, k) * b(k, j);
            return sum;
          }};
}

Plain operator+(const Plain& a, const Plain& b) {
  REQUIRE((a.rows() == b.rows() && a.columns() == b.columns()));
  return {a.rows(), a.columns(), [&](Index i, Index j) { return a(i, j) + b(i, j); }};
}

Plain operator-(const Plain& a, const Plain& b) { return a + b.times(-1); }

Plain make_matrix(DType dtype, Index rows, Index columns, Kind kind) {
  return kind == Kind::random ? noise(dtype, rows, columns, 0) : with_values(dtype, rows, columns, kind, 10, 20);
}

Plain make_definite(DType dtype, Index order, Kind kind) {
  const Plain a = with_values(dtype, order, order, kind, 10, 10);
  return (a + a.adjoint()).times(0.5);
}

std::vector<DType> linalg_dtypes() {
  std::vector<DType> dtypes = supported_dtypes();
  std::erase_if(dtypes, [](DType dtype) { return dtype != f32 && dtype != f64 && !is_complex(dtype); });
  return dtypes;
}

double precision_of(DType dtype) { return dtype == f32 || dtype == c64 ? 0x1p-23 : 0x1p-52; }

double error_ratio(const Plain& got, const Plain& want, DType dtype) {
  const long double error = (got - want).norm();
  const long double order = std::max({want.rows(), want.columns(), Index{2}});
  return error == 0 ? 0 : static_cast<double>(error / want.norm() / order / precision_of(dtype));
}

double unitary_ratio(const Plain& q, DType dtype) {
  const Plain gram = q.adjoint() * q;
  const double ratio = error_ratio(gram, Plain::identity(q.columns()), dtype);
  return ratio * static_cast<double>(q.columns()) / static_cast<double>(std::max<Index>(q.rows(), 1));
}

}  // namespace numcore::test
