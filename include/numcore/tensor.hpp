// The tensor handle.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "numcore/device.hpp"
#include "numcore/dims.hpp"
#include "numcore/dtype.hpp"
#include "numcore/scalar.hpp"
#include "numcore/subscript.hpp"

namespace numcore {

class Operand;

namespace detail {
struct TensorState;
struct TensorAccess;
}  // namespace detail

/// A reference-counted handle to an n-dimensional array on a device.
///
/// Copying a handle shares the elements, and `const` does not protect them; `clone()` copies. Operations return new
/// row-major tensors, unless they are documented as views.
class NUMCORE_API Tensor {
 public:
  /// A handle to nothing. Any use but assignment and `defined()` is a `value` error.
  Tensor() noexcept = default;
  Tensor(const Tensor&) noexcept = default;
  Tensor(Tensor&&) noexcept = default;
  ~Tensor() = default;

  /// Rebinds this handle. It does not compile on a temporary: write `x(0).assign(v)`, not `x(0) = v`.
  Tensor& operator=(const Tensor&) & noexcept = default;
  Tensor& operator=(Tensor&&) & noexcept = default;

  [[nodiscard]] bool defined() const noexcept { return state_ != nullptr; }
  [[nodiscard]] DType dtype() const;
  [[nodiscard]] Device device() const;
  [[nodiscard]] const Shape& shape() const&;
  [[nodiscard]] const Strides& strides() const&;
  /// A temporary gives copies, so that `for (auto n : (a + b).shape())` is safe.
  [[nodiscard]] Shape shape() const&& { return shape(); }
  [[nodiscard]] Strides strides() const&& { return strides(); }
  /// The number of axes.
  [[nodiscard]] int rank() const;
  /// The number of elements.
  [[nodiscard]] std::int64_t size() const;
  /// Whether the elements lie in row-major order with no gaps.
  [[nodiscard]] bool is_contiguous() const;
  /// Whether the two are views of one allocation, overlapping or not.
  [[nodiscard]] bool shares_storage(const Tensor& other) const;

  /// A view, by NumPy's basic indexing: `x(2, slice(1, -1), newaxis)`.
  template <std::convertible_to<Subscript>... Subscripts>
  [[nodiscard]] Tensor operator()(const Subscripts&... subscripts) const {
    return view(std::array<Subscript, sizeof...(Subscripts)>{Subscript(subscripts)...});
  }
  /// The same, for subscripts chosen at run time.
  [[nodiscard]] Tensor view(std::span<const Subscript> subscripts) const;

  /// A row-major copy on the same device.
  [[nodiscard]] Tensor clone() const;
  /// This tensor if it is on `device`, else a copy there.
  [[nodiscard]] Tensor to(Device device) const;

  /// Writes `source` into these elements, broadcast and converted as by `astype`. The two may overlap.
  const Tensor& assign(const Operand& source) const;

  /// The same from a tensor on any device. With pinned memory on the host's side, it does not wait for the copy.
  const Tensor& copy_from(const Tensor& source) const;

  /// In place. `other` is broadcast to this shape; a result of a higher kind, as in `i32 += 0.5`, is a `dtype` error.
  const Tensor& operator+=(const Operand& other) const;
  const Tensor& operator-=(const Operand& other) const;
  const Tensor& operator*=(const Operand& other) const;
  const Tensor& operator/=(const Operand& other) const;

  /// Waits for the device, then writes the elements in row-major order, converted to `dtype` as by `astype`.
  /// `destination` must have exactly their size.
  void copy_to(std::span<std::byte> destination, DType dtype) const;
  /// The same into a contiguous range, such as a `std::span<float>`, converted to its element type.
  template <class Range, Element T = std::remove_pointer_t<decltype(std::data(std::declval<Range&>()))>>
  void copy_to(Range&& destination) const {
    copy_to(std::as_writable_bytes(std::span<T>(std::data(destination), std::size(destination))), dtype_of<T>);
  }

  /// Waits, and returns the elements in row-major order, converted to `T`.
  template <Element T>
  [[nodiscard]] std::vector<T> to_vector() const {
    std::vector<std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>> values(host_size(dtype_of<T>));
    copy_to(std::as_writable_bytes(std::span(values)), dtype_of<T>);
    if constexpr (std::is_same_v<T, bool>) {
      return {values.begin(), values.end()};
    } else {
      return values;
    }
  }

  /// Waits, and returns the only element, converted to `T`.
  template <Element T>
  [[nodiscard]] T item() const {
    T value{};
    require_one_element();
    copy_to(std::span(&value, 1));
    return value;
  }

 private:
  friend struct detail::TensorAccess;

  /// `size()`, or a `memory` error if the host could never hold that many elements of `dtype`.
  [[nodiscard]] std::size_t host_size(DType dtype) const;
  void require_one_element() const;

  std::shared_ptr<const detail::TensorState> state_;
};

using Tensors = std::vector<Tensor>;

/// An argument that may be a tensor or a plain number.
class Operand {
 public:
  Operand(Tensor tensor) noexcept : value_(std::move(tensor)) {}
  template <std::convertible_to<Scalar> T>
  Operand(const T& number) noexcept : value_(Scalar(number)) {}

  /// The tensor, or null for a number.
  [[nodiscard]] const Tensor* tensor() const noexcept { return std::get_if<Tensor>(&value_); }
  /// The number, or null for a tensor.
  [[nodiscard]] const Scalar* scalar() const noexcept { return std::get_if<Scalar>(&value_); }

 private:
  std::variant<Tensor, Scalar> value_;
};

}  // namespace numcore
