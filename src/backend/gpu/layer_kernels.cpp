#include "backend/gpu/layer_kernels.hpp"

#include <array>
#include <string_view>

#include "backend/gpu/gpu_backend.hpp"

namespace numcore::gpu {
namespace {

constexpr std::array layer_kernels{&kernels::convolution,
                                   &kernels::depthwise,
                                   &kernels::pack_channels,
                                   &kernels::filter_gradient,
                                   &kernels::filter_gradient_dots,
                                   &kernels::convolution_tensor_core,
                                   &kernels::convolution_cooperative,
                                   &kernels::attention,
                                   &kernels::attention_single,
                                   &kernels::attention_tensor_core,
                                   &kernels::attention_cooperative,
                                   &kernels::attention_merge};
const KernelFamily layer_family(layer_kernels);

}  // namespace

void list_layer_kernels(const Capabilities& device, std::vector<diagnostics::KernelInfo>& list) {
  for (const Kernel* kernel : layer_kernels) {
    const std::string_view file = kernel->file;
    if (file.starts_with(device.cuda_architecture > 0 ? "vulkan/" : "cuda/")) continue;
    const bool is_usable = !file.starts_with("vulkan/") || device.cooperative_f16;
    list.push_back(
        {kernel->name, kernel->primitive, is_usable ? "" : "the device has no 16x16x16 cooperative matrices"});
  }
}

}  // namespace numcore::gpu
