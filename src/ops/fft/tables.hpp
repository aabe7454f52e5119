// The roots of unity that transforms multiply by. Tables are computed in extended precision, rounded once, and kept in
// a bounded cache.
#pragma once

#include <cstdint>

#include "core/function_ref.hpp"
#include "numcore/tensor.hpp"

namespace numcore::fft {

/// The tables of one complex dtype on one device. `Fourier` says what the first three hold.
class Tables {
 public:
  Tables(DType dtype, Device device) : dtype_(dtype), device_(device) {}

  [[nodiscard]] Tensor roots(std::int64_t n) const;
  [[nodiscard]] Tensor twiddles(std::int64_t length) const;
  [[nodiscard]] Tensor folds(std::int64_t n) const;
  /// exp(-pi i k^2 / n) for k < n.
  [[nodiscard]] Tensor chirp(std::int64_t n) const;
  /// What `make` gives for `n`, which is the transform that Bluestein's algorithm filters by.
  [[nodiscard]] Tensor filter(std::int64_t n, FunctionRef<Tensor()> make) const;

 private:
  DType dtype_;
  Device device_;
};

}  // namespace numcore::fft
