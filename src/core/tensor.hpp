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
namespace detail {

/// A typed, strided window on a storage. It never changes once a handle refers to it.
struct TensorState {
  TensorState(std::shared_ptr<Storage> owner, Address first, DType type, const Shape& extents, const Strides& steps);

  std::shared_ptr<Storage> storage;
  Address data;  ///< The element whose indices are all zero.
  Device device;
  DType dtype;
  bool contiguous = true;
  std::int64_t size = 1;
  Shape shape;
  Strides strides;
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
};

}  // namespace detail

[[nodiscard]] inline const detail::TensorState& state_of(const Tensor& x) { return detail::TensorAccess::state(x); }

/// The element whose indices are all zero. Every access of the host starts here, so this is where it waits for the
/// copies to and from pinned memory.
[[nodiscard]] inline Address address_of(const Tensor& x) {
  const auto& state = state_of(x);
  state.storage->wait_for_copies();
  return state.data;
}

/// The memory of a row-major tensor on the CPU. Nothing is checked.
[[nodiscard]] std::span<std::byte> host_bytes(const Tensor& x);

/// A tensor on `storage`. The caller has checked the shape, and that every element lies inside the storage.
[[nodiscard]] Tensor make_tensor(std::shared_ptr<Storage> storage, Address data, DType dtype, const Shape& shape,
                                 const Strides& strides);

/// Another layout of the storage of `x`, starting `offset` elements from its first one. Nothing is checked.
[[nodiscard]] Tensor strided_view(const Tensor& x, const Shape& shape, const Strides& strides, std::int64_t offset = 0);

/// The `length` positions from `start` along `axis`. Nothing is checked.
[[nodiscard]] Tensor narrow(const Tensor& x, int axis, std::int64_t start, std::int64_t length);

/// Whether the address ranges of two tensors intersect. Foreign memory may have several storages.
[[nodiscard]] bool may_overlap(const Tensor& a, const Tensor& b);

}  // namespace numcore
