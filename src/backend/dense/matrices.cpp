#include "backend/dense/matrices.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/arithmetic.hpp"

namespace numcore::dense {
namespace {

/// The bits of a row-major tensor of reals.
Tensor bits_of(const Tensor& x) { return reinterpreted(x, x.dtype() == f32 ? u32 : u64, x.shape(), x.strides(), 0); }

}  // namespace

bool is_small(const Tensor& x) { return std::max(rows_of(x), columns_of(x)) <= SmallSolve::largest_order(x.dtype()); }

Tensor part(const Tensor& x, Range rows, Range columns) {
  const Strides& strides = x.strides();
  return strided_view(x, {batch_of(x), rows.size(), columns.size()}, strides,
                      rows.begin * strides[1] + columns.begin * strides[2]);
}

Tensor some_rows(const Tensor& x, Range rows) { return part(x, rows, {0, columns_of(x)}); }
Tensor some_columns(const Tensor& x, Range columns) { return part(x, {0, rows_of(x)}, columns); }

Tensor transposed(const Tensor& x) {
  Shape shape = x.shape();
  Strides strides = x.strides();
  std::swap(shape[-1], shape[-2]);
  std::swap(strides[-1], strides[-2]);
  return strided_view(x, shape, strides);
}

Tensor diagonal_of(const Tensor& x) {
  const Strides& strides = x.strides();
  return strided_view(x, {batch_of(x), std::min(rows_of(x), columns_of(x))}, {strides[0], strides[1] + strides[2]});
}

Tensor row_of(const Tensor& x, Index row) {
  return strided_view(x, {batch_of(x), columns_of(x)}, {x.strides()[0], x.strides()[2]}, row * x.strides()[1]);
}

Tensor parts_of(const Tensor& x) {
  const Index count = is_complex(x.dtype()) ? 2 : 1;
  Shape shape = x.shape();
  Strides strides = x.strides();
  for (std::int64_t& stride : strides) stride *= count;
  shape.push_back(count);
  strides.push_back(1);
  return reinterpreted(x, part_type(x.dtype()), shape, strides, 0);
}

Index split_point(Index size, Index step, Index most) { return std::min(round_up(size / 2, step), most); }

Tensor new_columns(Steps& steps, Index batch, Index rows, Index columns, DType dtype) {
  const Index line = 64 / element_bytes(dtype);
  const Index pitch = rows < 16 * line ? round_up(rows, line / 4) : (ceil_div(rows, line) | 1) * line;
  return some_rows(transposed(steps.allocate({batch, columns, pitch}, dtype)), {0, rows});
}

void fill(Steps& steps, const Tensor& out, double value) {
  if (out.size() > 0) steps.run(Map{Function::identity, out.dtype(), {constant(value, out.dtype())}, out});
}

void assign(Steps& steps, const Tensor& out, const Tensor& source, bool conjugates) {
  if (source.dtype() != out.dtype()) return steps.run(Map{Function::identity, out.dtype(), {&source}, out});
  // A copy is the faster at transposing.
  if (!same_elements(source, out)) steps.run(Copy{source, out});
  if (conjugates && is_complex(out.dtype())) steps.run(Map{Function::conj, out.dtype(), {&out}, out});
}

void combine(Steps& steps, const Tensor& out, Function function, const Tensor& a, const Tensor& b) {
  steps.run(Map{function, out.dtype(), {&a, &b}, out});
}

void set_to_identity(Steps& steps, const Tensor& out) {
  fill(steps, out, 0);
  fill(steps, diagonal_of(out), 1);
}

void replace_upper(Steps& steps, const Tensor& out, const Tensor* upper) {
  const Index columns = columns_of(out);
  const Index rows = std::min(rows_of(out), columns);
  const DType dtype = out.dtype();
  // One entry for each diagonal, in the order that makes the mask dense where `out` is.
  const bool by_rows = has_dense_rows(out);
  const Tensor sides = steps.allocate({rows + columns - 1}, bool_);
  const Index middle = by_rows ? rows - 1 : columns - 1;
  std::array<MapInput, 3> compared{Position{}, constant(middle, i64)};
  if (!by_rows) std::swap(compared[0], compared[1]);
  steps.run(Map{Function::less_equal, i64, compared, sides});
  const Tensor is_lower = strided_view(sides, {rows, columns}, by_rows ? Strides{-1, 1} : Strides{1, -1}, middle);
  const Tensor top = some_rows(out, {0, rows});
  steps.run(Map{Function::where, dtype, {&is_lower, &top, upper != nullptr ? MapInput(upper) : ElementBits{}}, top});
}

void multiply(Steps& steps, const Tensor& out, const Tensor& a, const Tensor& b, Product::Effect effect) {
  if (out.size() == 0 || columns_of(a) == 0) return;
  const bool has_dense_columns = out.strides()[-2] == 1 || rows_of(out) == 1;
  if (has_dense_rows(out) && (!has_dense_columns || has_dense_rows(a) || effect == Product::Effect::subtract_lower)) {
    return steps.run(Product{a, b, out, effect});
  }
  steps.run(Product{transposed(b), transposed(a), transposed(out), effect});
}

Scaling::Scaling(Steps& steps, const Tensor& a, Of each) : steps_(steps) {
  const DType real = part_type(a.dtype());
  const int bias = real == f32 ? 127 : 1023;
  const Shape shape{batch_of(a), 1, each == Of::columns ? columns_of(a) : 1};
  const AxisSet axes = each == Of::columns ? 0b1010 : 0b1110;
  const Tensor parts = parts_of(a);
  const Tensor largest = steps.allocate(shape, real);
  const Tensor factors = steps.allocate(shape, real);
  steps.run(Reduce{Reducer::max, real, parts, axes, largest});
  steps.run(Reduce{Reducer::min, real, parts, axes, factors});
  steps.run(Map{Function::negative, real, {&factors}, factors});
  combine(steps, largest, Function::maximum, largest, factors);

  // A column's products are only quadratic, so it can be far above 1. Its small elements then keep their squares.
  const double target = each == Of::columns ? std::ldexp(1.0, bias / 4) : 1;
  const double limit = std::ldexp(1.0, bias - 1);
  inverses_ = steps.allocate(shape, real);
  steps.run(Map{Function::multiply, real, {&largest, constant(1 / target, real)}, inverses_});
  steps.run(Map{Function::clip, real, {&inverses_, constant(1 / limit, real), constant(limit, real)}, inverses_});
  const Tensor bits = bits_of(inverses_);
  const std::uint64_t exponent_mask = real == f32 ? 0xFFU << 23 : std::uint64_t{0x7FF} << 52;
  steps.run(Map{Function::bitwise_and, bits.dtype(), {&bits, constant(exponent_mask, bits.dtype())}, bits});
  steps.run(Map{Function::fma, real, {&largest, ElementBits{}, &inverses_}, inverses_});
  steps.run(Map{Function::reciprocal, real, {&inverses_}, factors});
  combine(steps, parts, Function::multiply, parts, parts_of(factors));
}

void Scaling::undo(const Tensor& x) const {
  if (x.rank() == 2) return combine(steps_, x, Function::multiply, x, row_of(inverses_, 0));
  const Tensor parts = parts_of(x);
  combine(steps_, parts, Function::multiply, parts, parts_of(inverses_));
}

}  // namespace numcore::dense
