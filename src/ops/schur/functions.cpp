// The logarithm, powers and the sign, as in Higham, Functions of Matrices (2008), and Higham and Lin (2011).

#include "ops/schur/functions.hpp"

#include <array>

#include "ops/schur/triangle.hpp"

namespace numcore::schur {
namespace {

[[noreturn]] void fail_as_singular() { throw Failure("is singular, and so has no such function"); }

bool is_negative(Complex x) { return x.imag() == 0 && x.real() < 0; }

Complex expm1(Complex x) {
  const double sine = std::sin(x.imag() / 2);
  return {std::expm1(x.real()) * std::cos(x.imag()) - 2 * sine * sine, std::exp(x.real()) * std::sin(x.imag())};
}

Complex raised(Complex x, double exponent) {
  return std::polar(std::pow(std::abs(x), exponent), std::arg(x) * exponent);
}

template <class Function>
void set_diagonal(Triangle& f, const Triangle& t, const Function& function) {
  for (Index i = 0; i < t.rows(); ++i) f(i, i) = function(t(i, i));
}

/// Bjorck and Hammarling's recurrence (1983), for a triangle that is not singular.
Triangle square_root(Triangle t) {
  for (Index j = 0; j < t.rows(); ++j) {
    t(j, j) = std::sqrt(t(j, j));
    for (Index i = j - 1; i >= 0; --i) {
      if (t(i, j) == 0.0) continue;
      t(i, j) /= t(i, i) + t(j, j);
      add_multiple(t.column(j), -t(i, j), t.column(i).first(i));
    }
  }
  return t;
}

/// `t` as `(I + x)^(2^roots)`, with `x` so small that Pade approximants of degree 8 are exact to rounding.
struct NearIdentity {
  static constexpr int degree = 8;

  explicit NearIdentity(const Triangle& t) : x(affine(t, 1, -1)) {
    // Each root about halves `x`, and an overflow ends the loop too.
    constexpr int most_roots = 2200;
    for (Triangle root = t; norm_of(x) > 0.3 && roots < most_roots; ++roots) {
      root = square_root(std::move(root));
      x = affine(root, 1, -1);
    }
    set_diagonal(x, t, [&](Complex value) { return expm1(scaled(std::log(value), -roots)); });
  }

  Triangle x;
  int roots = 0;
};

/// The approximant of `log(1 + x)` is Gauss's rule for the integral of `x / (1 + s x)` from 0 to 1.
Triangle logarithm_of(const Triangle& t) {
  struct Node {
    double place;  ///< In [-1, 1], on both sides.
    double weight;
  };
  static constexpr std::array<Node, NearIdentity::degree / 2> nodes{{{0.18343464249564980, 0.36268378337836198},
                                                                     {0.52553240991632899, 0.31370664587788729},
                                                                     {0.79666647741362674, 0.22238103445337447},
                                                                     {0.96028985649753623, 0.10122853629037626}}};
  Triangle sum(t.rows(), t.rows());
  if (!is_diagonal(t)) {
    const NearIdentity near(t);
    for (const auto& [place, weight] : nodes) {
      for (const double side : {-place, place}) {
        const Triangle term = quotient(affine(near.x, (1 + side) / 2, 1), near.x);
        for (Index j = 0; j < t.rows(); ++j) add_multiple<Complex>(sum.column(j), weight / 2, term.column(j));
      }
    }
    sum.scale(near.roots);
  }
  set_diagonal(sum, t, [](Complex value) { return std::log(value); });
  return sum;
}

/// The approximant of `(1 + x)^p` is a continued fraction, evaluated from the bottom up.
Triangle power_of(const Triangle& t, double p) {
  if (p == 0.5) return square_root(t);
  Triangle result(t.rows(), t.rows());
  int roots = 0;
  if (!is_diagonal(t)) {
    const NearIdentity near(t);
    roots = near.roots;
    for (int level = 2 * NearIdentity::degree; level > 0; --level) {
      const int j = level / 2;
      const double coefficient = level == 1 ? p : level % 2 == 0 ? (j - p) / (4 * j - 2) : (j + p) / (4 * j + 2);
      result = quotient(affine(result, 1, 1), affine(near.x, coefficient, 0));
    }
  }
  for (;; --roots) {
    set_diagonal(result, t, [&](Complex value) { return raised(value, scaled(p, -roots)); });
    if (roots == 0) return result;
    result = product(result, result);
  }
}

}  // namespace

void fail_as_not_real() { throw Failure("has no real result; cast it to a complex dtype"); }

Matrix<Complex> logarithm(const Matrix<Complex>& a, Field field) {
  const TriangularForm form(a);
  for (Index i = 0; i < a.rows(); ++i) {
    if (form.is_noise(i, std::abs(form.t(i, i)))) fail_as_singular();
    if (field.is_real && is_negative(form.t(i, i))) fail_as_not_real();
  }
  return form.restore(logarithm_of(form.t));
}

Matrix<Complex> power(const Matrix<Complex>& a, double exponent, Field field) {
  TriangularForm form(a);
  const Index order = a.rows();
  const double noise = static_cast<double>(order) * field.epsilon * a.largest_part();
  std::vector<Index> is_zero(order);
  for (Index i = 0; i < order; ++i) {
    Complex& value = form.t(i, i);
    if (form.is_noise(i, std::abs(value))) value = 0;
    if (field.is_real && is_negative(value)) {
      // Rounding its elements gives a semidefinite matrix such eigenvalues.
      if (value.real() < -noise || form.is_exact(i)) fail_as_not_real();
      value = 0;
    }
    is_zero[i] = value == 0.0 ? 1 : 0;
  }

  // With the zero eigenvalues last, the triangle must be [u, v; 0, 0], whose power is [u^p, u^-1 u^p v; 0, 0].
  form.sort_by(is_zero);
  const Triangle& t = form.t;
  const Index rank = std::ranges::count(is_zero, 0);
  if (rank < order && (exponent < 0 || t.block(rank, order - rank).largest_part() > std::max(noise, 4 * form.noise)))
    fail_as_singular();
  const Triangle u = t.block(0, rank);
  const Triangle head = power_of(u, exponent);
  Matrix<Complex> tail(rank, order - rank);
  for (Index j = rank; j < order; ++j) {
    for (Index k = 0; k < rank; ++k) add_multiple(tail.column(j - rank), t(k, j), head.column(k));
  }
  tail = quotient(u, std::move(tail));
  return form.restore(Triangle::tabulate(order, order, [&](Index i, Index j) {
    return i >= rank ? 0 : j < rank ? head(i, j) : tail(i, j - rank);
  }));
}

Matrix<Complex> sign(const Matrix<Complex>& a) {
  const TriangularForm form(a);
  Triangle s(a.rows(), a.rows());
  for (Index j = 0; j < a.rows(); ++j) {
    if (form.is_noise(j, std::abs(form.t(j, j).real())))
      throw Failure("has an eigenvalue on the imaginary axis, and so no sign");
    s(j, j) = std::copysign(1.0, form.t(j, j).real());
    for (Index i = j - 1; i >= 0; --i) {
      if (s(i, i) != s(j, j)) {
        s(i, j) = commuting_element(form.t, s, i, j);
        continue;
      }
      // Eigenvalues on one side may be equal, but there the square being the identity decides.
      for (Index k = i + 1; k < j; ++k) s(i, j) -= times(s(i, k), s(k, j));
      s(i, j) /= 2 * s(j, j).real();
    }
  }
  return form.restore(s);
}

}  // namespace numcore::schur
