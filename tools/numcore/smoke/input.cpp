#include "smoke/input.hpp"

#include <cmath>
#include <ostream>
#include <utility>

#include "numcore/create.hpp"
#include "numcore/shape.hpp"

namespace numcore::tool::smoke {
namespace {

constexpr std::int64_t row_gap = 16;

/// The dense array that a view is taken of.
Shape base_shape(const Input& input) {
  Shape shape = input.shape;
  if (input.view == View::misaligned) shape = {count_of(shape) + 1};
  if (input.view == View::cropped) shape[-1] += row_gap;
  if (input.view == View::strided) shape[-1] *= 2;
  if (input.view == View::transposed) std::swap(shape[-1], shape[-2]);
  if (input.view == View::broadcast) shape[0] = 1;
  return shape;
}

Array view_on_host(const Array& base, const Input& input) {
  if (input.view == View::misaligned) return pick(base.values, input.shape, dense_strides(input.shape), 1);
  if (input.view == View::reversed) return {input.shape, {base.values.rbegin(), base.values.rend()}};
  Strides strides = dense_strides(base.shape);
  if (input.view == View::strided) strides[-1] = 2;
  if (input.view == View::transposed) std::swap(strides[-1], strides[-2]);
  if (input.view == View::broadcast) strides[0] = 0;
  return pick(base.values, input.shape, strides);
}

Tensor view_on_device(const Tensor& base, const Input& input) {
  switch (input.view) {
    case View::misaligned: return reshape(base(slice(1, {})), input.shape);
    case View::cropped: return base(ellipsis, slice(0, input.shape[-1]));
    case View::strided: return base(ellipsis, slice({}, {}, 2));
    case View::reversed: return flip(base);
    case View::transposed: return swapaxes(base, -1, -2);
    case View::broadcast: return broadcast_to(base, input.shape);
    default: return base;
  }
}

Scalar to_scalar(Number value, DType dtype) {
  if (is_complex(dtype)) return value;
  if (is_float(dtype)) return value.real();
  if (dtype == bool_) return value.real() != 0;
  return value.real() < 0 ? Scalar(static_cast<std::int64_t>(value.real()))
                          : Scalar(static_cast<std::uint64_t>(value.real()));
}

void raise_subnormals(std::span<Number> values, DType dtype) {
  const Real smallest = format_of(widened(dtype)).smallest_normal();
  const auto raised = [&](Real x) { return x != 0 && std::abs(x) < smallest ? std::copysign(smallest, x) : x; };
  for (Number& value : values) value = {raised(value.real()), raised(value.imag())};
}

}  // namespace

std::ostream& operator<<(std::ostream& stream, const Input& input) {
  constexpr std::array view_names{"",          " misaligned", " cropped",   " strided",
                                  " reversed", " transposed", " broadcast", " as a plain number"};
  return stream << input.dtype << input.shape << view_names[static_cast<std::size_t>(input.view)]
                << (input.values.name.empty() ? "" : " ") << input.values.name;
}

MadeInput make_input(const Input& input, Dice& dice) {
  Array base = tabulate(base_shape(input), [&](std::int64_t position) {
    return convert(input.values.draw(input.dtype, position, dice), input.dtype);
  });
  if (is_inexact(input.dtype) && may_flush_subnormals(current_device())) raise_subnormals(base.values, input.dtype);
  if (input.view == View::number) return {to_scalar(base.values.front(), input.dtype), std::move(base)};
  const Tensor on_device = from_bytes(encode(base.values, input.dtype), input.dtype, base.shape);
  return {view_on_device(on_device, input), input.view == View::dense ? std::move(base) : view_on_host(base, input)};
}

}  // namespace numcore::tool::smoke
