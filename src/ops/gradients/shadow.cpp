#include "ops/gradients/shadow.hpp"

#include <algorithm>
#include <cstdlib>

#include "numcore/create.hpp"
#include "numcore/operators.hpp"
#include "numcore/reduce.hpp"
#include "numcore/shape.hpp"
#include "ops/apply.hpp"
#include "ops/gather.hpp"

namespace numcore {
namespace {

constexpr const char* operation = "gradient";

std::int64_t elements_in_frame(const Window& window) { return window.frame_bytes / element_bytes(window.dtype); }

bool is_whole(const Window& window) {
  return checked_size(operation, window.shape) == elements_in_frame(window) && is_dense(window.shape, window.strides);
}

/// The axes from the largest stride to the smallest, and those that run backwards.
struct MemoryOrder {
  explicit MemoryOrder(const Window& window) : axes(checked_axes(operation, all_axes, window.shape.size())) {
    const auto step = [&](std::int64_t axis) { return std::abs(window.strides[axis]); };
    std::ranges::sort(axes,
                      [&](std::int64_t a, std::int64_t b) { return step(a) != step(b) ? step(a) > step(b) : a < b; });
    for (const std::int64_t axis : axes) {
      shape.push_back(window.shape[axis]);
      if (window.strides[axis] < 0) reversed.push_back(axis);
    }
  }

  [[nodiscard]] Tensor to_memory(const Tensor& x) const { return transpose(flip(x, reversed), axes); }
  [[nodiscard]] Tensor from_memory(const Tensor& x) const {
    return flip(moveaxis(reshape(x, shape), all_axes, axes), reversed);
  }

  Dims axes;
  Dims reversed;
  Shape shape;
};

}  // namespace

Window::Window(const Tensor& x)
    : shape(x.shape()),
      strides(x.strides()),
      offset(static_cast<std::int64_t>(bits(state_of(x).data) - bits(state_of(x).frame.begin))),
      frame_bytes(state_of(x).frame.bytes),
      dtype(x.dtype()),
      device(x.device()) {}

Tensor Window::fitted(const Tensor& gradient) const {
  Tensor fit = is_complex(dtype) ? gradient : real(gradient);
  if (fit.shape() == shape) return in_dtype(operation, fit, dtype);
  const Shape common = broadcast_shapes(operation, fit.shape(), shape);
  Dims summed;
  for (int back = common.size(); back > 0; --back) {
    if (common[-back] != (back <= shape.size() ? shape[-back] : 1)) summed.push_back(-back);
  }
  if (summed.empty()) return reshape(broadcast_to(in_dtype(operation, fit, dtype), common), shape);
  fit = sum(broadcast_to(fit, common), {.axis = summed, .dtype = promote_types(fit.dtype(), dtype)});
  return reshape(in_dtype(operation, fit, dtype), shape);
}

Tensor Window::zeros() const { return new_filled(operation, shape, 0, dtype, device); }

Tensor Shadow::view(const Window& window) const {
  return reinterpreted(values_, window.dtype, window.shape, window.strides, window.offset);
}

void Shadow::own(const Window& window) {
  if (is_owned_) return;
  values_ =
      is_zero() ? new_filled(operation, {elements_in_frame(window)}, 0, window.dtype, window.device) : values_.clone();
  is_owned_ = true;
}

Tensor Shadow::read(const Window& window) {
  if (is_whole(window) && window.dtype == values_.dtype()) {
    is_owned_ = false;
    return values_.shape() == window.shape && window.strides == row_major_strides(window.shape)
               ? values_
               : MemoryOrder(window).from_memory(values_);
  }
  if (!values_.is_contiguous() || element_bytes(window.dtype) > element_bytes(values_.dtype())) own(window);
  return is_owned_ ? view(window).clone() : view(window);
}

void Shadow::add(const Window& window, const Tensor& gradient) {
  Window distinct = window;
  for (int axis = 0; axis < window.shape.size(); ++axis) {
    if (window.strides[axis] == 0) distinct.shape[axis] = 1;
  }
  const bool is_broadcast = distinct.shape != window.shape;
  const Tensor fit = distinct.fitted(
      is_broadcast ? broadcast_to(gradient, broadcast_shapes(operation, gradient.shape(), window.shape)) : gradient);

  if (is_whole(distinct) && (is_zero() || values_.dtype() == window.dtype)) {
    const bool is_in_order = distinct.strides == row_major_strides(distinct.shape);
    const Tensor ordered = is_in_order ? fit : MemoryOrder(distinct).to_memory(fit);
    is_owned_ = !is_zero();
    values_ = is_zero() ? ordered : reshape(values_, ordered.shape()) + ordered;
  } else if (may_repeat_elements(distinct.shape, distinct.strides)) {
    add_overlapping(distinct, fit);
  } else {
    const bool was_zero = is_zero();
    own(window);
    was_zero ? view(distinct).assign(fit) : view(distinct) += fit;
  }
}

void Shadow::add_overlapping(const Window& window, const Tensor& gradient) {
  Tensor positions = new_filled(operation, {}, window.offset / element_bytes(window.dtype), i64, window.device);
  for (int axis = 0; axis < window.shape.size(); ++axis) {
    positions =
        expand_dims(positions, -1) + arange(window.shape[axis], {.device = window.device}) * window.strides[axis];
  }
  const Tensor totals =
      new_filled(operation, {elements_in_frame(window)}, 0, compute_type(window.dtype), window.device);
  scatter_into(operation, Combine::sum, totals, reshape(positions, -1), reshape(gradient, -1), 0);
  const Tensor rounded = in_dtype(operation, totals, window.dtype);
  add(Window(rounded), rounded);
}

void Shadow::clear(const Window& window) {
  if (is_zero() || is_whole(window)) {
    *this = {};
    return;
  }
  own(window);
  fill(operation, view(window), 0);
}

}  // namespace numcore
