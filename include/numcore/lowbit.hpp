// Products with narrow, packed or gathered weights, and over other semirings. docs/lowbit.md is the guide.
//
// Weights are matrices of [outputs, inputs], as for `nn::linear`.
#pragma once

#include <concepts>
#include <cstdint>
#include <tuple>

#include "numcore/tensor.hpp"

namespace numcore {

struct ScaledMatmulOptions {
  ByName by_name = {};
  /// Each is a real number, or a tensor that broadcasts to [..., rows, 1] for `a`, and to [..., 1, columns] for `b`.
  Operand scale_a = 1;
  Operand scale_b = 1;
  DType dtype = f32;  ///< Or `f16` or `bf16`.
};

/// `matmul(a, b) * scale_a * scale_b` for matrices, or batches of them, in `f8e4m3` or `f8e5m2`. It has no gradient.
[[nodiscard]] NUMCORE_API Tensor scaled_matmul(const Tensor& a, const Tensor& b,
                                               const ScaledMatmulOptions& options = {});

/// What stands for the sum, and then what stands for the product.
enum class Semiring : std::uint8_t { min_plus, max_plus, max_min, min_max, or_and, plus_max };

/// The matrix product in a semiring, of real matrices or batches of them. `or_and` gives `bool`. NaN wins in a minimum
/// or a maximum, and each sum of integers wraps. It has no gradient.
[[nodiscard]] NUMCORE_API Tensor semiring_matmul(const Tensor& a, const Tensor& b, Semiring semiring);

/// Row `i` is `matmul(w(indices(i)), x(i))`, for `x` of [rows, inputs] and `w` of [matrices, outputs, inputs].
[[nodiscard]] NUMCORE_API Tensor gather_matmul(const Tensor& x, const Tensor& w, const Tensor& indices);
/// The same, where the rows from `offsets(s)` to `offsets(s + 1)` take `w(s)`. Unless the offsets rise from 0 to the
/// number of rows, that is an `index` error.
[[nodiscard]] NUMCORE_API Tensor segment_matmul(const Tensor& x, const Tensor& w, const Tensor& offsets);

enum class WeightFormat : std::uint8_t {
  fp6_e3m2,  ///< A sign, three bits of exponent and two of fraction: up to 28.
  int8,      ///< Up to 127.
  int4,      ///< Up to 7.
};

/// Weights as a few bits each and a scale for each row. It is a cheap handle.
class NUMCORE_API QuantizedMatrix {
 public:
  /// From parts that are laid out as docs/lowbit.md says.
  QuantizedMatrix(WeightFormat format, Int inputs, const Tensor& codes, const Tensor& scales);

  [[nodiscard]] WeightFormat format() const noexcept { return format_; }
  [[nodiscard]] Shape shape() const { return {codes_.shape()[0], inputs_}; }
  [[nodiscard]] Device device() const { return codes_.device(); }
  [[nodiscard]] const Tensor& codes() const noexcept { return codes_; }
  [[nodiscard]] const Tensor& scales() const noexcept { return scales_; }

  [[nodiscard]] QuantizedMatrix to(Device device) const {
    return {format_, inputs_, codes_.to(device), scales_.to(device)};
  }

 private:
  /// For `compile`.
  template <class Self>
  requires std::same_as<const Self, const QuantizedMatrix>
  friend auto leaves_of(Self& w) { return std::tie(w.format_, w.inputs_, w.codes_, w.scales_); }

  WeightFormat format_;
  std::int64_t inputs_;
  Tensor codes_;
  Tensor scales_;
};

/// A row's scale takes its largest magnitude to the format's, and each weight is rounded to the nearest level, or the
/// even one. A row that is not finite in `f32` becomes NaN. No gradient passes through it.
[[nodiscard]] NUMCORE_API QuantizedMatrix quantize(const Tensor& w, WeightFormat format);

struct DequantizeOptions {
  ByName by_name = {};
  DType dtype = f32;
};

/// The weights that it stands for.
[[nodiscard]] NUMCORE_API Tensor dequantize(const QuantizedMatrix& w, const DequantizeOptions& options = {});
/// `x @ w^T` along the last axis of `x`, whose float dtype the result has. Only `x` has a gradient.
[[nodiscard]] NUMCORE_API Tensor quantized_matmul(const Tensor& x, const QuantizedMatrix& w);

namespace sparse {

/// Weights of which two in each four along a row are zero, and are not stored. It is a cheap handle.
class NUMCORE_API PrunedMatrix {
 public:
  /// From parts that are laid out as docs/lowbit.md says. The codes are not checked.
  PrunedMatrix(Int inputs, const Tensor& codes, const Tensor& values);

  [[nodiscard]] Shape shape() const { return {codes_.shape()[0], inputs_}; }
  [[nodiscard]] DType dtype() const { return values_.dtype(); }
  [[nodiscard]] Device device() const { return codes_.device(); }
  [[nodiscard]] const Tensor& codes() const noexcept { return codes_; }
  [[nodiscard]] const Tensor& values() const noexcept { return values_; }

  [[nodiscard]] PrunedMatrix to(Device device) const { return {inputs_, codes_.to(device), values_.to(device)}; }

 private:
  /// For `compile`.
  template <class Self>
  requires std::same_as<const Self, const PrunedMatrix>
  friend auto leaves_of(Self& w) { return std::tie(w.inputs_, w.codes_, w.values_); }

  std::int64_t inputs_;
  Tensor codes_;
  Tensor values_;
};

/// Keeps the two largest magnitudes of each four, and of equal ones the first. The inputs must be a multiple of 4.
/// No gradient passes through it. `to_dense` puts the zeros back.
[[nodiscard]] NUMCORE_API PrunedMatrix prune_24(const Tensor& w);
[[nodiscard]] NUMCORE_API Tensor to_dense(const PrunedMatrix& w);
/// `x @ w^T` along the last axis of `x`. Only `x` has a gradient.
[[nodiscard]] NUMCORE_API Tensor matmul_24(const Tensor& x, const PrunedMatrix& w);

}  // namespace sparse
}  // namespace numcore
