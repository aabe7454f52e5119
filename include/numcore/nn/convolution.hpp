// Convolutions, as PyTorch defines them. An input is [images, channels, ...], or without the first axis, one image.
#pragma once

#include <optional>

#include "numcore/tensor.hpp"

namespace numcore::nn {

/// Each `Dims` is one number for all the spatial axes, or one for each.
struct ConvOptions {
  ByName by_name = {};
  std::optional<Tensor> bias = {};  ///< One number for each channel of the result.
  Dims stride = 1;
  Dims padding = 0;  ///< Zeros, on both sides.
  Dims dilation = 1;
  Int groups = 1;  ///< The channels of the input and of the result are cut into this many, which pair off.
};

/// The cross-correlation of `x` [n, channels, length] with `w` [filters, channels / groups, taps].
[[nodiscard]] NUMCORE_API Tensor conv1d(const Tensor& x, const Tensor& w, const ConvOptions& options = {});
/// The same for `x` of [n, channels, height, width] and `w` of [filters, channels / groups, taps down, taps across].
[[nodiscard]] NUMCORE_API Tensor conv2d(const Tensor& x, const Tensor& w, const ConvOptions& options = {});

/// As `ConvOptions`, for the convolution that is transposed.
struct ConvTransposeOptions {
  ByName by_name = {};
  std::optional<Tensor> bias = {};
  Dims stride = 1;
  Dims padding = 0;         ///< What is cut from both sides of the result,
  Dims output_padding = 0;  ///< and added at its end. It is less than the stride or than the dilation.
  Dims dilation = 1;
  Int groups = 1;
};

/// The adjoint of `conv1d`, for `w` of [channels, filters / groups, taps].
[[nodiscard]] NUMCORE_API Tensor conv_transpose1d(const Tensor& x, const Tensor& w,
                                                  const ConvTransposeOptions& options = {});
/// The adjoint of `conv2d`, for `w` of [channels, filters / groups, taps down, taps across].
[[nodiscard]] NUMCORE_API Tensor conv_transpose2d(const Tensor& x, const Tensor& w,
                                                  const ConvTransposeOptions& options = {});

}  // namespace numcore::nn
