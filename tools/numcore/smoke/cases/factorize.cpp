// Factorisations and solutions, each multiplied back into its input, at orders on both sides of every block.

#include <algorithm>
#include <cmath>

#include "numcore/linalg.hpp"
#include "numcore/matmul.hpp"
#include "numcore/operators.hpp"
#include "numcore/reduce.hpp"
#include "numcore/shape.hpp"
#include "smoke/catalogue.hpp"
#include "text.hpp"

namespace numcore::tool::smoke {
namespace {

using Inputs = std::span<const Tensor>;

struct Matrices {
  DType dtype;
  std::int64_t batch;
  std::int64_t rows;
  std::int64_t columns;
  View view = View::dense;

  [[nodiscard]] std::int64_t steps() const { return std::min(rows, columns); }
  [[nodiscard]] Input input(Values values = uniform(-1, 1)) const {
    return {dtype, {batch, rows, columns}, view, std::move(values)};
  }
  /// Rounding errors add up about as a random walk does.
  [[nodiscard]] double epsilons() const { return 16 + 8 * std::sqrt(static_cast<double>(std::max(rows, columns))); }
};

/// Small elements, but for a 1 in each row, `shift` places to the right of the diagonal.
Values dominant(std::int64_t order, std::int64_t shift) {
  return {text("dominant at ", shift), [=](DType dtype, std::int64_t position, Dice& dice) -> Number {
            if ((position / order + shift) % order == position % order) return 1;
            return uniform(-0.5, 0.5).draw(dtype, position, dice) / static_cast<Real>(order);
          }};
}

Tensor adjoint(const Tensor& x) { return conj(swapaxes(x, -2, -1)); }

/// The elements of `rebuilt`, and then of `q^H q` for each `q`.
Tensor with_grams(const Tensor& rebuilt, const Tensors& unitary) {
  Tensors parts{reshape(rebuilt, {-1})};
  for (const Tensor& q : unitary) parts.push_back(reshape(matmul(adjoint(q), q), {-1}));
  return concat(parts);
}

/// What `with_grams` must give. Errors count against 1, which is about the largest element.
Expected with_identities(const Array& rebuilt, std::int64_t count = 0, std::int64_t order = 0) {
  std::vector<Number> values = rebuilt.values;
  for (std::int64_t i = 0; i < count * order * order; ++i) values.emplace_back(i / order % order == i % order ? 1 : 0);
  return {{{std::ssize(values)}, values}, std::vector<Real>(values.size(), 1)};
}

/// The Hermitian matrices whose lower triangles `a` has.
Array mirrored(const Array& a) {
  const std::int64_t order = a.shape[2];
  return tabulate(a.shape, [&](std::int64_t at) -> Number {
    const std::int64_t i = at / order % order;
    const std::int64_t j = at % order;
    return i > j ? a.values[at] : i == j ? a.values[at].real() : std::conj(a.values[at + (j - i) * (order - 1)]);
  });
}

Expected sums_of_squares(const Array& a) {
  const std::int64_t size = a.shape[1] * a.shape[2];
  return {tabulate({a.shape[0]}, [&](std::int64_t member) {
    Real total = 0;
    for (std::int64_t i = 0; i < size; ++i) total += std::norm(a.values[member * size + i]);
    return total;
  })};
}

Case lu_case(const Matrices& m) {
  return {.expression = "linalg.lu(a)",
          .inputs = {m.input()},
          .result = m.dtype,
          .reference = [](Arrays x) { return with_identities(x[0]); },
          .epsilons = m.epsilons() + static_cast<double>(m.steps()),
          .call =
              [](Inputs x) {
                const auto [p, l, u] = linalg::lu(x[0]);
                return with_grams(matmul(p, matmul(l, u)), {});
              }};
}

Case solve_case(const Matrices& m, std::int64_t sides) {
  return {.expression = "linalg.solve(a, b)",
          .inputs = {m.input(dominant(m.rows, 1)), Matrices{m.dtype, m.batch, m.rows, sides}.input()},
          .result = m.dtype,
          .reference = [](Arrays x) { return with_identities(x[1]); },
          .epsilons = m.epsilons(),
          .call = [](Inputs x) { return with_grams(matmul(x[0], linalg::solve(x[0], x[1])), {}); }};
}

Case triangular_case(const Matrices& m, bool lower) {
  return {.expression = text("linalg.solve_triangular(a, b, lower=", lower ? "True" : "False", ")"),
          .inputs = {m.input(dominant(m.rows, 0)), Matrices{m.dtype, m.batch, m.rows, 5}.input()},
          .result = m.dtype,
          .reference = [](Arrays x) { return with_identities(x[1]); },
          .epsilons = m.epsilons(),
          .call =
              [=](Inputs x) {
                const Tensor solution = linalg::solve_triangular(x[0], x[1], {.lower = lower});
                return with_grams(matmul(lower ? tril(x[0]) : triu(x[0]), solution), {});
              }};
}

Case cholesky_case(const Matrices& m) {
  return {.expression = "linalg.cholesky(a)",
          .inputs = {m.input(dominant(m.rows, 0))},
          .result = m.dtype,
          .reference = [](Arrays x) { return with_identities(mirrored(x[0])); },
          .epsilons = m.epsilons(),
          .call =
              [](Inputs x) {
                const Tensor l = linalg::cholesky(x[0]);
                return with_grams(matmul(l, adjoint(tril(l))), {});
              }};
}

Case qr_case(const Matrices& m) {
  return {.expression = "linalg.qr(a)",
          .inputs = {m.input()},
          .result = m.dtype,
          .reference = [=](Arrays x) { return with_identities(x[0], m.batch, m.steps()); },
          .epsilons = m.epsilons(),
          .call =
              [](Inputs x) {
                const auto [q, r] = linalg::qr(x[0]);
                return with_grams(matmul(q, triu(r)), {q});
              }};
}

Case eigh_case(const Matrices& m) {
  return {.expression = "linalg.eigh(a)",
          .inputs = {m.input()},
          .result = m.dtype,
          .reference = [=](Arrays x) { return with_identities(mirrored(x[0]), m.batch, m.rows); },
          .epsilons = 2 * m.epsilons(),
          .call =
              [](Inputs x) {
                const auto [w, v] = linalg::eigh(x[0]);
                return with_grams(matmul(v * expand_dims(w, 1), adjoint(v)), {v});
              }};
}

Case svd_case(const Matrices& m) {
  return {.expression = "linalg.svd(a, full_matrices=False)",
          .inputs = {m.input()},
          .result = m.dtype,
          .reference = [=](Arrays x) { return with_identities(x[0], 2 * m.batch, m.steps()); },
          .epsilons = 2 * m.epsilons(),
          .call =
              [](Inputs x) {
                const auto [u, s, vh] = linalg::svd(x[0], {.full_matrices = false});
                return with_grams(matmul(u * expand_dims(s, 1), vh), {u, adjoint(vh)});
              }};
}

Case schur_case(const Matrices& m) {
  return {.expression = "linalg.schur(a)",
          .inputs = {m.input()},
          .result = m.dtype,
          .reference = [=](Arrays x) { return with_identities(x[0], m.batch, m.rows); },
          .epsilons = 2 * m.epsilons(),
          .call =
              [](Inputs x) {
                const auto [t, z] = linalg::schur(x[0]);
                return with_grams(matmul(matmul(z, triu(t, -1)), adjoint(z)), {z});
              }};
}

/// The squares of the values add up to those of the elements.
Case values_case(const Matrices& m, bool is_hermitian) {
  return {.expression = is_hermitian ? "linalg.eigvalsh(a)" : "linalg.svdvals(a)",
          .inputs = {m.input()},
          .result = part_of(m.dtype),
          .reference = [=](Arrays x) { return sums_of_squares(is_hermitian ? mirrored(x[0]) : x[0]); },
          .epsilons = m.epsilons(),
          .call =
              [=](Inputs x) {
                return sum(square(is_hermitian ? linalg::eigvalsh(x[0]) : linalg::svdvals(x[0])), {.axis = 1});
              }};
}

Case refusal(const char* expression, const Matrices& m) {
  return {.expression = expression,
          .inputs = {m.input(among("zeros", {0}))},
          .result = m.dtype,
          .reference = {},
          .call =
              [name = std::string_view(expression)](Inputs x) {
                return (name.starts_with("linalg.inv") ? linalg::inv(x[0]) : linalg::cholesky(x[0]))
                    .to(Device(DeviceKind::cpu));
              },
          .error = ErrorKind::linalg};
}

void add_any_shape(Cases& cases, const Matrices& m, bool also_specialized = false) {
  for (const Case& test : {lu_case(m), qr_case(m), svd_case(m)}) cases.add(test, also_specialized);
}

void add_square(Cases& cases, const Matrices& m) {
  add_any_shape(cases, m);
  for (const Case& test : {solve_case(m, 3), cholesky_case(m), eigh_case(m)}) cases.add(test);
}

}  // namespace

void add_factorize_cases(Cases& cases) {
  for (const DType dtype : {f32, f64, c64, c128}) {
    const Matrices one{dtype, 1, 41, 41};
    for (const Case& test : {lu_case(one), cholesky_case(one), eigh_case(one), values_case(one, true), schur_case(one),
                             refusal("linalg.inv(a)", one), refusal("linalg.cholesky(a)", one)}) {
      cases.add(test);
    }
    for (const std::int64_t columns : {35, 41, 50}) cases.add(qr_case({dtype, 1, 41, columns}));
  }
  cases.repeat_for_vendors();

  for (const DType dtype : {f32, f64, c64, c128}) {
    for (const std::int64_t order : {1, 3, 16, 17, 33, 67})
      add_square(cases, {dtype, order < 20 ? 19 : 2, order, order});
    for (const std::int64_t extent : {9, 45}) {
      add_any_shape(cases, {dtype, 2, extent, extent / 3});
      add_any_shape(cases, {dtype, 2, extent / 2, extent});
      for (const bool choice : {false, true}) {
        cases.add(values_case({dtype, 3, extent, extent}, choice));
        cases.add(triangular_case({dtype, 2, 3 * extent, 3 * extent}, choice));
      }
      cases.add(refusal("linalg.inv(a)", {dtype, 2, extent, extent}));
      cases.add(refusal("linalg.cholesky(a)", {dtype, 2, extent, extent}));
    }
  }
  for (const std::int64_t order : {24, 25, 32, 64, 130}) add_square(cases, {order < 32 ? f64 : f32, 1, order, order});
  cases.add(solve_case({f64, 1, 270, 270}, 70));
  cases.add(cholesky_case({f32, 1, 270, 270}));
  add_any_shape(cases, {f32, 1, 1100, 34});
  for (const View view : awkward_views) {
    for (const std::int64_t order : {6, 36}) add_any_shape(cases, {f32, 2, order, order, view});
  }
  add_any_shape(cases, {f32, 70, 8, 8}, /*also_specialized=*/true);
  cases.add(solve_case({f32, 9, 16, 16}, 16), /*also_specialized=*/true);
  cases.add(cholesky_case({f32, 1, 128, 128}), /*also_specialized=*/true);
}

}  // namespace numcore::tool::smoke
