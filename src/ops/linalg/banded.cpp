// Elimination with partial pivoting within a band. Each step needs the one before, so it runs on the host.

#include "ops/linalg/host.hpp"

namespace numcore::linalg {
namespace {

/// A band with room for what exchanges of rows add above it.
template <class T>
class Band {
 public:
  Band(const Matrix<T>& diagonals, Index lower, Index upper)
      : order_(diagonals.columns()),
        lower_(std::min(lower, order_ - 1)),
        upper_(std::min(lower + upper, order_ - 1)),
        elements_(lower_ + upper_ + 1, order_) {
    for (Index j = 0; j < order_; ++j) {
      for (Index i = std::max<Index>(j - upper, 0); i < bottom_of(j); ++i) at(i, j) = diagonals(upper + i - j, j);
    }
  }

  /// Uses the band up.
  [[nodiscard]] Matrix<T> solve(Matrix<T> b) && {
    for (Index k = 0; k < order_; ++k) eliminate(k, b);
    for (Index side = 0; side < b.columns(); ++side) {
      for (Index k = order_ - 1; k >= 0; --k) {
        b(k, side) /= at(k, k);
        const Index top = std::max<Index>(k - upper_, 0);
        schur::add_multiple(b.column(side, top), -b(k, side), part(k, top, k));
      }
    }
    return b;
  }

 private:
  [[nodiscard]] Index bottom_of(Index j) const { return std::min(j + lower_ + 1, order_); }
  [[nodiscard]] T& at(Index i, Index j) { return elements_(upper_ + i - j, j); }
  [[nodiscard]] std::span<T> part(Index j, Index begin, Index end) {
    return elements_.column(j, upper_ + begin - j).first(end - begin);
  }

  void eliminate(Index k, Matrix<T>& b) {
    const std::span<T> column = part(k, k, bottom_of(k));
    const auto largest = std::ranges::max_element(column, {}, [](const T& x) { return schur::magnitude(x); });
    if (*largest == T{}) throw schur::Failure(format("is singular: pivot {} is zero", k));
    const Index offset = largest - column.begin();
    std::swap(column[0], *largest);
    for (T& element : column.subspan(1)) element /= column[0];
    const auto carry_over = [&](std::span<T> x) {
      std::swap(x[0], x[offset]);
      schur::add_multiple(x.subspan(1), -x[0], column.subspan(1));
    };
    for (Index j = k + 1; j < std::min(k + upper_ + 1, order_); ++j) carry_over(part(j, k, bottom_of(k)));
    for (Index side = 0; side < b.columns(); ++side) carry_over(b.column(side, k));
  }

  Index order_;
  Index lower_;
  Index upper_;
  Matrix<T> elements_;
};

}  // namespace

Tensor solve_banded(Int lower, Int upper, const Tensor& ab, const Tensor& b) {
  constexpr std::string_view operation = "linalg.solve_banded";
  const Index below = lower;
  const Index above = upper;
  if (below < 0 || above < 0) {
    fail(ErrorKind::value, "{}: the numbers of diagonals cannot be negative: {} and {}", operation, below, above);
  }
  require_matrices(operation, ab);
  if (rows_of(ab) - 1 - below != above) {
    fail(ErrorKind::shape, "{}: ab needs a row for each of {} + 1 + {} diagonals, and its shape is {}", operation,
         below, above, ab.shape());
  }
  const DType dtype = working_type(operation, ab, b);
  const Tensor sides = sides_of(operation, b, ab, columns_of(ab), dtype);
  const HostJob job{operation, {in_dtype(operation, ab, dtype), sides}, {{{rows_of(sides), columns_of(sides)}, dtype}}};
  const Tensors results = on_host_by_type(job, [&]<class T>(const Member& member, T) {
    member.set(0, Band<T>(member.input<T>(0), below, above).solve(member.input<T>(1)));
  });
  return shaped_as_sides(results.front(), b);
}

}  // namespace numcore::linalg
