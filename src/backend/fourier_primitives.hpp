// The primitive of the Fourier transforms. What primitives.hpp says of all holds for it.
#pragma once

#include "backend/primitives.hpp"

namespace numcore {

/// One pass of Stockham's algorithm over lines of `length` complex numbers. A short transform is a single pass.
///
/// With n the size of `roots`, a line is `length / n` pieces, and piece i has the positions i + j * length / n. For
/// i = q + done * p with q < done, term k of the piece's transform is multiplied by exp(-2 pi i k p done / length) and
/// goes to position q + done * (k + n * p). So passes whose n multiply to `length` give the line's transform, in order.
///
/// `source` and `out` have rank 3, and their last axis is the line. What the source lacks of a line is zero, and what
/// `out` has no room for is dropped; neither is empty. One of them may be real: it then holds real parts, or with
/// `in_pairs` the real and imaginary part of each number in turn. The tables are dense complex vectors. All tensors
/// have one precision.
struct Fourier {
  static constexpr Primitive kind = Primitive::fourier;
  /// The prime factors of n are at most this.
  static constexpr std::int64_t largest_radix = 16;
  /// The greatest n on the CPU, and the bytes of the longest piece on a GPU.
  static constexpr std::int64_t longest_cpu_piece = 4096;
  static constexpr std::int64_t gpu_piece_bytes = 32768;
  static constexpr std::int64_t longest_line = std::int64_t{1} << 30;

  const Tensor& source;
  const Tensor& out;
  const Tensor& roots;  ///< exp(-2 pi i k / n).
  std::int64_t length;
  std::int64_t done = 1;  ///< The product of the earlier passes' n.
  /// Unless this is the last pass: with w = exp(-2 pi i / length) and b = `fine_bits(length)`, w^k - 1 for each
  /// k < 2^b, and then each w^(k 2^b).
  const Tensor* twiddles = nullptr;

  // These apply in this order around the transform. A table is indexed by the position in the line.
  bool in_pairs = false;
  bool conjugates_source = false;
  const Tensor* before = nullptr;  ///< Multiplies the source. It is at least as long.
  /// A piece's transform is multiplied by this at the piece's own positions, conjugated and transformed again. So the
  /// pass is the last of one transform and the first of the next, and `done` is 1.
  const Tensor* filter = nullptr;
  const Tensor* after = nullptr;  ///< Its conjugate multiplies the result. It is at least as long as `out`.
  double scale = 1;
  bool conjugates_out = false;

  /// For a real transform in a single pass, with `in_pairs` and no other table: -i exp(-pi i k / n) for k <= n. The
  /// complex side then has n + 1 positions. Each z[k] there becomes z[k] + y + folds[k] (z[k] - y), where y is the
  /// conjugate of z[n - k]. In a result z[n] is z[0]; in a source, these two count as real.
  const Tensor* folds = nullptr;

  [[nodiscard]] static int fine_bits(std::int64_t length) noexcept;

  [[nodiscard]] Fourier through(Visitor& v) const {
    return {v.reads(source),           v.writes(out),     v.reads(roots),      v.setting(length),
            v.setting(done),           v.reads(twiddles), v.setting(in_pairs), v.setting(conjugates_source),
            v.reads(before),           v.reads(filter),   v.reads(after),      v.setting(scale),
            v.setting(conjugates_out), v.reads(folds)};
  }
};

/// The fewest factors of `n` that are each at most `limit`, as nearly equal as they can be and the largest first.
/// There is at least one. No prime factor of `n` may be above `limit`.
[[nodiscard]] Dims even_factors(std::int64_t n, std::int64_t limit);

}  // namespace numcore

#define NUMCORE_FOURIER_PRIMITIVES(X) X(Fourier)
