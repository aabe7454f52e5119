// Discrete Fourier transforms of any length, with NumPy's conventions.
//
// They compute in `f64` for `f64`, `c128` and 64-bit integers, and otherwise in `f32`. Results are row-major.
#pragma once

#include <cstdint>
#include <optional>

#include "numcore/tensor.hpp"

namespace numcore::fft {

/// Which direction divides by the length.
enum class Norm : std::uint8_t {
  backward,  ///< The inverse transform.
  ortho,     ///< Both, by its square root.
  forward,
};

struct FftOptions {
  ByName by_name = {};
  /// The length of the transform. The input is cut, or padded with zeros, to suit it.
  std::optional<Int> n = {};
  Int axis = -1;
  Norm norm = Norm::backward;
};

/// The transform along an axis: term `k` is the sum of `x[j] * exp(-2 pi i j k / n)`.
[[nodiscard]] NUMCORE_API Tensor fft(const Tensor& x, const FftOptions& options = {});
/// The inverse of `fft`.
[[nodiscard]] NUMCORE_API Tensor ifft(const Tensor& x, const FftOptions& options = {});
/// The first `n / 2 + 1` terms of the transform of a real tensor. The others are their conjugates.
[[nodiscard]] NUMCORE_API Tensor rfft(const Tensor& x, const FftOptions& options = {});
/// The inverse of `rfft`: `n` real numbers, by default `2 * (m - 1)` from `m` terms. The imaginary parts of term 0,
/// and of term `n / 2` for an even `n`, are ignored.
[[nodiscard]] NUMCORE_API Tensor irfft(const Tensor& x, const FftOptions& options = {});

struct Fft2Options {
  ByName by_name = {};
  std::optional<Shape> s = {};  ///< An `n` for each of the axes; -1 stands for the input's extent.
  Axes axes = {-2, -1};
  Norm norm = Norm::backward;
};

struct FftnOptions {
  ByName by_name = {};
  std::optional<Shape> s = {};  ///< An `n` for each of the axes; -1 stands for the input's extent.
  Axes axes = all_axes;         ///< With `s`, `all_axes` means as many of the last ones.
  Norm norm = Norm::backward;
};

/// The same along two axes. The real transforms halve the last of `axes`.
[[nodiscard]] NUMCORE_API Tensor fft2(const Tensor& x, const Fft2Options& options = {});
[[nodiscard]] NUMCORE_API Tensor ifft2(const Tensor& x, const Fft2Options& options = {});
[[nodiscard]] NUMCORE_API Tensor rfft2(const Tensor& x, const Fft2Options& options = {});
[[nodiscard]] NUMCORE_API Tensor irfft2(const Tensor& x, const Fft2Options& options = {});

/// The same along any number of axes.
[[nodiscard]] NUMCORE_API Tensor fftn(const Tensor& x, const FftnOptions& options = {});
[[nodiscard]] NUMCORE_API Tensor ifftn(const Tensor& x, const FftnOptions& options = {});
[[nodiscard]] NUMCORE_API Tensor rfftn(const Tensor& x, const FftnOptions& options = {});
[[nodiscard]] NUMCORE_API Tensor irfftn(const Tensor& x, const FftnOptions& options = {});

struct ShiftOptions {
  ByName by_name = {};
  Axes axes = all_axes;
};

/// `x` rolled so that the term of frequency zero is in the middle.
[[nodiscard]] NUMCORE_API Tensor fftshift(const Tensor& x, const ShiftOptions& options = {});
/// The inverse of `fftshift`.
[[nodiscard]] NUMCORE_API Tensor ifftshift(const Tensor& x, const ShiftOptions& options = {});

struct FrequencyOptions {
  ByName by_name = {};
  AnyReal d = 1;  ///< The spacing of the samples.
  DType dtype = f32;
  std::optional<Device> device = {};
};

/// The frequency of each term of an `fft` of length `n`, in cycles for each unit of `d`.
[[nodiscard]] NUMCORE_API Tensor fftfreq(Int n, const FrequencyOptions& options = {});
/// The same for an `rfft`.
[[nodiscard]] NUMCORE_API Tensor rfftfreq(Int n, const FrequencyOptions& options = {});

}  // namespace numcore::fft
