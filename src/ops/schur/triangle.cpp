#include "ops/schur/triangle.hpp"

#include "ops/schur/forms.hpp"

namespace numcore::schur {

TriangularForm::TriangularForm(const Matrix<Complex>& a)
    : noise(4 * static_cast<double>(a.rows()) * epsilon * a.largest_part()) {
  const Index order = a.rows();
  const auto real_part = [&](Index i, Index j) { return a(i, j).real(); };
  Pencil<Complex> form = a.all_of([&](Index i, Index j) { return a(i, j).imag() == 0; })
                             ? split_blocks(Forms<double>::schur(Matrix<double>::tabulate(order, order, real_part)))
                             : Forms<Complex>::schur(a);
  t = std::move(form.a);
  z = std::move(form.q);
  if (a.all_of([&](Index i, Index j) { return a(i, j) == std::conj(a(j, i)); })) {
    t = Triangle::tabulate(order, order, [&](Index i, Index j) { return i == j ? t(i, i).real() : 0; });
  }
  // The sign of a zero must not choose the side of a branch cut.
  for (Index i = 0; i < order; ++i) t(i, i).imag(t(i, i).imag() + 0.0);
}

void TriangularForm::sort_by(std::vector<Index>& groups) {
  for (Index next = 1; next < t.rows(); ++next) {
    for (Index i = next - 1; i >= 0 && groups[i] > groups[i + 1]; --i) {
      const Complex upper = t(i, i);
      const Complex lower = t(i + 1, i + 1);
      const auto rotation = Rotation<Complex>::down(t(i, i + 1), lower - upper);
      rotation.turn_rows(t, i, i, t.rows());
      rotation.turn_columns(t, i, 0, i + 2);
      rotation.record_in(z, i);
      t(i, i) = lower;
      t(i + 1, i) = 0;
      t(i + 1, i + 1) = upper;
      std::swap(groups[i], groups[i + 1]);
    }
  }
}

Matrix<Complex> TriangularForm::restore(const Triangle& f) const {
  const Index order = z.rows();
  Matrix<Complex> left(order, order);
  Matrix<Complex> result(order, order);
  for (Index j = 0; j < order; ++j) {
    for (Index k = 0; k <= j; ++k) {
      if (f(k, j) != 0.0) add_multiple(left.column(j), f(k, j), z.column(k));
    }
  }
  for (Index j = 0; j < order; ++j) {
    for (Index k = 0; k < order; ++k) {
      if (z(j, k) != 0.0) add_multiple(result.column(j), std::conj(z(j, k)), left.column(k));
    }
  }
  return result;
}

Triangle product(const Triangle& a, const Triangle& b) {
  Triangle result(a.rows(), a.rows());
  for (Index j = 0; j < a.rows(); ++j) {
    for (Index k = 0; k <= j; ++k) add_multiple(result.column(j), b(k, j), a.column(k).first(k + 1));
  }
  return result;
}

Matrix<Complex> quotient(const Triangle& a, Matrix<Complex> b) {
  for (Index j = 0; j < b.columns(); ++j) {
    for (Index k = a.rows() - 1; k >= 0; --k) {
      if (b(k, j) == 0.0) continue;
      b(k, j) /= a(k, k);
      add_multiple(b.column(j), -b(k, j), a.column(k).first(k));
    }
  }
  return b;
}

Triangle affine(const Triangle& a, Complex factor, Complex diagonal) {
  return Triangle::tabulate(a.rows(), a.rows(),
                            [&](Index i, Index j) { return times(factor, a(i, j)) + (i == j ? diagonal : 0); });
}

double norm_of(const Triangle& a) {
  double largest = 0;
  for (Index j = 0; j < a.columns(); ++j) {
    double sum = 0;
    for (const Complex& element : a.column(j).first(j + 1)) sum += std::abs(element);
    if (std::isnan(sum)) return sum;
    largest = std::max(largest, sum);
  }
  return largest;
}

bool is_diagonal(const Triangle& a) {
  return a.all_of([&](Index i, Index j) { return i >= j || a(i, j) == 0.0; });
}

Complex commuting_element(const Triangle& t, const Triangle& f, Index i, Index j) {
  Complex sum = times(t(i, j), f(i, i) - f(j, j));
  for (Index k = i + 1; k < j; ++k) sum += times(f(i, k), t(k, j)) - times(t(i, k), f(k, j));
  return sum / (t(i, i) - t(j, j));
}

}  // namespace numcore::schur
