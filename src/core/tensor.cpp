#include "core/tensor.hpp"

#include "core/dtype.hpp"
#include "core/format.hpp"
#include "core/layout.hpp"

namespace numcore {
namespace {

constinit std::atomic<std::uint64_t> frames_made = 0;

}  // namespace

void detail::TensorAccess::throw_undefined() {
  fail(ErrorKind::value, "the tensor is undefined: it was default-constructed or moved from");
}

void detail::TensorAccess::throw_placeholder() {
  fail(ErrorKind::unsupported,
       "the tensor is a placeholder of compile, and has no elements; return it from the compiled function");
}

std::uint64_t last_frame_serial() noexcept { return frames_made.load(std::memory_order_relaxed); }

DType Tensor::dtype() const { return state_of(*this).dtype; }
Device Tensor::device() const { return state_of(*this).device; }
const Shape& Tensor::shape() const& { return state_of(*this).shape; }
const Strides& Tensor::strides() const& { return state_of(*this).strides; }
int Tensor::rank() const { return state_of(*this).shape.size(); }
std::int64_t Tensor::size() const { return state_of(*this).size; }
bool Tensor::is_contiguous() const { return state_of(*this).contiguous; }
bool Tensor::shares_storage(const Tensor& other) const { return state_of(*this).storage == state_of(other).storage; }

detail::TensorState::TensorState(std::shared_ptr<Storage> owner, Address first, DType type, const Shape& extents,
                                 const Strides& steps, const Frame* inherited)
    : storage(std::move(owner)), data(first), device(storage->device()), dtype(type), shape(extents), strides(steps) {
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    contiguous = contiguous && (shape[axis] == 1 || strides[axis] == size);
    size *= shape[axis];
  }
  contiguous = contiguous || size == 0;
  if (inherited != nullptr) {
    frame = *inherited;
    return;
  }
  const auto [lowest, highest] = contiguous ? OffsetRange{0, size - 1} : offset_range(shape, strides);
  frame = {frames_made.fetch_add(1, std::memory_order_relaxed) + 1, data + lowest * element_bytes(dtype),
           (highest - lowest + 1) * element_bytes(dtype)};
}

std::span<std::byte> host_bytes(const Tensor& x) {
  return {reinterpret_cast<std::byte*>(bits(address_of(x))), static_cast<std::size_t>(x.size()) * size_of(x.dtype())};
}

Tensor make_tensor(std::shared_ptr<Storage> storage, Address data, DType dtype, const Shape& shape,
                   const Strides& strides) {
  return detail::TensorAccess::wrap(
      std::make_shared<detail::TensorState>(std::move(storage), data, dtype, shape, strides, nullptr));
}

Tensor strided_view(const Tensor& x, const Shape& shape, const Strides& strides, std::int64_t offset) {
  const DType dtype = x.dtype();
  return reinterpreted(x, dtype, shape, strides, offset * element_bytes(dtype));
}

Tensor reinterpreted(const Tensor& x, DType dtype, const Shape& shape, const Strides& strides, std::int64_t bytes) {
  const auto& state = state_of(x);
  return detail::TensorAccess::wrap(
      std::make_shared<detail::TensorState>(state.storage, state.data + bytes, dtype, shape, strides, &state.frame));
}

Tensor reframed(const Tensor& x) {
  const auto& state = state_of(x);
  return make_tensor(state.storage, state.data, state.dtype, state.shape, state.strides);
}

Tensor narrow(const Tensor& x, int axis, std::int64_t start, std::int64_t length) {
  Shape shape = x.shape();
  shape[axis] = length;
  return strided_view(x, shape, x.strides(), start * x.strides()[axis]);
}

bool same_elements(const Tensor& a, const Tensor& b) {
  return state_of(a).data == state_of(b).data && a.dtype() == b.dtype() && a.shape() == b.shape() &&
         a.strides() == b.strides() && may_overlap(a, b);
}

bool may_overlap(const Tensor& a, const Tensor& b) {
  if (a.device() != b.device() || a.size() == 0 || b.size() == 0) return false;
  const bool is_traced = state_of(a).storage->is_placeholder() || state_of(b).storage->is_placeholder();
  if (is_traced && !a.shares_storage(b)) return false;
  const auto byte_range = [](const Tensor& x) {
    const auto [lowest, highest] = offset_range(x.shape(), x.strides());
    const std::int64_t element = element_bytes(x.dtype());
    return std::pair(state_of(x).data + lowest * element, state_of(x).data + (highest + 1) * element);
  };
  const auto [a_begin, a_end] = byte_range(a);
  const auto [b_begin, b_end] = byte_range(b);
  return a_begin < b_end && b_begin < a_end;
}

}  // namespace numcore
