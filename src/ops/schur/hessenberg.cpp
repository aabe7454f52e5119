// The direct part of a reduction: reflectors for one matrix, and for a pair rotations too (Moler and Stewart, 1973).

#include <optional>

#include "ops/schur/pencil.hpp"

namespace numcore::schur {
namespace {

/// `I - tau v v^H`, which is its own inverse. It acts on the last rows or columns of a matrix.
template <class T>
class Reflector {
 public:
  /// Replaces `x` with its image, which is zero after its first element. Gives nothing if `x` already is.
  [[nodiscard]] static std::optional<Reflector> folding(std::span<T> x) {
    if (std::ranges::all_of(x.subspan(1), [](const T& element) { return element == T{}; })) return std::nullopt;
    std::vector<T> v(x.begin(), x.end());
    const double unit = length_of<T>(v) < tiny ? tiny : 1;
    for (T& element : v) element /= unit;
    const double length = length_of<T>(v);
    const double head = std::abs(v[0]);
    const T phase = phase_of(v[0]);
    for (T& element : v) element /= head + length;
    v[0] = phase;
    std::ranges::fill(x, T{});
    x[0] = -phase * (length * unit);
    return Reflector(std::move(v), 1 + head / length);
  }

  void reflect_rows(Matrix<T>& a, Index first_column) const {
    for (Index j = first_column; j < a.columns(); ++j) {
      const std::span<T> x = a.column(j).last(v_.size());
      T product{};
      for (std::size_t i = 0; i < v_.size(); ++i) product += times(conjugate(v_[i]), x[i]);
      add_multiple(x, -tau_ * product, v_);
    }
  }

  void reflect_columns(Matrix<T>& a) const {
    if (a.empty()) return;
    const Index first = a.columns() - std::ssize(v_);
    std::vector<T> product(a.rows());
    for (Index j = first; j < a.columns(); ++j) add_multiple<T>(product, v_[j - first], a.column(j));
    for (Index j = first; j < a.columns(); ++j) add_multiple(a.column(j), -tau_ * conjugate(v_[j - first]), product);
  }

 private:
  Reflector(std::vector<T> v, double tau) : v_(std::move(v)), tau_(tau) {}

  std::vector<T> v_;
  double tau_;
};

template <class T>
void reduce_pair(Pencil<T>& pencil) {
  auto& [a, b, q, z] = pencil;
  const Index order = pencil.order();
  for (Index j = 0; j + 1 < order; ++j) {
    const auto reflector = Reflector<T>::folding(b.column(j, j));
    if (!reflector) continue;
    reflector->reflect_rows(b, j + 1);
    reflector->reflect_rows(a, 0);
    reflector->reflect_columns(q);
  }
  for (Index j = 0; j + 2 < order; ++j) {
    for (Index i = order - 2; i > j; --i) {
      if (a(i + 1, j) == T{}) continue;
      const auto left = Rotation<T>::down(a(i, j), a(i + 1, j));
      left.turn_rows(a, i, j, order);
      left.turn_rows(b, i, i, order);
      left.record_in(q, i);
      const auto right = Rotation<T>::across(b(i + 1, i), b(i + 1, i + 1));
      right.turn_columns(a, i, 0, order);
      right.turn_columns(b, i, 0, i + 2);
      right.record_in(z, i);
      a(i + 1, j) = b(i + 1, i) = 0;
    }
  }
}

}  // namespace

template <class T>
void reduce_to_hessenberg(Pencil<T>& pencil) {
  if (!pencil.b.empty()) return reduce_pair(pencil);
  for (Index j = 0; j + 2 < pencil.order(); ++j) {
    const auto reflector = Reflector<T>::folding(pencil.a.column(j, j + 1));
    if (!reflector) continue;
    reflector->reflect_rows(pencil.a, j + 1);
    reflector->reflect_columns(pencil.a);
    reflector->reflect_columns(pencil.q);
  }
}

template void reduce_to_hessenberg(Pencil<double>&);
template void reduce_to_hessenberg(Pencil<Complex>&);

}  // namespace numcore::schur
