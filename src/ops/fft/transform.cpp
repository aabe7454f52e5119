// A real transform of even length is a complex one of half the length, of the numbers in pairs, and a fold.

#include "ops/fft/transform.hpp"

#include <algorithm>
#include <vector>

#include "numcore/elementwise.hpp"
#include "numcore/shape.hpp"
#include "ops/apply.hpp"
#include "ops/dtypes.hpp"
#include "ops/fft/passes.hpp"
#include "ops/fft/tables.hpp"
#include "ops/gradients/rule.hpp"
#include "ops/program.hpp"

namespace numcore::fft {
namespace {

Shape with_extent(Shape shape, int axis, std::int64_t extent) {
  shape[axis] = extent;
  return shape;
}

/// `x` cut, or padded with zeros, to this extent.
Tensor resized(const Tensor& x, int axis, std::int64_t extent) {
  if (extent <= x.shape()[axis]) return narrow(x, axis, 0, extent);
  std::vector<PadWidth> widths(static_cast<std::size_t>(x.rank()), {0, 0});
  widths[axis].after = extent - x.shape()[axis];
  return pad(x, widths);
}

/// A vector that broadcasts along `axis` of a tensor of this rank.
Tensor along(const Tensor& vector, int axis, int rank) {
  return reshape(vector, with_extent(Dims::filled(rank, 1), axis, vector.size()));
}

/// The fold of `Fourier::folds` in a pass of its own, for a transform that takes several.
void fold_into(const Transform& transform, const Tensor& out, const Tensor& terms, const Tensor& mirrored,
               const Tensor& factors) {
  if (out.size() == 0) return;
  Program program(transform.operation, out.dtype());
  const auto z = program.input(terms);
  const auto y = program.step(Function::conj, {program.input(mirrored)});
  const auto factor = program.input(along(factors, transform.axis, out.rank()));
  const auto odd = program.step(Function::multiply, {program.step(Function::subtract, {z, y}), factor});
  program.run_into(program.step(Function::add, {program.step(Function::add, {z, y}), odd}), out);
}

/// Folds the terms between the first and term `half`, which are each other's mirrors.
void fold_inner_terms(const Transform& transform, const Tensor& out, const Tensor& source, const Tensor& factors) {
  const std::int64_t count = transform.length / 2 - 1;
  const Tensor inner = narrow(source, transform.axis, 1, count);
  fold_into(transform, narrow(out, transform.axis, 1, count), inner, flip(inner, transform.axis),
            narrow(factors, 0, 1, count));
}

/// The first and the last position along an axis.
Tensor ends_of(const Tensor& x, int axis) {
  Strides strides = x.strides();
  strides[axis] *= x.shape()[axis] - 1;
  return strided_view(x, with_extent(x.shape(), axis, 2), strides);
}

void run_even_forward(const Transform& transform, const Tensor& x, const Tensor& out) {
  const int axis = transform.axis;
  const std::int64_t half = transform.length / 2;
  const Tensor pairs = resized(x, axis, x.shape()[axis] + x.shape()[axis] % 2);
  Passes passes{transform.operation, pairs, out, axis, half, false, transform.scale / 2, /*in_pairs=*/true};
  if (passes.is_single()) return passes.run_folded();

  passes.out = new_tensor(transform.operation, with_extent(out.shape(), axis, half), out.dtype(), out.device());
  passes.run();
  const Tensor factors = Tables(out.dtype(), out.device()).folds(half);
  fold_inner_terms(transform, out, passes.out, factors);
  const Tensor first = narrow(passes.out, axis, 0, 1);
  fold_into(transform, ends_of(out, axis), first, first, ends_of(factors, 0));
}

void run_even_inverse(const Transform& transform, const Tensor& x, const Tensor& out) {
  const int axis = transform.axis;
  const std::int64_t half = transform.length / 2;
  Passes passes{transform.operation, x, out, axis, half, true, transform.scale, /*in_pairs=*/true};
  if (passes.is_single()) return passes.run_folded();

  // A pass folds the conjugates of the terms, so the terms themselves take the conjugate factors.
  const Tensor terms = resized(x, axis, half + 1);
  const Tensor factors = flip(Tables(x.dtype(), x.device()).folds(half));
  passes.source = new_tensor(transform.operation, with_extent(x.shape(), axis, half), x.dtype(), x.device());
  fold_inner_terms(transform, passes.source, terms, factors);
  fold_into(transform, narrow(passes.source, axis, 0, 1), real(narrow(terms, axis, 0, 1)),
            real(narrow(terms, axis, half, 1)), narrow(factors, 0, 0, 1));
  passes.run();
}

/// The terms and their conjugates add up to twice their real parts, but for the first, which has no conjugate.
void run_odd_inverse(const Transform& transform, const Tensor& x, const Tensor& out) {
  const int axis = transform.axis;
  const Tensor doubled = add(x, x);
  convert_into(transform.operation, narrow(doubled, axis, 0, 1), real(narrow(x, axis, 0, 1)));
  Passes{transform.operation, doubled, out, axis, transform.length, true, transform.scale}.run();
}

Tensor compute(const Transform& transform, const Tensor& x) {
  const auto [operation, kind, axis, length, scale] = transform;
  const DType dtype = kind == Kind::real_inverse ? part_type(x.dtype()) : complex_type(x.dtype());
  const Shape shape = with_extent(x.shape(), axis, kind == Kind::real_forward ? length / 2 + 1 : length);
  if (x.size() == 0) return new_filled(operation, shape, 0, dtype, x.device());

  Tensor out = new_tensor(operation, shape, dtype, x.device());
  const Tensor used =
      narrow(x, axis, 0, std::min(x.shape()[axis], kind == Kind::real_inverse ? length / 2 + 1 : length));
  if (kind == Kind::real_inverse) {
    length % 2 == 0 ? run_even_inverse(transform, used, out) : run_odd_inverse(transform, used, out);
  } else if (kind == Kind::real_forward && length % 2 == 0) {
    run_even_forward(transform, used, out);
  } else {
    Passes{operation, used, out, axis, length, kind == Kind::inverse, scale}.run();
  }
  return out;
}

/// The terms of a real transform, with those that also stand for their conjugates multiplied by `factor`.
Tensor weighted(const Transform& transform, const Tensor& terms, double factor) {
  const Tensor weights =
      new_filled(transform.operation, {transform.length / 2 + 1}, 1, part_type(terms.dtype()), terms.device());
  fill(transform.operation, narrow(weights, 0, 1, (transform.length - 1) / 2), factor);
  return multiply(terms, along(weights, transform.axis, terms.rank()));
}

/// The adjoint of a transform is that of the other direction, with the same scale.
Tensor adjoint(const Transform& transform, const Tensor& g) {
  const auto as = [&](Kind kind) {
    return Transform{transform.operation, kind, transform.axis, transform.length, transform.scale};
  };
  switch (transform.kind) {
    case Kind::forward: return as(Kind::inverse)(g);
    case Kind::inverse: return as(Kind::forward)(g);
    case Kind::real_forward: return as(Kind::real_inverse)(weighted(transform, g, 0.5));
    case Kind::real_inverse: break;
  }
  return weighted(transform, as(Kind::real_forward)(g), 2);
}

}  // namespace

Tensor Transform::operator()(const Tensor& x) const {
  const auto derive = [&](const Tensors& /*results*/) -> Pullback {
    return [transform = *this, extent = x.shape()[axis], is_real = !is_complex(x.dtype())](
               std::span<const Tensor> cotangents, Gradients& gradients) {
      const Tensor g = resized(adjoint(transform, cotangents[0]), transform.axis, extent);
      gradients.set(0, is_real ? real(g) : g);
    };
  };
  return with_gradient(
      operation, std::span(&x, 1), [&] { return Tensors{compute(*this, x)}; }, derive)[0];
}

}  // namespace numcore::fft
