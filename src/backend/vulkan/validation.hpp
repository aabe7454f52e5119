// Checks on a user's SPIR-V. A Vulkan driver makes none, and may crash on what it cannot run.
#pragma once

#include <string_view>

#include "backend/vulkan/adapter.hpp"
#include "backend/vulkan/reflection.hpp"

namespace numcore::vulkan {

/// A module that breaks the rules of SPIR-V for Vulkan 1.2 is a `compile` error.
void require_valid_spirv(std::string_view name, std::span<const std::uint32_t> words);

/// A shader that needs a feature which the device lacks, or more than its limits, is an `unsupported` error.
void require_runnable(std::string_view name, const Shader& shader, const Adapter& adapter);

}  // namespace numcore::vulkan
