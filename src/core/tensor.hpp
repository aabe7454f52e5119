// The inside of a Tensor.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

#include "core/storage.hpp"
#include "numcore/tensor.hpp"

namespace numcore {

/// The memory of a tensor as it was made, which all views of it inherit. Gradients follow frames, not storages, so two
/// tensors on the same memory can be different variables.
struct Frame {
  std::uint64_t serial;  ///< A later frame has a greater one.
  Address begin;
  std::int64_t bytes;
};

/// Less than the serial of any frame that this thread makes from now on, and no less than any so far.
[[nodiscard]] std::uint64_t last_frame_serial() noexcept;

namespace detail {

/// A typed, strided window on a storage. It never changes once a handle refers to it.
struct TensorState {
  TensorState(std::shared_ptr<Storage> owner, Address first, DType type, const Shape& extents, const Strides& steps,
              const Frame* inherited);

  std::shared_ptr<Storage> storage;
  Address data;  ///< The element whose indices are all zero.
  Device device;
  DType dtype;
  bool contiguous = true;
  std::int64_t size = 1;
  Shape shape;
  Strides strides;
  Frame frame{};
};

struct TensorAccess {
  static const TensorState& state(const Tensor& tensor) {
    if (!tensor.state_) throw_undefined();
    return *tensor.state_;
  }

  static Tensor wrap(std::shared_ptr<const TensorState> state) noexcept {
    Tensor tensor;
    tensor.state_ = std::move(state);
    return tensor;
  }

  [[noreturn]] static void throw_undefined();
  [[noreturn]] static void throw_placeholder();
};

}  // namespace detail

[[nodiscard]] inline const detail::TensorState& state_of(const Tensor& x) { return detail::TensorAccess::state(x); }

/// The element whose indices are all zero. Every access of the host starts here, so this is where it waits for the
/// copies to and from pinned memory.
[[nodiscard]] inline Address address_of(const Tensor& x) {
  const auto& state = state_of(x);
  if (state.storage->is_placeholder()) detail::TensorAccess::throw_placeholder();
  state.storage->wait_for_copies();
  return state.data;
}

[[nodiscard]] inline std::uint64_t version_of(const Tensor& x) { return state_of(x).storage->version(); }
inline void note_write(const Tensor& x) { state_of(x).storage->note_write(); }

/// The memory of a row-major tensor on the CPU. Nothing is checked.
[[nodiscard]] std::span<std::byte> host_bytes(const Tensor& x);

/// A tensor on `storage`. The caller has checked the shape, and that every element lies inside the storage.
[[nodiscard]] Tensor make_tensor(std::shared_ptr<Storage> storage, Address data, DType dtype, const Shape& shape,
                                 const Strides& strides);

/// Another layout of the storage of `x`, starting `offset` elements from its first one. Nothing is checked.
[[nodiscard]] Tensor strided_view(const Tensor& x, const Shape& shape, const Strides& strides, std::int64_t offset = 0);

/// The same with another dtype, starting `bytes` from the first element.
[[nodiscard]] Tensor reinterpreted(const Tensor& x, DType dtype, const Shape& shape, const Strides& strides,
                                   std::int64_t bytes);

/// The very elements of `x`, in a frame of their own.
[[nodiscard]] Tensor reframed(const Tensor& x);

/// The `length` positions from `start` along `axis`. Nothing is checked.
[[nodiscard]] Tensor narrow(const Tensor& x, int axis, std::int64_t start, std::int64_t length);

/// Whether the two have the same elements, at least one, in the same layout.
[[nodiscard]] bool same_elements(const Tensor& a, const Tensor& b);

/// Whether the address ranges of two tensors intersect. Foreign memory may have several storages.
[[nodiscard]] bool may_overlap(const Tensor& a, const Tensor& b);

}  // namespace numcore
