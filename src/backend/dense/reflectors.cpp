// A block of reflectors is applied by products, in the UT form of Joffrain, Low, Quintana-Orti, van de Geijn and
// Van Zee (2006). With the taus moved into one copy of the vectors, Z, the triangle to solve with has a unit diagonal:
//
//     H(0) H(1) ... C = C - V W,   where (I + the strict upper triangle of Z V) W = Z C,   and Z = diag(tau) V^H.
//
// The adjoint has conj(tau) and the lower triangle. So a tau of zero needs no special case.

#include "backend/dense/reflectors.hpp"

#include <algorithm>

#include "backend/dense/dense.hpp"
#include "backend/dense/routines.hpp"
#include "backend/dense/triangular.hpp"
#include "core/arithmetic.hpp"

namespace numcore::dense {
namespace {

enum class Form : bool { plain, adjoint };

/// Applies blocks of reflectors, in working space that it allocates once.
class BlockReflector {
 public:
  /// For targets of up to this many columns.
  BlockReflector(Steps& steps, const Reflectors& reflectors, Index columns)
      : steps_(steps),
        reflectors_(reflectors),
        count_(reflectors.taus.shape()[1]),
        width_(std::min(count_, steps.blocking(reflectors.taus.dtype()).qr_panel)),
        vectors_(room(rows_of(reflectors.vectors), width_)),
        weighted_(room(rows_of(reflectors.vectors), width_)),
        overlaps_(room(width_, width_)),
        weights_(room(width_, columns)) {}

  [[nodiscard]] Index blocks() const { return ceil_div(count_, width_); }
  [[nodiscard]] Range block(Index number) const { return {number * width_, std::min(count_, (number + 1) * width_)}; }

  /// To all the rows of `target` that the block touches.
  void apply(Range block, Form form, const Tensor& target) {
    if (target.size() == 0) return;
    const Range rows{block.begin, rows_of(target)};
    const Tensor c = some_rows(target, rows);
    const Tensor v = shaped(vectors_, rows.size(), block.size());
    assign(steps_, v, part(reflectors_.vectors, rows, block));
    replace_upper(steps_, v);
    fill(steps_, diagonal_of(v), 1);
    const Tensor z = transposed(weighted(v, block, form));

    const Tensor overlaps = product(overlaps_, z, v);
    const Tensor weights =
        has_dense_rows(c) ? product(weights_, z, c) : transposed(product(weights_, transposed(c), transposed(z)));
    solve_triangle(steps_, overlaps, {.is_lower = form == Form::adjoint, .has_unit_diagonal = true}, weights);
    multiply(steps_, c, v, weights, Product::Effect::subtract);
  }

 private:
  [[nodiscard]] Tensor room(Index rows, Index columns) const {
    return steps_.allocate({batch_of(reflectors_.taus), rows, columns}, reflectors_.taus.dtype());
  }

  static Tensor shaped(const Tensor& room, Index rows, Index columns) {
    return strided_view(room, {batch_of(room), rows, columns}, {rows * columns, columns, 1});
  }

  /// The transpose of Z.
  [[nodiscard]] Tensor weighted(const Tensor& v, Range block, Form form) const {
    const Strides& strides = reflectors_.taus.strides();
    const Tensor taus = strided_view(reflectors_.taus, {batch_of(v), 1, block.size()}, {strides[0], 0, 1}, block.begin);
    Tensor z = shaped(weighted_, rows_of(v), columns_of(v));
    const bool conjugates_first = form == Form::plain && is_complex(v.dtype());
    if (conjugates_first) assign(steps_, z, v, true);
    combine(steps_, z, Function::multiply, conjugates_first ? z : v, taus);
    assign(steps_, z, z, form == Form::adjoint);
    return z;
  }

  /// These are long sums into few results, which a `Matmul` splits.
  [[nodiscard]] Tensor product(const Tensor& room, const Tensor& a, const Tensor& b) const {
    Tensor out = shaped(room, rows_of(a), columns_of(b));
    steps_.run(Matmul{out.dtype(), Precision::exact, a, b, out});
    return out;
  }

  Steps& steps_;
  const Reflectors& reflectors_;
  Index count_;
  Index width_;
  Tensor vectors_;
  Tensor weighted_;
  Tensor overlaps_;
  Tensor weights_;
};

Reflectors reflectors_in(Steps& steps, const Tensor& a) {
  return {a, steps.allocate({batch_of(a), std::min(rows_of(a), columns_of(a))}, a.dtype())};
}

void find_reflectors(Steps& steps, const Reflectors& reflectors) {
  const Tensor& a = reflectors.vectors;
  BlockReflector reflector(steps, reflectors, columns_of(a));
  for (Index number = 0; number < reflector.blocks(); ++number) {
    const Range block = reflector.block(number);
    steps.reflect_panel(a, block.begin, block.end, reflectors.taus);
    reflector.apply(block, Form::adjoint, some_columns(a, {block.end, columns_of(a)}));
  }
}

}  // namespace

void Reflectors::apply_to(Steps& steps, const Tensor& c) const {
  if (taus.size() == 0) return;
  BlockReflector reflector(steps, *this, columns_of(c));
  for (Index number = reflector.blocks(); number-- > 0;) reflector.apply(reflector.block(number), Form::plain, c);
}

void Reflectors::form(Steps& steps, const Tensor& q) const {
  set_to_identity(steps, q);
  BlockReflector reflector(steps, *this, columns_of(q));
  for (Index number = reflector.blocks(); number-- > 0;) {
    // The columns before a block are still those of the identity, and have nothing in its rows.
    const Range block = reflector.block(number);
    reflector.apply(block, Form::plain, some_columns(q, {block.begin, columns_of(q)}));
  }
}

Reflectors triangularize(Steps& steps, const Tensor& a) {
  Reflectors reflectors = reflectors_in(steps, a);
  find_reflectors(steps, reflectors);
  return reflectors;
}

bool factor_qr(Steps& steps, const Qr& qr, FunctionRef<bool(const Reflectors&)> find) {
  const auto& [a, q, r] = qr;
  const Tensor work = new_columns(steps, batch_of(a), rows_of(a), columns_of(a), a.dtype());
  assign(steps, work, a);
  const Scaling scaling(steps, work, Scaling::Of::columns);
  const Reflectors reflectors = reflectors_in(steps, work);
  if (!find(reflectors)) return false;
  reflectors.form(steps, q);
  assign(steps, r, some_rows(work, {0, rows_of(r)}));
  scaling.undo(r);
  replace_upper(steps, transposed(r));
  return true;
}

void run(Steps& steps, const Qr& primitive) {
  if (is_small(primitive.a)) return steps.run(Small{Small::Operation::qr, primitive.a, primitive.out, &primitive.q});
  if (try_vendor(steps, primitive)) return;
  factor_qr(steps, primitive, [&](const Reflectors& reflectors) {
    find_reflectors(steps, reflectors);
    return true;
  });
}

}  // namespace numcore::dense
