// New tensors. Unless a dtype is given, reals are f32 and integers i64.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <optional>
#include <span>
#include <vector>

#include "numcore/tensor.hpp"

namespace numcore {

struct CreateOptions {
  ByName by_name = {};
  std::optional<DType> dtype = {};
  std::optional<Device> device = {};  ///< By default the current device, or for `*_like` that of the model.
};

/// A copy of row-major elements of type `source`, converted to `options.dtype` if one is given.
[[nodiscard]] NUMCORE_API Tensor from_bytes(std::span<const std::byte> bytes, DType source, const Shape& shape,
                                            const CreateOptions& options = {});

/// A contiguous container of elements, such as `std::vector<float>`.
template <class Range>
concept ElementRange = Element<std::remove_pointer_t<decltype(std::data(std::declval<const Range&>()))>>;

/// A copy of `values` with this shape, of which one extent may be -1. The dtype is that of the C++ element type.
template <ElementRange Range>
[[nodiscard]] Tensor tensor(const Range& values, const Shape& shape = {-1}, const CreateOptions& options = {}) {
  const std::span elements(std::data(values), std::size(values));
  return from_bytes(std::as_bytes(elements), dtype_of<typename decltype(elements)::value_type>, shape, options);
}

/// A tensor of plain numbers, row-major: `tensor({1, 2.5, 3, 4}, {2, 2})`. Their highest kind decides the dtype.
[[nodiscard]] NUMCORE_API Tensor tensor(std::span<const Scalar> values, const Shape& shape = {-1},
                                        const CreateOptions& options = {});
[[nodiscard]] inline Tensor tensor(std::initializer_list<Scalar> values, const Shape& shape,
                                   const CreateOptions& options = {}) {
  return tensor(std::span(values.begin(), values.size()), shape, options);
}

/// A vector of plain numbers: `tensor({1, 2, 3}, {.dtype = f64})`. Being a template, it leaves `{}` to mean a shape,
/// and `{{1}, {2}}` a matrix.
template <class = void>
[[nodiscard]] Tensor tensor(std::initializer_list<Scalar> values, const CreateOptions& options = {}) {
  return tensor(values, {-1}, options);
}
/// A matrix of plain numbers: `tensor({{1, 2}, {3, 4}})`.
[[nodiscard]] NUMCORE_API Tensor tensor(std::initializer_list<std::initializer_list<Scalar>> rows,
                                        const CreateOptions& options = {});

/// Elements that have no defined value, are all 0, or are all 1.
[[nodiscard]] NUMCORE_API Tensor empty(const Shape& shape, const CreateOptions& options = {});
[[nodiscard]] NUMCORE_API Tensor zeros(const Shape& shape, const CreateOptions& options = {});
[[nodiscard]] NUMCORE_API Tensor ones(const Shape& shape, const CreateOptions& options = {});
/// `value` everywhere. An integer that the dtype cannot hold is a `value` error.
[[nodiscard]] NUMCORE_API Tensor full(const Shape& shape, const Scalar& value, const CreateOptions& options = {});

/// The same, with the shape, dtype and device of `x`.
[[nodiscard]] NUMCORE_API Tensor empty_like(const Tensor& x, const CreateOptions& options = {});
[[nodiscard]] NUMCORE_API Tensor zeros_like(const Tensor& x, const CreateOptions& options = {});
[[nodiscard]] NUMCORE_API Tensor ones_like(const Tensor& x, const CreateOptions& options = {});
[[nodiscard]] NUMCORE_API Tensor full_like(const Tensor& x, const Scalar& value, const CreateOptions& options = {});

/// `start`, `start + step` ... up to but not including `stop`.
[[nodiscard]] NUMCORE_API Tensor arange(const Scalar& start, const Scalar& stop, const Scalar& step,
                                        const CreateOptions& options = {});
[[nodiscard]] NUMCORE_API Tensor arange(const Scalar& start, const Scalar& stop, const CreateOptions& options = {});
[[nodiscard]] NUMCORE_API Tensor arange(const Scalar& stop, const CreateOptions& options = {});

/// `num` evenly spaced values from `start` to `stop`, both included.
[[nodiscard]] NUMCORE_API Tensor linspace(double start, double stop, Int num = 50, const CreateOptions& options = {});

struct EyeOptions {
  ByName by_name = {};
  std::optional<Int> m = {};  ///< Columns; as many as rows by default.
  Int k = 0;                  ///< The diagonal of ones: positive above the main one.
  std::optional<DType> dtype = {};
  std::optional<Device> device = {};
};

/// A matrix of `n` rows with ones on a diagonal and zeros elsewhere.
[[nodiscard]] NUMCORE_API Tensor eye(Int n, const EyeOptions& options = {});

/// `xy` swaps the first two axes, as plots want; `ij` keeps the order of the inputs.
enum class Indexing : std::uint8_t { xy, ij };

struct MeshgridOptions {
  ByName by_name = {};
  Indexing indexing = Indexing::xy;
};

/// One coordinate grid for each vector in `xs`.
[[nodiscard]] NUMCORE_API Tensors meshgrid(const Tensors& xs, const MeshgridOptions& options = {});

struct OneHotOptions {
  ByName by_name = {};
  DType dtype = f32;
};

/// A new last axis of `classes` entries: one at each index, zero elsewhere. An index of -1 is the last class.
[[nodiscard]] NUMCORE_API Tensor one_hot(const Tensor& indices, Int classes, const OneHotOptions& options = {});

}  // namespace numcore
