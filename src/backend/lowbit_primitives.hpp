// The primitives for narrow, packed and gathered weights. What primitives.hpp says of all holds for these.
#pragma once

#include "backend/primitives.hpp"

namespace numcore {

/// `out = scale * (a @ b)`, rounded once to f32, f16 or bf16. It is laid out as a `Matmul`, with factors of fp8.
/// The sum of each 128 products may keep as few as 13 bits.
struct ScaledMatmul {
  static constexpr Primitive kind = Primitive::matmul;
  const Tensor& a;
  const Tensor& b;
  float scale;
  const Tensor& out;

  [[nodiscard]] ScaledMatmul through(Visitor& v) const {
    return {v.reads(a), v.reads(b), v.setting(scale), v.writes(out)};
  }
};

/// Row `i` of the row-major `out` is `w[indices[i]] @ x[i]`. All three are f16, bf16, f32 or f64, and none is empty.
/// The indices are checked as those of a `Gather` are.
struct GatherMatmul {
  static constexpr Primitive kind = Primitive::lowbit;
  const char* operation;
  const Tensor& x;
  const Tensor& w;
  const Tensor& indices;
  const Tensor& out;

  [[nodiscard]] GatherMatmul through(Visitor& v) const {
    return {v.setting(operation), v.reads(x), v.reads(w), v.reads(indices), v.writes(out)};
  }
};

/// How a group of 32 weights is stored. docs/lowbit.md has the layouts, and files hold these numbers.
enum class Packing : std::uint8_t { fp6_e3m2 = 0, int8 = 1, int4 = 2, two_of_four = 3 };

/// A matrix of weights, [outputs, inputs], whose rows are padded with zeros to a multiple of `padding`.
struct PackedWeights {
  static constexpr std::int64_t group = 32;
  static constexpr std::int64_t padding = 128;

  [[nodiscard]] static constexpr std::int64_t group_bytes(Packing packing) {
    return std::array{24, 32, 16, 4}[static_cast<std::size_t>(packing)];
  }

  Packing packing;
  const Tensor& codes;  ///< Of u8. Both are row-major.
  /// A vector of f32 with each row's scale; or for `two_of_four`, the half of each row that is kept.
  const Tensor& numbers;

  [[nodiscard]] bool is_pruned() const noexcept { return packing == Packing::two_of_four; }
  [[nodiscard]] PackedWeights through(Visitor& v) const {
    return {v.setting(packing), v.reads(codes), v.reads(numbers)};
  }
};

/// The weights without their scales, which is exact. `out` is row-major, with the padding, and f16, bf16, f32 or f64;
/// if they are pruned, it has their dtype.
struct Unpack {
  static constexpr Primitive kind = Primitive::lowbit;
  PackedWeights weights;
  const Tensor& out;

  [[nodiscard]] Unpack through(Visitor& v) const { return {weights.through(v), v.writes(out)}; }
};

/// `out = x @ weights^T` for matrices, with at least one input. `x` and the row-major `out` have one dtype, as above.
struct PackedMatmul {
  static constexpr Primitive kind = Primitive::lowbit;
  const Tensor& x;
  PackedWeights weights;
  const Tensor& out;

  [[nodiscard]] PackedMatmul through(Visitor& v) const { return {v.reads(x), weights.through(v), v.writes(out)}; }
};

}  // namespace numcore

#define NUMCORE_LOWBIT_PRIMITIVES(X) X(ScaledMatmul) X(GatherMatmul) X(Unpack) X(PackedMatmul)
