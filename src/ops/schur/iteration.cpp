// Francis's implicitly shifted QR iteration (1961). QZ (Moler and Stewart, 1973) is the same iteration on `a b^-1`, in
// which the rotation from the right is the one that keeps `b` triangular, so one chase serves both.

#include <array>

#include "ops/schur/pencil.hpp"

namespace numcore::schur {
namespace {

/// The 2 by 2 block of `a` at `i` on the diagonal, times the inverse of that of `b`.
template <class T>
struct Quotient {
  Quotient(const Pencil<T>& pencil, Index i)
      : a(pencil.a(i, i)), b(pencil.a(i, i + 1)), c(pencil.a(i + 1, i)), d(pencil.a(i + 1, i + 1)) {
    const Matrix<T>& divisor = pencil.b;
    if (divisor.empty()) return;
    a /= divisor(i, i);
    c /= divisor(i, i);
    b = (b - a * divisor(i, i + 1)) / divisor(i + 1, i + 1);
    d = (d - c * divisor(i, i + 1)) / divisor(i + 1, i + 1);
  }

  [[nodiscard]] Roots roots() const { return Roots::of(a, b, c, d); }

  T a, b, c, d;
};

template <class T>
class Iteration {
 public:
  explicit Iteration(Pencil<T>& pencil)
      : pencil_(pencil),
        a_(pencil.a),
        b_(pencil.b),
        noise_of_a_(epsilon * a_.largest_part()),
        noise_of_b_(epsilon * std::sqrt(static_cast<double>(pencil.order())) * b_.largest_part()),
        last_(pencil.order() - 1) {}

  void run() {
    const Index most_sweeps = 30 * std::max<Index>(pencil_.order(), 10);
    while (last_ >= 0) {
      find_window();
      if (split_off_infinite_value()) continue;
      if (first_ == last_ || settles_as_pair()) {
        last_ = first_ - 1;
        sweeps_ = 0;
      } else if (++sweeps_ > most_sweeps) {
        throw Failure("has eigenvalues that do not converge");
      } else {
        sweep(shift());
      }
    }
  }

 private:
  /// After this many sweeps with no progress a shift is made up, and after twice as many less accuracy will do.
  static constexpr Index patience = 10;

  /// Whether the element left of the diagonal in row `k` may be dropped.
  [[nodiscard]] bool is_negligible(Index k) const {
    const double below = magnitude(a_(k, k - 1));
    if (below <= tiny || (sweeps_ > 2 * patience && below <= noise_of_a_)) return true;
    double beside = magnitude(a_(k - 1, k - 1)) + magnitude(a_(k, k));
    if (beside == 0) beside = (k > 1 ? magnitude(a_(k - 1, k - 2)) : 0) + (k < last_ ? magnitude(a_(k + 1, k)) : 0);
    if (below > epsilon * beside) return false;
    // Ahues and Tisseur's test (1997), which keeps the digits of small eigenvalues.
    const double change = below * (magnitude(a_(k - 1, k)) / beside);
    const double allowed = magnitude(a_(k, k)) * (magnitude(a_(k - 1, k - 1) - a_(k, k)) / beside);
    return !b_.empty() || change <= std::max(tiny, epsilon * allowed);
  }

  void find_window() {
    first_ = last_;
    while (first_ > 0 && !is_negligible(first_)) --first_;
    if (first_ > 0) a_(first_, first_ - 1) = 0;
  }

  [[nodiscard]] Index top() const { return pencil_.q.empty() ? first_ : 0; }
  [[nodiscard]] Index end() const { return pencil_.q.empty() ? last_ + 1 : pencil_.order(); }

  // A bulge reaches at most three places below the diagonal.
  void turn_rows(Index i, const Rotation<T>& rotation) {
    rotation.turn_rows(a_, i, std::max(i - 2, first_), end());
    if (!b_.empty()) rotation.turn_rows(b_, i, i, end());
    rotation.record_in(pencil_.q, i);
  }

  void turn_columns(Index j, const Rotation<T>& rotation) {
    rotation.turn_columns(a_, j, top(), std::min(j + 3, last_) + 1);
    if (b_.empty()) return;
    rotation.turn_columns(b_, j, top(), j + 2);
    rotation.record_in(pencil_.z, j);
  }

  void turn(Index i, const Rotation<T>& rotation) {
    turn_rows(i, rotation);
    if (b_.empty()) return turn_columns(i, rotation);
    turn_columns(i, Rotation<T>::across(b_(i + 1, i), b_(i + 1, i + 1)));
    b_(i + 1, i) = 0;
  }

  /// Chases a zero on the diagonal of `b` to the top of the window, where it is an eigenvalue on its own.
  /// Returns whether that has changed the window.
  bool split_off_infinite_value() {
    if (b_.empty()) return false;
    Index j = first_;
    while (j <= last_ && magnitude(b_(j, j)) > noise_of_b_) ++j;
    if (j > last_) return false;
    b_(j, j) = 0;
    if (first_ == last_) return false;
    const auto clear = [&](Index row, Index column) {
      turn_rows(row - 1, Rotation<T>::down(a_(row - 1, column), a_(row, column)));
      a_(row, column) = 0;
    };
    for (; j > first_; --j) {
      turn_columns(j - 1, Rotation<T>::across(b_(j - 1, j - 1), b_(j - 1, j)));
      b_(j - 1, j - 1) = 0;
      if (j < last_) clear(j + 1, j - 1);
    }
    clear(first_ + 1, first_);
    return true;
  }

  bool settles_as_pair() {
    if constexpr (is_real<T>) {
      const auto is_pair = [&] { return Quotient(pencil_, first_).roots().far.imag() != 0; };
      if (last_ != first_ + 1 || !is_pair()) return false;
      double& upper = a_(first_, first_);
      double& lower = a_(last_, last_);
      if (!b_.empty() || upper == lower) return true;
      const double angle = std::atan((lower - upper) / (a_(first_, last_) + a_(last_, first_))) / 2;
      turn(first_, {std::cos(angle), std::sin(angle)});
      upper = lower = (upper + lower) / 2;
      return is_pair();
    }
    return false;
  }

  [[nodiscard]] Complex shift() const {
    const Quotient corner(pencil_, last_ - 1);
    if (sweeps_ % patience != 0 || last_ == first_ + 1) return corner.roots().near;
    const Quotient head(pencil_, first_);
    const bool uses_head = sweeps_ % (2 * patience) != 0;
    return (uses_head ? head.a : corner.d) + magnitude(uses_head ? head.c : corner.c) * Complex(0.75, 0.66);
  }

  /// In real numbers, a complex shift goes together with its conjugate.
  void sweep(Complex shift) {
    const Quotient head(pencil_, first_);
    std::array<T, 3> bulge{};
    if constexpr (!is_real<T>) {
      bulge = {head.a - shift, head.c, 0};
    } else if (shift.imag() == 0) {
      bulge = {head.a - shift.real(), head.c, 0};
    } else {
      const double gap = head.a - shift.real();
      const double size = std::abs(gap) + std::abs(shift.imag()) + std::abs(head.c);
      const double c = head.c / size;
      const double third = a_(first_ + 2, first_ + 1) / (b_.empty() ? 1 : b_(first_ + 1, first_ + 1));
      bulge = {c * head.b + gap * (gap / size) + shift.imag() * (shift.imag() / size),
               c * (gap + (head.d - shift.real())), c * third};
    }
    for (Index k = first_; k < last_; ++k) {
      const Index height = std::min<Index>(3, last_ + 1 - k);
      if (k > first_) std::copy_n(&a_(k, k - 1), height, bulge.begin());
      for (Index i = height - 1; i > 0; --i) {
        if (bulge[i] == T{}) continue;
        const auto rotation = Rotation<T>::down(bulge[i - 1], bulge[i]);
        rotation.apply(bulge[i - 1], bulge[i]);
        turn(k + i - 1, rotation);
        if (k > first_) a_(k + i, k - 1) = 0;
      }
    }
  }

  Pencil<T>& pencil_;
  Matrix<T>& a_;
  Matrix<T>& b_;
  double noise_of_a_;
  double noise_of_b_;
  Index first_ = 0;  ///< The window: the lowest part that is neither settled nor split.
  Index last_;
  Index sweeps_ = 0;  ///< Since an eigenvalue last settled.
};

template <class T>
bool starts_block(const Matrix<T>& a, Index i) {
  return i + 1 < a.rows() && a(i + 1, i) != T{};
}

}  // namespace

template <class T>
void reduce_to_schur(Pencil<T>& pencil) {
  if (!pencil.a.is_upper_triangular()) Iteration<T>(pencil).run();
}

template <class T>
std::vector<Complex> eigenvalues_of(const Pencil<T>& pencil) {
  using Limits = std::numeric_limits<double>;
  std::vector<Complex> values;
  while (std::ssize(values) < pencil.order()) {
    const Index i = std::ssize(values);
    if (starts_block(pencil.a, i)) {
      const Roots roots = Quotient(pencil, i).roots();
      values.insert(values.end(), {roots.far, roots.near});
    } else if (pencil.b.empty()) {
      values.emplace_back(pencil.a(i, i));
    } else if (pencil.b(i, i) != T{}) {
      values.emplace_back(pencil.a(i, i) / pencil.b(i, i));
    } else {
      values.emplace_back(pencil.a(i, i) != T{} ? Limits::infinity() : Limits::quiet_NaN());
    }
  }
  return values;
}

template <class T>
Pencil<Complex> split_blocks(const Pencil<T>& pencil) {
  Pencil<Complex> result{.a = as_complex(pencil.a), .q = as_complex(pencil.q)};
  Matrix<Complex>& t = result.a;
  for (Index i = 0; i < pencil.order(); ++i) {
    if (!starts_block(t, i)) continue;
    const Roots roots = Quotient(pencil, i).roots();
    const auto rotation = Rotation<Complex>::down(roots.gap, t(i + 1, i));
    rotation.turn_rows(t, i, i, pencil.order());
    rotation.turn_columns(t, i, 0, i + 2);
    rotation.record_in(result.q, i);
    t(i, i) = roots.far;
    t(i + 1, i) = 0;
    t(i + 1, i + 1) = roots.near;
  }
  return result;
}

template void reduce_to_schur(Pencil<double>&);
template void reduce_to_schur(Pencil<Complex>&);
template std::vector<Complex> eigenvalues_of(const Pencil<double>&);
template std::vector<Complex> eigenvalues_of(const Pencil<Complex>&);
template Pencil<Complex> split_blocks(const Pencil<double>&);
template Pencil<Complex> split_blocks(const Pencil<Complex>&);

}  // namespace numcore::schur
