// A tensor of whole numbers that shares no code with numcore. A view is a list of places, and has no strides.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "numcore/tensor.hpp"

namespace numcore::test {

__extension__ using Whole = __int128;

/// A Gaussian integer. Its arithmetic wraps, which keeps the low 64 bits right.
struct Exact {
  Whole re = 0;
  Whole im = 0;

  friend bool operator==(const Exact&, const Exact&) = default;
};

[[nodiscard]] Exact operator+(const Exact& a, const Exact& b);
[[nodiscard]] Exact operator-(const Exact& a, const Exact& b);
[[nodiscard]] Exact operator*(const Exact& a, const Exact& b);

/// Thrown for a step whose result the rules do not fix to the last bit, or which they refuse.
struct Undecided {};

/// `x` wrapped or rounded to `dtype`. It is undecided if that overflows, or if `f32` would round it first.
[[nodiscard]] Exact in_dtype(const Exact& x, DType dtype);
/// The dtype of a result, by the table of docs/semantics.md.
[[nodiscard]] DType promoted(DType a, DType b);

using Coordinates = std::vector<std::int64_t>;

class PlainTensor {
 public:
  /// New elements, each converted to `dtype`.
  PlainTensor(DType dtype, const Coordinates& shape, const std::function<Exact(const Coordinates&)>& element);

  [[nodiscard]] DType dtype() const { return dtype_; }
  [[nodiscard]] const Coordinates& shape() const { return shape_; }
  [[nodiscard]] int rank() const { return static_cast<int>(shape_.size()); }
  /// It broadcasts: leading coordinates, and those of axes of extent 1, are ignored.
  [[nodiscard]] Exact& operator[](const Coordinates& at) const { return (*storage_)[place_of(at)]; }

  /// The view whose element `at` is this tensor's element `source(at)`.
  [[nodiscard]] PlainTensor view(const Coordinates& shape, const std::function<Coordinates(Coordinates)>& source) const;
  [[nodiscard]] PlainTensor clone() const;
  [[nodiscard]] bool repeats_elements() const;
  void assign(const PlainTensor& source) const;

  /// In row-major order.
  [[nodiscard]] std::vector<Exact> elements() const;

 private:
  [[nodiscard]] std::size_t place_of(const Coordinates& at) const;

  DType dtype_;
  Coordinates shape_;
  std::shared_ptr<std::vector<Exact>> storage_;
  std::vector<std::size_t> places_;
};

/// Undecided if they do not broadcast.
[[nodiscard]] Coordinates broadcast_shape(Coordinates a, Coordinates b);

/// A copy on the current device.
[[nodiscard]] Tensor to_tensor(const PlainTensor& x);
/// Whether the dtype, the shape and every element agree.
[[nodiscard]] bool matches(const Tensor& got, const PlainTensor& wanted);

}  // namespace numcore::test
