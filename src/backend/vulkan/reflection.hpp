// What a user's SPIR-V asks for: its kernels' parameters, their workgroups, and the device's capabilities.
#pragma once

#include <string_view>

#include "backend/gpu/user_code.hpp"
#include "backend/vulkan/instructions.hpp"

namespace numcore::vulkan {

struct Descriptor {
  std::uint32_t binding;
  bool is_uniform;
};

struct Shader {
  /// With the specialisation constants set, and all descriptors renumbered into set 0, the one that can be pushed.
  Words words;
  std::vector<gpu::KernelLayout> layouts;
  std::vector<std::vector<Descriptor>> descriptors;  ///< For each kernel, in the order of its parameters.
  std::vector<std::uint32_t> capabilities;
};

/// Reads a valid module. The push constants of a portable kernel are one struct, whose members are the parameters.
[[nodiscard]] Shader reflect(std::span<const std::uint32_t> words, const gpu::UserSource& source);

}  // namespace numcore::vulkan
