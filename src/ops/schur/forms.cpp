// What surrounds the iteration: scaling and balancing before it (Parlett and Reinsch, 1969), and vectors after it.

#include "ops/schur/forms.hpp"

#include "backend/cpu/lapack.hpp"

namespace numcore::schur {
namespace {

/// The rows and columns that are left once `isolate` has moved the others to the corners.
struct Core {
  Index begin;
  Index end;
};

/// Permutes rows and columns alike, so that the eigenvalues which need no arithmetic stand on the diagonal.
template <class T>
Core isolate(Pencil<T>& pencil) {
  Matrix<T>& a = pencil.a;
  Core core{0, pencil.order()};
  const auto exchange = [&](Index i, Index j) {
    if (i == j) return;
    std::ranges::swap_ranges(a.column(i), a.column(j));
    for (Index k = 0; k < pencil.order(); ++k) std::swap(a(i, k), a(j, k));
    if (!pencil.q.empty()) std::ranges::swap_ranges(pencil.q.column(i), pencil.q.column(j));
  };
  const auto is_bare = [&](Index i, bool as_row) {
    for (Index k = core.begin; k < core.end; ++k) {
      if (k != i && (as_row ? a(i, k) : a(k, i)) != T{}) return false;
    }
    return true;
  };
  for (Index i = core.end - 1; i >= core.begin; --i) {
    if (!is_bare(i, /*as_row=*/true)) continue;
    exchange(i, --core.end);
    i = core.end;
  }
  for (Index j = core.begin; j < core.end; ++j) {
    if (!is_bare(j, /*as_row=*/false)) continue;
    exchange(j, core.begin);
    j = core.begin++;
  }
  return core;
}

/// Replaces `a` with `d^-1 a d` and `q` with `q d`, for powers of two that even out the norms of rows and columns.
/// The norms include the diagonal, which stops balancing where it would harm the vectors (James, Langou and Lowery,
/// 2014).
template <class T>
void balance(Pencil<T>& pencil, Core core) {
  constexpr int most_rounds = 100;
  constexpr int limit = 300;
  Matrix<T>& a = pencil.a;
  std::vector<int> exponents(pencil.order());
  std::vector<T> row(core.end - core.begin);
  bool has_changed = true;
  for (int round = 0; has_changed && round < most_rounds; ++round) {
    has_changed = false;
    for (Index i = core.begin; i < core.end; ++i) {
      for (Index k = core.begin; k < core.end; ++k) row[k - core.begin] = a(i, k);
      const double across = length_of<T>(row);
      const double down = length_of<T>(a.column(i, core.begin).first(row.size()));
      if (across == 0 || down == 0) continue;
      const auto wanted = static_cast<int>(std::lround((std::log2(across) - std::log2(down)) / 2));
      const int step = std::clamp(exponents[i] + wanted, -limit, limit) - exponents[i];
      if (scaled(down, step) + scaled(across, -step) >= 0.95 * (down + across)) continue;
      for (Index k = 0; k < pencil.order(); ++k) {
        if (k != i) a(k, i) = scaled(a(k, i), step);
        if (k != i) a(i, k) = scaled(a(i, k), -step);
        if (!pencil.q.empty()) pencil.q(k, i) = scaled(pencil.q(k, i), step);
      }
      exponents[i] += step;
      has_changed = true;
    }
  }
}

/// The right vector of the eigenvalue at `k` on the diagonal of a triangle, as far as it is not zero.
std::vector<Complex> vector_of_triangle(const Matrix<Complex>& t, Index k) {
  const double least_gap = std::max(epsilon * magnitude(t(k, k)), tiny);
  std::vector<Complex> x(k + 1);
  x[k] = 1;
  for (Index j = k; j >= 0; --j) {
    if (j < k) {
      Complex gap = t(k, k) - t(j, j);
      if (magnitude(gap) < least_gap) gap = least_gap;
      if (magnitude(x[j]) > 0x1p64 * magnitude(gap)) {
        const Complex quotient = phase_of(x[j]) / phase_of(gap);
        const double factor = std::abs(gap) / std::abs(x[j]);
        for (Complex& element : x) element *= factor;
        x[j] = quotient;
      } else {
        x[j] /= gap;
      }
    }
    add_multiple<Complex>(x, x[j], t.column(j).first(j));
  }
  return x;
}

/// To length 1, with the largest element real and positive.
void normalize(std::span<Complex> v) {
  Complex& largest = *std::ranges::max_element(v, {}, [](const Complex& x) { return std::abs(x); });
  const Complex phase = std::conj(phase_of(largest));
  const double length = length_of<Complex>(v);
  for (Complex& element : v) element = times(element / length, phase);
  largest.imag(0);
}

template <class T>
Matrix<Complex> vectors_of(const Pencil<T>& pencil) {
  const Pencil<Complex> form = split_blocks(pencil);
  Matrix<Complex> vectors(pencil.order(), pencil.order());
  for (Index k = 0; k < pencil.order(); ++k) {
    const std::span<Complex> v = vectors.column(k);
    if (is_real<T> && form.a(k, k).imag() < 0) {
      std::ranges::transform(vectors.column(k - 1), v.begin(), [](const Complex& x) { return std::conj(x); });
      continue;
    }
    const std::vector<Complex> x = vector_of_triangle(form.a, k);
    for (Index j = 0; j <= k; ++j) add_multiple(v, x[j], form.q.column(j));
    if (is_real<T> && form.a(k, k).imag() == 0) {
      for (Complex& element : v) element.imag(0);
    }
    normalize(v);
  }
  return vectors;
}

/// For a `q` that is still a scaled permutation.
template <class T>
bool triangularize_by_lapack(Pencil<T>& pencil) {
  if (!pencil.b.empty() || !cpu::wants_lapack(pencil.order())) return false;
  Matrix<T> t = pencil.a;
  Matrix<T> z(pencil.q.rows(), pencil.q.rows());
  if (!cpu::run_lapack(cpu::SchurJob<T>{&t(0, 0), z.empty() ? nullptr : &z(0, 0), t.rows(), t.pitch()})) return false;
  pencil.a = std::move(t);
  for (Index i = 0; i < z.rows(); ++i) {
    Index source = 0;
    while (pencil.q(i, source) == T{}) ++source;
    const T factor = pencil.q(i, source);
    for (Index j = 0; j < z.rows(); ++j) pencil.q(i, j) = factor * z(source, j);
  }
  return true;
}

template <class T>
void triangularize(Pencil<T>& pencil) {
  if (triangularize_by_lapack(pencil)) return;
  reduce_to_hessenberg(pencil);
  reduce_to_schur(pencil);
}

template <class T>
Matrix<Complex> values_of(const Pencil<T>& pencil, int exponent) {
  const std::vector<Complex> values = eigenvalues_of(pencil);
  return Matrix<Complex>::tabulate(pencil.order(), 1, [&](Index i, Index) { return scaled(values[i], exponent); });
}

template <class T>
Matrix<T> identity_like(const Matrix<T>& a) {
  return Matrix<T>::identity(a.rows());
}

}  // namespace

template <class T>
Pencil<T> Forms<T>::hessenberg(Matrix<T> a) {
  const int exponent = bring_into_range(a);
  Pencil<T> pencil{.a = std::move(a)};
  pencil.q = identity_like(pencil.a);
  reduce_to_hessenberg(pencil);
  pencil.a.scale(exponent);
  return pencil;
}

template <class T>
Pencil<T> Forms<T>::schur(Matrix<T> a) {
  const int exponent = bring_into_range(a);
  Pencil<T> pencil{.a = std::move(a)};
  pencil.q = identity_like(pencil.a);
  isolate(pencil);
  triangularize(pencil);
  pencil.a.scale(exponent);
  return pencil;
}

template <class T>
Pencil<T> Forms<T>::qz(Matrix<T> a, Matrix<T> b) {
  const int exponent_of_a = bring_into_range(a);
  const int exponent_of_b = bring_into_range(b);
  Pencil<T> pencil{std::move(a), std::move(b)};
  pencil.q = pencil.z = identity_like(pencil.a);
  triangularize(pencil);
  pencil.a.scale(exponent_of_a);
  pencil.b.scale(exponent_of_b);
  return pencil;
}

template <class T>
Matrix<Complex> Forms<T>::eigenvalues(Matrix<T> a, Matrix<Complex>* vectors) {
  const int exponent = bring_into_range(a);
  Pencil<T> pencil{.a = std::move(a)};
  if (vectors != nullptr) pencil.q = identity_like(pencil.a);
  balance(pencil, isolate(pencil));
  triangularize(pencil);
  if (vectors != nullptr) *vectors = vectors_of(pencil);
  return values_of(pencil, exponent);
}

template <class T>
Matrix<Complex> Forms<T>::generalized_eigenvalues(Matrix<T> a, Matrix<T> b) {
  const int exponent = bring_into_range(a) - bring_into_range(b);
  Pencil<T> pencil{std::move(a), std::move(b)};
  triangularize(pencil);
  return values_of(pencil, exponent);
}

template struct Forms<double>;
template struct Forms<Complex>;

}  // namespace numcore::schur
