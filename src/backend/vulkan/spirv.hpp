// The edits to glslang's SPIR-V that GLSL has no words for.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace numcore::vulkan {

/// A guarantee about the floats of one width, which a device may offer.
struct FloatMode {
  enum class Kind : std::uint8_t { preserve_subnormals, preserve_special_values, round_to_even };
  Kind kind;
  std::uint32_t bits;
};

struct Spirv {
  std::vector<std::uint32_t> words;
  bool uses_cooperative_matrices = false;
};

/// Makes a module compute what its source says. It forbids contraction, which also stops reassociation, in all float
/// arithmetic, and asks for `modes`. It also gives the cooperative matrices of kernels/vulkan/cooperative_matrix.h
/// their component types.
[[nodiscard]] Spirv finish_module(std::span<const std::uint32_t> words, std::span<const FloatMode> modes);

}  // namespace numcore::vulkan
