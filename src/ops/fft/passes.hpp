// A complex transform of any length along one axis, as passes of `Fourier`.
#pragma once

#include <cstdint>
#include <string_view>

#include "numcore/tensor.hpp"

namespace numcore::fft {

/// The longest transform. Bluestein's algorithm works on lines of twice as many numbers.
inline constexpr std::int64_t longest_transform = std::int64_t{1} << 29;

/// `source` and `out` differ in shape only along `axis`, and `out` is row-major. They are padded, truncated and real as
/// those of a `Fourier` are.
struct Passes {
  std::string_view operation;
  Tensor source;
  Tensor out;
  int axis;
  std::int64_t length;
  bool is_inverse = false;
  double scale = 1;
  bool in_pairs = false;

  /// Whether one pass does it all, and so can fold.
  [[nodiscard]] bool is_single() const;
  void run() const;
  /// With `Fourier::folds`.
  void run_folded() const;
};

}  // namespace numcore::fft
