#include "backend/vulkan/validation.hpp"

#include <spirv-tools/libspirv.h>

#include <algorithm>
#include <memory>

#include "core/format.hpp"

namespace numcore::vulkan {
namespace {

struct Need {
  std::uint32_t capability;  ///< Its number in the SPIR-V specification.
  const char* what;
  std::uint32_t offered;  ///< Zero if not.
};

std::vector<Need> known_needs(const Adapter& adapter) {
  const auto& [v10, v11, v12, atomics, has_atomics, subgroups] = adapter.shader_features;
  const auto has_mode = [&](FloatMode::Kind kind) {
    return static_cast<std::uint32_t>(std::ranges::count(adapter.float_modes, kind, &FloatMode::kind));
  };
  const std::uint32_t has_matrices = adapter.capabilities.cooperative_f16 ? 1 : 0;
  const std::uint32_t has_bfloat16 = adapter.capabilities.cooperative_bf16 ? 1 : 0;
  return {{0, "matrices", 1},
          {1, "shaders", 1},
          {9, "f16 arithmetic", v12.shaderFloat16},
          {10, "f64 arithmetic", v10.shaderFloat64},
          {11, "64-bit integers", v10.shaderInt64},
          {12, "64-bit atomics", v12.shaderBufferInt64Atomics},
          {22, "16-bit integers", v10.shaderInt16},
          {39, "8-bit integers", v12.shaderInt8},
          {61, "subgroups", subgroups & VK_SUBGROUP_FEATURE_BASIC_BIT},
          {62, "subgroup votes", subgroups & VK_SUBGROUP_FEATURE_VOTE_BIT},
          {63, "subgroup arithmetic", subgroups & VK_SUBGROUP_FEATURE_ARITHMETIC_BIT},
          {64, "subgroup ballots", subgroups & VK_SUBGROUP_FEATURE_BALLOT_BIT},
          {65, "subgroup shuffles", subgroups & VK_SUBGROUP_FEATURE_SHUFFLE_BIT},
          {66, "relative subgroup shuffles", subgroups & VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT},
          {67, "clustered subgroup operations", subgroups & VK_SUBGROUP_FEATURE_CLUSTERED_BIT},
          {68, "quad operations", subgroups & VK_SUBGROUP_FEATURE_QUAD_BIT},
          {4433, "16-bit storage", v11.storageBuffer16BitAccess},
          {4434, "16-bit uniforms", v11.uniformAndStorageBuffer16BitAccess},
          {4435, "16-bit push constants", v11.storagePushConstant16},
          {4441, "variable pointers", v11.variablePointersStorageBuffer},
          {4442, "variable pointers", v11.variablePointers},
          {4448, "8-bit storage", v12.storageBuffer8BitAccess},
          {4449, "8-bit uniforms", v12.uniformAndStorageBuffer8BitAccess},
          {4450, "8-bit push constants", v12.storagePushConstant8},
          {4464, "preserved subnormals", has_mode(FloatMode::Kind::preserve_subnormals)},
          {4466, "preserved special values", has_mode(FloatMode::Kind::preserve_special_values)},
          {4467, "rounding to even", has_mode(FloatMode::Kind::round_to_even)},
          {5116, "bf16", has_bfloat16},
          {5118, "bf16 cooperative matrices", has_bfloat16},
          {5345, "the Vulkan memory model", v12.vulkanMemoryModel},
          {5346, "the memory model's device scope", v12.vulkanMemoryModelDeviceScope},
          {5347, "buffer device addresses", v12.bufferDeviceAddress},
          {6022, "cooperative matrices", has_matrices},
          {6033, "atomic f32 sums", atomics.shaderBufferFloat32AtomicAdd},
          {6034, "atomic f64 sums", atomics.shaderBufferFloat64AtomicAdd}};
}

}  // namespace

void require_valid_spirv(std::string_view name, std::span<const std::uint32_t> words) {
  const std::unique_ptr<spv_context_t, void (*)(spv_context)> context(spvContextCreate(SPV_ENV_VULKAN_1_2),
                                                                      spvContextDestroy);
  const std::unique_ptr<spv_validator_options_t, void (*)(spv_validator_options)> options(spvValidatorOptionsCreate(),
                                                                                          spvValidatorOptionsDestroy);
  spvValidatorOptionsSetScalarBlockLayout(options.get(), true);
  spv_const_binary_t binary{words.data(), words.size()};
  spv_diagnostic diagnostic = nullptr;
  const spv_result_t result = spvValidateWithOptions(context.get(), options.get(), &binary, &diagnostic);
  const std::unique_ptr<spv_diagnostic_t, void (*)(spv_diagnostic)> owner(diagnostic, spvDiagnosticDestroy);
  if (result != SPV_SUCCESS) {
    fail(ErrorKind::compile, "{} is not valid SPIR-V for Vulkan 1.2, by SPIRV-Tools {}: {}", name,
         spvSoftwareVersionString(), diagnostic != nullptr ? diagnostic->error : "");
  }
}

void require_runnable(std::string_view name, const Shader& shader, const Adapter& adapter) {
  const std::vector<Need> needs = known_needs(adapter);
  for (const std::uint32_t capability : shader.capabilities) {
    const auto need = std::ranges::find(needs, capability, &Need::capability);
    if (need == needs.end())
      fail(ErrorKind::unsupported, "{} needs the SPIR-V capability {}, which numcore does not enable", name,
           capability);
    if (need->offered == 0)
      fail(ErrorKind::unsupported, "{} needs {}, and {} has none", name, need->what, adapter.properties.deviceName);
  }

  const VkPhysicalDeviceLimits& limits = adapter.properties.limits;
  const auto require_at_most = [&](std::uint64_t count, std::uint32_t limit, const char* what) {
    if (count > limit)
      fail(ErrorKind::unsupported, "{} has {} {}, and {} allows {}", name, count, what, adapter.properties.deviceName,
           limit);
  };
  for (std::size_t i = 0; i < shader.layouts.size(); ++i) {
    const gpu::KernelLayout& layout = shader.layouts[i];
    const Extent& block = layout.signature.block;
    if (std::min({block.x, block.y, block.z}) < 1) fail(ErrorKind::value, "{} has an empty workgroup, {}", name, block);
    require_at_most(block.x, limits.maxComputeWorkGroupSize[0], "threads along x");
    require_at_most(block.y, limits.maxComputeWorkGroupSize[1], "threads along y");
    require_at_most(block.z, limits.maxComputeWorkGroupSize[2], "threads along z");
    require_at_most(block.x * block.y * block.z, limits.maxComputeWorkGroupInvocations, "threads in a workgroup");
    require_at_most(layout.shared_bytes, limits.maxComputeSharedMemorySize, "bytes of shared memory");
    const std::vector<Descriptor>& descriptors = shader.descriptors[i];
    const auto uniforms = static_cast<std::size_t>(std::ranges::count(descriptors, true, &Descriptor::is_uniform));
    require_at_most(descriptors.size(), adapter.pushed_descriptors, "buffers");
    require_at_most(uniforms, limits.maxPerStageDescriptorUniformBuffers, "uniform buffers");
    require_at_most(descriptors.size() - uniforms, limits.maxPerStageDescriptorStorageBuffers, "storage buffers");
  }
}

}  // namespace numcore::vulkan
