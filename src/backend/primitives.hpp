// The primitives: all that a backend has to compute.
//
// An operation has checked everything before it builds one. So all of a primitive's tensors are on one device, the
// output has at least one element and repeats none, and an input overlaps the output only where stated. Any tensor
// may have any strides, unless stated.
#pragma once

#include <array>
#include <cstdint>
#include <variant>

#include "backend/function.hpp"
#include "backend/operands.hpp"
#include "core/layout.hpp"
#include "core/scalar.hpp"
#include "core/tensor.hpp"
#include "numcore/diagnostics.hpp"
#include "numcore/matmul.hpp"

namespace numcore {

using diagnostics::Primitive;

/// An input of a `Map` that is each element's position in the output, which has rank 1.
struct Position {};

/// A tensor that broadcasts to the output, a constant of the compute type, or the position.
using MapInput = std::variant<ElementBits, const Tensor*, Position>;

/// `out = function(inputs...)` for each element.
///
/// A tensor is converted to `compute` as it is read: from a bool or an integer to anything (wrapping), from a real to
/// a real or complex, from a complex to a complex. The result is converted to the dtype of `out` as by `astype`.
/// An input may be the very elements of `out`, in the same layout.
struct Map {
  static constexpr Primitive kind = Primitive::map;
  Function function;
  DType compute;  ///< A compute type for which the function has a body.
  std::array<MapInput, 3> inputs;
  const Tensor& out;

  [[nodiscard]] Map through(Visitor& v) const {
    std::array<MapInput, 3> kept = inputs;
    for (MapInput& input : kept) {
      v.setting(input.index());
      if (auto* tensor = std::get_if<const Tensor*>(&input)) *tensor = v.reads(*tensor);
      if (const auto* constant = std::get_if<ElementBits>(&input)) v.setting(*constant);
    }
    return {v.setting(function), v.setting(compute), kept, v.writes(out)};
  }
};

/// `out = source`, bit for bit. The two have one dtype, and `source` broadcasts to `out`.
struct Copy {
  static constexpr Primitive kind = Primitive::copy;
  const Tensor& source;
  const Tensor& out;

  [[nodiscard]] Copy through(Visitor& v) const { return {v.reads(source), v.writes(out)}; }
};

/// `out[..., i, ...] = source[..., indices[..., i, ...], ...]`, with `i` on `axis`.
///
/// All three have one rank. `indices`, of any integer dtype, broadcasts to `out`, and so does `source` but for `axis`.
/// A negative index counts from the end. One out of range is never followed: it is an `index` error, which a GPU
/// reports at the thread's next host read or synchronisation.
struct Gather {
  static constexpr Primitive kind = Primitive::gather;
  const char* operation;  ///< A literal, for that error's message.
  const Tensor& source;
  const Tensor& indices;
  int axis;
  const Tensor& out;

  [[nodiscard]] Gather through(Visitor& v) const {
    return {v.setting(operation), v.reads(source), v.reads(indices), v.setting(axis), v.writes(out)};
  }
};

/// Throws the error of a `Gather`. `index` holds the bits of a signed or an unsigned integer.
[[noreturn]] void fail_index(const char* operation, std::uint64_t index, bool is_signed, std::int64_t extent);

enum class Reducer : std::uint8_t {
  sum,        ///< In i64, f32, f64, c64 or c128, as accurate as pairwise summation.
  prod,       ///< In the same types.
  max,        ///< In any compute type but a complex one. NaN wins, and +0 over -0.
  min,        ///< Likewise, with -0 under +0.
  argmax,     ///< The row-major position, among the reduced axes, of the first NaN or else of the first maximum.
  argmin,     ///< Likewise.
  nonzeros,   ///< How many elements are not zero, as an i64, in any compute type.
  all,        ///< Whether that is all of them.
  variance,   ///< The sum of squared deviations from the mean, in f32 or f64. An infinity gives NaN.
  logsumexp,  ///< In f32 or f64.
};

/// Reduces `axes` of `source`, converted to `compute` as for a `Map`, into `out`.
///
/// `out` is row-major and has the other axes, with or without extents of 1 in between. At least one element goes
/// into each result, which is converted to the dtype of `out` as by `astype`. The order of the arithmetic may depend
/// on the shape and strides, but never on alignment, timing or the number of threads.
struct Reduce {
  static constexpr Primitive kind = Primitive::reduce;
  Reducer reducer;
  DType compute;
  const Tensor& source;
  AxisSet axes;
  const Tensor& out;
  double divisor = 1;        ///< A `variance`, or a `sum` that is not of integers, is divided by this,
  bool square_root = false;  ///< and the root of a `variance` is then taken if this is set.

  [[nodiscard]] Reduce through(Visitor& v) const {
    return {v.setting(reducer), v.setting(compute), v.reads(source),       v.setting(axes),
            v.writes(out),      v.setting(divisor), v.setting(square_root)};
  }
};

/// Running sums or products of `source` along `axis`, into the row-major `out` of the same shape.
/// Types, conversions, accuracy and order are as for `Reduce`.
struct Scan {
  static constexpr Primitive kind = Primitive::scan;
  Reducer reducer;  ///< `sum` or `prod`.
  DType compute;
  const Tensor& source;
  int axis;
  const Tensor& out;

  [[nodiscard]] Scan through(Visitor& v) const {
    return {v.setting(reducer), v.setting(compute), v.reads(source), v.setting(axis), v.writes(out)};
  }
};

/// What is done to each sum of a product before it is rounded: `activation(sum + bias) + residual`.
/// Both tensors are row-major, have the dtype of the output, and may be null.
struct Epilogue {
  const Tensor* bias = nullptr;              ///< [n]
  Function activation = Function::identity;  ///< One that `nn::Activation` names.
  const Tensor* residual = nullptr;          ///< [m, n]

  [[nodiscard]] bool is_empty() const noexcept {
    return bias == nullptr && activation == Function::identity && residual == nullptr;
  }

  [[nodiscard]] Epilogue through(Visitor& v) const { return {v.reads(bias), v.setting(activation), v.reads(residual)}; }
};

/// `out[..., m, n] = a[..., m, k] @ b[..., k, n]`, with k at least 1 and `out` row-major.
///
/// All three have the same leading extents; a broadcast one has stride 0. `a` and `b` may have any dtypes, and are
/// converted to `compute`, which is i32, i64, f32, f64, c64 or c128, as for a `Map`; so is the result. Products
/// are added in runs of a bounded length, and the runs as a tree, so the error stops growing with k.
struct Matmul {
  static constexpr Primitive kind = Primitive::matmul;
  DType compute;
  Precision precision;
  const Tensor& a;
  const Tensor& b;
  const Tensor& out;
  Epilogue epilogue = {};  ///< Empty, unless `compute` is f32 or f64 and there are no leading axes.

  [[nodiscard]] Matmul through(Visitor& v) const {
    return {v.setting(compute), v.setting(precision), v.reads(a), v.reads(b), v.writes(out), epilogue.through(v)};
  }
};

/// A 128-bit position in a random stream, in blocks of four words.
struct Counter {
  std::uint64_t low;
  std::uint64_t high;
};

}  // namespace numcore
