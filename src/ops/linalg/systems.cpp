#include "ops/linalg/systems.hpp"

#include <algorithm>

#include "numcore/index.hpp"
#include "numcore/sort.hpp"
#include "ops/gather.hpp"

namespace numcore::linalg {
namespace {

const char* reported_as(const char* operation, Singular singular) {
  return singular == Singular::fails ? operation : nullptr;
}

bool is_small(const Tensor& a, Index sides) {
  return std::max(rows_of(a), sides) <= SmallSolve::largest_order(a.dtype());
}

/// Lines matrices up with their right-hand sides, in one batch axis. A lone matrix takes them all as more columns.
class Lineup {
 public:
  enum class Folding : bool { never, for_lone_matrix };

  Lineup(std::string_view operation, const Tensor& a, const Tensor& b, Folding folding = Folding::for_lone_matrix)
      : batch_(broadcast_shapes(operation, batch_of(a), batch_of(b))),
        b_(flattened(broadcast_to(b, joined(batch_, {rows_of(b), columns_of(b)})))),
        folds_(folding == Folding::for_lone_matrix && a.size() == rows_of(a) * rows_of(a) && b_.shape()[0] > 1 &&
               b_.size() < Index{1} << 30) {}

  /// Anything that there is one of for each matrix.
  [[nodiscard]] Tensor of_matrices(const Tensor& x, int inner_rank = 2) const {
    const Shape inner = std::span(x.shape().end() - inner_rank, x.shape().end());
    return flattened(folds_ ? x : broadcast_to(x, joined(batch_, inner)), inner_rank);
  }

  [[nodiscard]] Tensor sides() const {
    return folds_ ? reshape(swapaxes(b_, 0, 1), {1, rows_of(b_), b_.shape()[0] * columns_of(b_)}) : b_;
  }

  [[nodiscard]] Tensor solutions(const Tensor& x) const {
    const Tensor unfolded =
        folds_ ? contiguous(swapaxes(reshape(x, {rows_of(b_), b_.shape()[0], columns_of(b_)}), 0, 1)) : x;
    return reshape(unfolded, joined(batch_, {rows_of(b_), columns_of(b_)}));
  }

 private:
  Shape batch_;
  Tensor b_;
  bool folds_;
};

Tensor solve_small(const char* operation, const Tensor& a, const Tensor& b, Singular singular) {
  const Lineup lineup(operation, a, b, Lineup::Folding::never);
  const Tensor sides = lineup.sides();
  const Tensor x = new_tensor(operation, sides.shape(), a.dtype(), a.device());
  apply(SmallSolve{reported_as(operation, singular), lineup.of_matrices(a), &sides, x});
  return lineup.solutions(x);
}

Tensor solve_factored(const char* operation, const LuFactorization& f, const Tensor& b, Form form, Singular singular) {
  const Lineup lineup(operation, f.factors, b);
  const Tensor order = lineup.of_matrices(f.order, 1);
  const char* report = reported_as(operation, singular);
  if (form == Form::plain) {
    const Tensor factors = lineup.of_matrices(f.factors);
    const Tensor x = contiguous(take_along_axis_as(operation, lineup.sides(), as_column(order), 1));
    apply(TriangularSolve{nullptr, factors, {.is_lower = true, .has_unit_diagonal = true}, x});
    apply(TriangularSolve{report, factors, {.is_lower = false, .has_unit_diagonal = false}, x});
    return lineup.solutions(x);
  }
  const Tensor factors = lineup.of_matrices(adjoint(f.factors));
  const Tensor x = converted(operation, lineup.sides(), b.dtype());
  apply(TriangularSolve{report, factors, {.is_lower = true, .has_unit_diagonal = false}, x});
  apply(TriangularSolve{nullptr, factors, {.is_lower = false, .has_unit_diagonal = true}, x});
  return lineup.solutions(take_along_axis(x, as_column(argsort(order)), 1));
}

}  // namespace

Elimination eliminate(std::string_view operation, const Tensor& a) {
  const LevelScope hidden(nullptr);
  const Index rows = rows_of(a);
  const Tensor factors = transposed(new_result(operation, a, {columns_of(a), rows}, a.dtype()));
  const Tensor pivots = new_result(operation, a, {std::min(rows, columns_of(a))}, i64);
  const Tensor order = new_result(operation, a, {rows}, i64);
  if (a.size() == 0) order.assign(arange(rows, {.device = a.device()}));
  apply(Lu{flattened(a), flattened(pivots, 1), flattened(order, 1), flattened(factors)});
  return {{factors, order}, pivots};
}

System System::general(const char* operation, const Tensor& a, Index sides, Singular singular) {
  if (!is_small(a, sides)) return factored(operation, a, eliminate(operation, a).factorization, singular);
  return {operation, a, [=](const Tensor& b, Form form) {
            return solve_small(operation, form == Form::plain ? a : adjoint(a), b, singular);
          }};
}

System System::factored(const char* operation, const Tensor& a, const LuFactorization& f, Singular singular) {
  const auto solver = [=](const Tensor& b, Form form) { return solve_factored(operation, f, b, form, singular); };
  if (a.defined()) return {operation, a, solver};
  return {operation, f.factors, solver, [](const Tensor&) -> Tensor { fail_without_rule(); }};
}

System System::triangular(const char* operation, const Tensor& a, Triangle triangle, Singular singular) {
  const auto solver = [=](const Tensor& b, Form form) {
    const Lineup lineup(operation, a, b);
    const bool is_plain = form == Form::plain;
    const Tensor x = converted(operation, lineup.sides(), b.dtype());
    apply(TriangularSolve{reported_as(operation, singular),
                          lineup.of_matrices(is_plain ? a : adjoint(a)),
                          {triangle.is_lower == is_plain, triangle.has_unit_diagonal},
                          x});
    return lineup.solutions(x);
  };
  const auto projection = [triangle](const Tensor& gradient) {
    const int gap = triangle.has_unit_diagonal ? 1 : 0;
    return triangle.is_lower ? tril(gradient, -gap) : triu(gradient, gap);
  };
  return {operation, a, solver, projection};
}

Tensor System::solve(const Tensor& b, Form form) const {
  const auto derive = [&](const Tensors& results) -> Pullback {
    return [system = *this, form, x = Saved(results[0])](std::span<const Tensor> g, Gradients& gradients) {
      const Tensor of_b = system.solve(g[0], form == Form::plain ? Form::adjoint : Form::plain);
      gradients.set(1, of_b);
      if (!gradients.wants(0)) return;
      const Tensor product = form == Form::plain ? matmul(of_b, adjoint(*x)) : matmul(*x, adjoint(of_b));
      gradients.set(0, system.projection_(-product));
    };
  };
  return with_gradient(
             operation_, std::array{*matrix_, b}, [&] { return Tensors{solver_(b, form)}; }, derive)
      .front();
}

Tensor inverse(const char* operation, const Tensor& a, Singular singular) {
  const auto compute = [&] {
    const Index order = rows_of(a);
    if (!is_small(a, order)) return System::general(operation, a, order, singular).solve(identity(order, a));
    Tensor out = new_tensor(operation, a.shape(), a.dtype(), a.device());
    apply(SmallSolve{reported_as(operation, singular), flattened(a), nullptr, flattened(out)});
    return out;
  };
  return with_rule(operation, a, compute, [](const Tensor& g, const Tensor& result) {
    const Tensor turned = adjoint(result);
    return -matmul(matmul(turned, g), turned);
  });
}

}  // namespace numcore::linalg
