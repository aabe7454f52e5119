// A user's GLSL, SPIR-V or portable kernel on Vulkan. Parameters are read from the SPIR-V.

#include "backend/gpu/user_code.hpp"

#include <cstring>
#include <limits>

#include "backend/gpu/user_text.hpp"
#include "backend/vulkan/driver.hpp"
#include "backend/vulkan/glsl.hpp"
#include "backend/vulkan/validation.hpp"
#include "core/dtype.hpp"
#include "core/format.hpp"
#include "core/layout.hpp"
#include "core/tensor.hpp"

namespace numcore::vulkan {
namespace {

using gpu::Language;

struct VulkanCode final : gpu::UserCode {
  [[nodiscard]] std::vector<KernelResources> resources() const override {
    std::vector<KernelResources> found;
    for (const gpu::KernelLayout& layout : layouts) found.push_back({layout.signature.name, layout.shared_bytes});
    return found;
  }

  [[nodiscard]] std::unique_ptr<gpu::LoadedCode> load(gpu::Driver& driver) const override;

  std::string name;
  Shader shader;
  std::optional<gpu::UserSource> portable;  ///< Its source, if a device may need its parameters spilled.
};

/// Destroys device objects once no queued work uses them.
struct DestroyWhenIdle {
  VulkanDriver* driver;

  template <class Objects>
  void operator()(Objects* objects) const noexcept {
    try {
      driver->synchronize();
      delete objects;
    } catch (const std::exception&) {
      // After fork, during exit or on a lost device, they go with the process.
    }
  }
};

/// It runs as numcore's own kernels do, so its grid is one long row and its parameters may spill.
class LoadedPortable final : public gpu::LoadedCode {
 public:
  LoadedPortable(const VulkanCode& code, VulkanDriver& driver) : driver_(driver), pipeline_(nullptr, {&driver}) {
    const std::size_t bytes = code.layouts.front().block_bytes;
    const PipelineFactory& factory = driver.pipelines();
    const Words words = factory.spills(bytes)
                            ? compile_glsl(*code.portable, dialect_preamble(driver.capabilities().has_f64, true)).words
                            : code.shader.words;
    pipeline_.reset(factory.build(words, bytes).release());
  }

  [[nodiscard]] const gpu::LaunchLimits& limits(std::size_t /*kernel*/) const override {
    constexpr std::int64_t any = std::numeric_limits<std::int32_t>::max();
    static constexpr gpu::LaunchLimits unbounded{any, {any, 1, 1}, {any, 1, 1}};
    return unbounded;
  }

  void launch(std::size_t /*kernel*/, const gpu::UserLaunch& launch) const override {
    driver_.launch(*pipeline_, {launch.grid[0], launch.block[0], launch.parameters.data(), launch.footprint});
  }

 private:
  VulkanDriver& driver_;
  std::unique_ptr<Pipeline, DestroyWhenIdle> pipeline_;
};

class LoadedShader final : public gpu::LoadedCode {
 public:
  LoadedShader(const VulkanCode& code, VulkanDriver& driver)
      : code_(code),
        driver_(driver),
        device_limits_(driver.device().adapter.properties.limits),
        kernels_(new std::vector<Built>(), {&driver}) {
    const auto& [block, grid] =
        std::tie(device_limits_.maxComputeWorkGroupSize, device_limits_.maxComputeWorkGroupCount);
    limits_ = {
        device_limits_.maxComputeWorkGroupInvocations, {block[0], block[1], block[2]}, {grid[0], grid[1], grid[2]}};
    for (std::size_t i = 0; i < code.layouts.size(); ++i)
      kernels_->push_back(build(code.layouts[i], code.shader.descriptors[i]));
  }

  [[nodiscard]] const gpu::LaunchLimits& limits(std::size_t /*kernel*/) const override { return limits_; }

  void launch(std::size_t kernel, const gpu::UserLaunch& launch) const override {
    const std::vector<Descriptor>& descriptors = code_.shader.descriptors[kernel];
    std::vector<VkDescriptorBufferInfo> ranges(descriptors.size());
    std::vector writes(descriptors.size(), structure<VkWriteDescriptorSet>(VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET));
    for (std::size_t i = 0; i < descriptors.size(); ++i) {
      ranges[i] = range_of(*launch.buffers[i], descriptors[i], i);
      writes[i].dstBinding = descriptors[i].binding;
      writes[i].descriptorCount = 1;
      writes[i].descriptorType = type_of(descriptors[i]);
      writes[i].pBufferInfo = &ranges[i];
    }
    const LogicalDevice& device = driver_.device();
    const Built& built = (*kernels_)[kernel];
    const auto groups = std::uint64_t{launch.grid[0]} * launch.grid[1] * launch.grid[2];
    driver_.record(launch.footprint, groups, [&](VkCommandBuffer commands) {
      device.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, built.pipeline);
      if (!writes.empty()) {
        device.vkCmdPushDescriptorSetKHR(commands, VK_PIPELINE_BIND_POINT_COMPUTE, built.layout, 0,
                                         static_cast<std::uint32_t>(writes.size()), writes.data());
      }
      if (!launch.parameters.empty()) {
        device.vkCmdPushConstants(commands, built.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                  static_cast<std::uint32_t>(launch.parameters.size()), launch.parameters.data());
      }
      device.vkCmdDispatch(commands, launch.grid[0], launch.grid[1], launch.grid[2]);
    });
  }

 private:
  struct Built {
    Owned<VkDescriptorSetLayout> set;
    Owned<VkPipelineLayout> layout;
    Owned<VkPipeline> pipeline;
  };

  static VkDescriptorType type_of(Descriptor descriptor) {
    return descriptor.is_uniform ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  }

  [[nodiscard]] Built build(const gpu::KernelLayout& kernel, std::span<const Descriptor> descriptors) const {
    if (kernel.block_bytes > device_limits_.maxPushConstantsSize) {
      fail(ErrorKind::unsupported, "{} has {} bytes of push constants, and the device allows {}", code_.name,
           kernel.block_bytes, device_limits_.maxPushConstantsSize);
    }
    const LogicalDevice& device = driver_.device();
    Built built;
    if (!descriptors.empty()) {
      std::vector<VkDescriptorSetLayoutBinding> bindings;
      for (const Descriptor one : descriptors)
        bindings.push_back({one.binding, type_of(one), 1, VK_SHADER_STAGE_COMPUTE_BIT, nullptr});
      auto info = structure<VkDescriptorSetLayoutCreateInfo>(VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO);
      info.flags = VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR;
      info.bindingCount = static_cast<std::uint32_t>(bindings.size());
      info.pBindings = bindings.data();
      built.set = create(device, device.vkCreateDescriptorSetLayout, device.vkDestroyDescriptorSetLayout, info,
                         "vkCreateDescriptorSetLayout");
    }
    VkDescriptorSetLayout set = built.set;
    const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, static_cast<std::uint32_t>(kernel.block_bytes)};
    auto info = structure<VkPipelineLayoutCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO);
    info.setLayoutCount = descriptors.empty() ? 0 : 1;
    info.pSetLayouts = &set;
    info.pushConstantRangeCount = range.size > 0 ? 1 : 0;
    info.pPushConstantRanges = &range;
    built.layout =
        create(device, device.vkCreatePipelineLayout, device.vkDestroyPipelineLayout, info, "vkCreatePipelineLayout");
    built.pipeline = driver_.pipelines().compile({code_.shader.words}, kernel.signature.symbol.c_str(), built.layout);
    return built;
  }

  /// From the tensor's first element to its last.
  [[nodiscard]] VkDescriptorBufferInfo range_of(const Tensor& x, Descriptor descriptor, std::size_t position) const {
    const auto [lowest, highest] = offset_range(x.shape(), x.strides());
    const Heap::Location start = driver_.locate(address_of(x));
    const auto bytes = static_cast<VkDeviceSize>((highest + 1) * element_bytes(x.dtype()));
    const VkDeviceSize alignment = descriptor.is_uniform ? device_limits_.minUniformBufferOffsetAlignment
                                                         : device_limits_.minStorageBufferOffsetAlignment;
    const VkDeviceSize largest =
        descriptor.is_uniform ? device_limits_.maxUniformBufferRange : device_limits_.maxStorageBufferRange;
    if (lowest < 0 || start.offset % alignment != 0) {
      fail(ErrorKind::value,
           "argument {}: a buffer must run forward from a multiple of {} bytes, and this view does not; pass a clone()",
           position + 1, alignment);
    }
    if (bytes > largest) {
      fail(ErrorKind::unsupported, "argument {} has {}, and a buffer can have {}; pass its address in a push constant",
           position + 1, format_bytes(bytes), format_bytes(largest));
    }
    return {start.buffer, start.offset, bytes};
  }

  const VulkanCode& code_;
  VulkanDriver& driver_;
  const VkPhysicalDeviceLimits& device_limits_;
  gpu::LaunchLimits limits_;
  std::unique_ptr<std::vector<Built>, DestroyWhenIdle> kernels_;
};

std::unique_ptr<gpu::LoadedCode> VulkanCode::load(gpu::Driver& driver) const {
  auto& vulkan = static_cast<VulkanDriver&>(driver);
  vulkan.require_usable();
  require_runnable(name, shader, vulkan.device().adapter);
  if (!portable) return std::make_unique<LoadedShader>(*this, vulkan);
  return std::make_unique<LoadedPortable>(*this, vulkan);
}

Words words_of(const gpu::UserSource& source) {
  const std::string& bytes = source.sources.front().text();
  Words words(bytes.size() / sizeof(std::uint32_t));
  if (!words.empty()) std::memcpy(words.data(), bytes.data(), std::span(words).size_bytes());
  if (bytes.size() % sizeof(std::uint32_t) != 0 || words.size() < header_words || words[0] != 0x07230203) {
    fail(ErrorKind::compile, "{} is not SPIR-V in this machine's byte order", source.options.name);
  }
  return words;
}

}  // namespace

std::unique_ptr<gpu::UserCode> compile(const gpu::UserSource& source, gpu::Driver* driver) {
  auto code = std::make_unique<VulkanCode>();
  code->name = source.options.name;
  code->target = "vulkan";
  const bool is_portable = source.language == Language::portable;
  const bool has_f64 = driver == nullptr || driver->capabilities().has_f64;
  const std::string text = is_portable ? gpu::Survey(source).code : "";
  if (is_portable) static_cast<void>(gpu::portable_parameters(source, text));  // What CUDA refuses is not portable.
  const Glsl compiled = source.language == Language::spirv
                            ? Glsl{words_of(source), ""}
                            : compile_glsl(source, is_portable ? dialect_preamble(has_f64, false) : "");
  if (!is_portable) require_valid_spirv(code->name, compiled.words);
  code->warnings = compiled.warnings;
  code->shader = reflect(compiled.words, source);
  if (is_portable) {
    code->portable = source;
    gpu::finish_portable_layout(code->shader.layouts.at(0), text);
  }
  code->layouts = code->shader.layouts;
  return code;
}

}  // namespace numcore::vulkan
