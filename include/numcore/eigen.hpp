// Tensors as Eigen's matrices, and the other way round. Only a program that includes this header needs Eigen 3.4.
#pragma once

#include <Eigen/Core>
#include <functional>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include "numcore/error.hpp"
#include "numcore/interop.hpp"

namespace numcore::eigen {

/// An `Eigen::Map` that keeps its tensor's memory alive. As with any map, assigning to it writes the elements.
template <class Plain, class Stride>
class TensorMap : public Eigen::Map<Plain, Eigen::Unaligned, Stride> {
 public:
  using Map = Eigen::Map<Plain, Eigen::Unaligned, Stride>;

  TensorMap(const Map& map, Tensor owner) : Map(map), owner_(std::move(owner)) {}
  TensorMap(const TensorMap&) = default;
  ~TensorMap() = default;

  using Map::operator=;
  TensorMap& operator=(const TensorMap& other) {
    Map::operator=(other);
    return *this;
  }

 private:
  Tensor owner_;
};

template <Element T>
using MatrixMap = TensorMap<Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>,
                            Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>>;
template <Element T>
using VectorMap = TensorMap<Eigen::Matrix<T, Eigen::Dynamic, 1>, Eigen::InnerStride<>>;

namespace detail {

/// The strides for a map of `x`, which must be able to have one.
inline Strides map_strides(const std::string& operation, const Tensor& x, int rank, DType dtype) {
  const auto refuse = [&](ErrorKind kind, const std::string& reason) { throw Error(kind, operation + ": " + reason); };
  if (x.device().kind() != DeviceKind::cpu) {
    refuse(ErrorKind::device, "the tensor is on " + to_string(x.device()) + "; copy it first with to(\"cpu\")");
  }
  if (x.rank() != rank)
    refuse(ErrorKind::shape, "the rank must be " + std::to_string(rank) + ": " + to_string(x.shape()));
  if (x.dtype() != dtype) {
    refuse(ErrorKind::dtype, "the tensor is " + std::string(to_string(x.dtype())) + ", not " +
                                 std::string(to_string(dtype)) + "; convert it first with astype");
  }
  Strides strides = x.strides();
  for (int axis = 0; axis < rank; ++axis) {
    if (x.shape()[axis] <= 1 || x.size() == 0) strides[axis] = 1;
    // `Eigen::Ref` would take a stride of zero for its default, and read past the elements.
    if (strides[axis] <= 0) {
      refuse(ErrorKind::value,
             "Eigen takes no zero or negative strides: " + to_string(x.strides()) + "; copy it first with clone");
    }
  }
  return strides;
}

}  // namespace detail

/// The elements of a CPU tensor of rank 2, with no copy.
template <Element T>
[[nodiscard]] MatrixMap<T> as_matrix(const Tensor& x) {
  const Strides strides = detail::map_strides("eigen::as_matrix", x, 2, dtype_of<T>);
  return {typename MatrixMap<T>::Map(data_pointer<T>(x), x.shape()[0], x.shape()[1], {strides[0], strides[1]}), x};
}

/// The elements of a CPU tensor of rank 1, as a column, with no copy.
template <Element T>
[[nodiscard]] VectorMap<T> as_vector(const Tensor& x) {
  const Strides strides = detail::map_strides("eigen::as_vector", x, 1, dtype_of<T>);
  return {typename VectorMap<T>::Map(data_pointer<T>(x), x.size(), Eigen::InnerStride<>(strides[0])), x};
}

/// A matrix, array, block or map whose elements lie in memory and can be written.
template <class Dense>
concept Writable = requires(Dense& dense) {
  { dense.data() } -> std::same_as<typename Dense::Scalar*>;
  dense.rowStride();
};

/// A CPU tensor on the elements of `dense`, with no copy; of rank 1 if the type is that of a vector.
///
/// A temporary matrix or array is moved into the tensor. Any other memory must outlive the tensor, and not be resized.
/// That includes a temporary behind a view: for `(a * a).eval().array()` use `to_tensor`.
template <class Argument, Writable Dense = std::remove_reference_t<Argument>>
[[nodiscard]] Tensor as_tensor(Argument&& dense) {
  const auto view = [](Dense& source, const std::function<void()>& deleter) {
    constexpr bool is_vector = Dense::IsVectorAtCompileTime;
    const Shape shape = is_vector ? Shape{source.size()} : Shape{source.rows(), source.cols()};
    const Strides strides = is_vector ? Strides{source.innerStride()} : Strides{source.rowStride(), source.colStride()};
    return from_blob(source.data(), shape, {.strides = strides, .deleter = deleter});
  };
  if constexpr (std::is_lvalue_reference_v<Argument>) {
    return view(dense, {});
  } else {
    // A block or a map moves too, which keeps the tensor of a `TensorMap` alive.
    const auto owner = std::make_shared<Dense>(std::forward<Argument>(dense));
    return view(*owner, [owner] {});
  }
}

/// A CPU tensor with a copy of the value of any dense expression.
template <class Derived>
[[nodiscard]] Tensor to_tensor(const Eigen::DenseBase<Derived>& expression) {
  return as_tensor(typename Derived::PlainObject(expression.derived()));
}

}  // namespace numcore::eigen
