// GLSL to SPIR-V, by the linked glslang. It needs no device.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "backend/gpu/user_code.hpp"

namespace numcore::vulkan {

/// The GLSL of a variant, for a device with or without f64 and with its parameter block pushed or spilled.
[[nodiscard]] std::string source_of(const gpu::ProgramRequest& request, bool has_f64, bool spills);

/// What comes before a kernel in the dialect on such a device.
[[nodiscard]] std::string dialect_preamble(bool has_f64, bool spills);

/// A compute shader's SPIR-V, through the disk cache. A failure is a `compile` error with the compiler's log.
[[nodiscard]] std::vector<std::uint32_t> compile_glsl(const std::string& name, const std::string& source);

struct Glsl {
  std::vector<std::uint32_t> words;
  std::string warnings;
};

/// The same for a user's shader, or with a `dialect_preamble` for a portable kernel.
[[nodiscard]] Glsl compile_glsl(const gpu::UserSource& source, const std::string& dialect);

}  // namespace numcore::vulkan
