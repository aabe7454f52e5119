// The GPU kernels of layer_primitives.hpp, and their parameter blocks.
#pragma once

#include "backend/gpu/kernels.hpp"

namespace numcore::gpu {

namespace block {

#include "portable/attention_parameters.h"
#include "portable/convolution_parameters.h"

}  // namespace block

namespace kernels {

constexpr Kernel describe_convolution(const char* name, const char* file, std::uint32_t threads) {
  return describe<block::ConvolutionParameters>(name, Primitive::convolution, file, threads);
}

constexpr Kernel describe_attention(const char* name, const char* file, std::uint32_t threads) {
  return describe<block::AttentionParameters>(name, Primitive::attention, file, threads);
}

inline constexpr Kernel convolution = describe_convolution("convolution", "portable/convolution.h", 256);
inline constexpr Kernel depthwise = describe_convolution("depthwise", "portable/depthwise.h", 256);
inline constexpr Kernel convolution_tensor_core =
    describe_convolution("convolution_tensor_core", "cuda/convolution_tensor_core.cu", 128);
inline constexpr Kernel convolution_hopper =
    describe_convolution("convolution_tensor_core", "hopper/convolution.cu", 128);
inline constexpr Kernel convolution_cooperative =
    describe_convolution("convolution_cooperative", "vulkan/convolution_cooperative.comp", 128);
inline constexpr Kernel pack_channels =
    describe<block::PackChannelsParameters>("pack_channels", Primitive::convolution, "portable/pack_channels.h");
inline constexpr Kernel filter_gradient =
    describe<block::FilterGradientParameters>("filter_gradient", Primitive::convolution, "portable/filter_gradient.h");
inline constexpr Kernel filter_gradient_dots = describe<block::FilterGradientParameters>(
    "filter_gradient_dots", Primitive::convolution, "portable/filter_gradient_dots.h");

inline constexpr Kernel attention = describe_attention("attention", "portable/attention.h", 256);
inline constexpr Kernel attention_single =
    describe_attention("attention_single", "portable/attention_single.h", SINGLE_QUERY_THREADS);
inline constexpr Kernel attention_tensor_core =
    describe_attention("attention_tensor_core", "cuda/attention_tensor_core.cu", 128);
inline constexpr Kernel attention_hopper = describe_attention("attention_tensor_core", "hopper/attention.cu", 128);
inline constexpr Kernel attention_cooperative =
    describe_attention("attention_cooperative", "vulkan/attention_cooperative.comp", 128);
inline constexpr Kernel attention_merge =
    describe<block::AttentionMergeParameters>("attention_merge", Primitive::attention, "portable/attention_merge.h");

}  // namespace kernels
}  // namespace numcore::gpu
