#include "backend/vulkan/glsl.hpp"

#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>

#include <cstring>
#include <memory>

#include "backend/gpu/disk_cache.hpp"
#include "backend/gpu/embedded.hpp"
#include "core/log.hpp"

namespace numcore::vulkan {
namespace {

std::vector<std::uint32_t> run_glslang(const std::string& name, const std::string& source) {
  [[maybe_unused]] static const int initialised = glslang_initialize_process();
  glslang_input_t input{};
  input.language = GLSLANG_SOURCE_GLSL;
  input.stage = GLSLANG_STAGE_COMPUTE;
  input.client = GLSLANG_CLIENT_VULKAN;
  input.client_version = GLSLANG_TARGET_VULKAN_1_2;
  input.target_language = GLSLANG_TARGET_SPV;
  input.target_language_version = GLSLANG_TARGET_SPV_1_5;
  input.code = source.c_str();
  input.default_version = 460;
  input.default_profile = GLSLANG_CORE_PROFILE;
  input.messages = static_cast<glslang_messages_t>(GLSLANG_MSG_SPV_RULES_BIT | GLSLANG_MSG_VULKAN_RULES_BIT);
  input.resource = glslang_default_resource();

  const std::unique_ptr<glslang_shader_t, void (*)(glslang_shader_t*)> shader(glslang_shader_create(&input),
                                                                              glslang_shader_delete);
  if (glslang_shader_preprocess(shader.get(), &input) == 0 || glslang_shader_parse(shader.get(), &input) == 0) {
    fail(ErrorKind::compile, "glslang cannot compile {}:\n{}", name, glslang_shader_get_info_log(shader.get()));
  }
  const std::unique_ptr<glslang_program_t, void (*)(glslang_program_t*)> program(glslang_program_create(),
                                                                                 glslang_program_delete);
  glslang_program_add_shader(program.get(), shader.get());
  if (glslang_program_link(program.get(), input.messages) == 0) {
    fail(ErrorKind::compile, "glslang cannot link {}:\n{}", name, glslang_program_get_info_log(program.get()));
  }
  glslang_spv_options_t options{};
  options.disable_optimizer = true;  // Every driver optimises anyway.
  glslang_program_SPIRV_generate_with_options(program.get(), input.stage, &options);
  std::vector<std::uint32_t> words(glslang_program_SPIRV_get_size(program.get()));
  glslang_program_SPIRV_get(program.get(), words.data());
  return words;
}

}  // namespace

std::string dialect_preamble(bool has_f64, bool spills) {
  return format("#version 460\n{}#define HAS_F64 {}\n#define SPILL_PARAMETERS {}\n", named_lines, has_f64, spills) +
         gpu::expanded_source("dialect/glsl.h");
}

std::string source_of(const gpu::ProgramRequest& request, bool has_f64, bool spills) {
  return dialect_preamble(has_f64, spills) + request.definitions + gpu::expanded_source(request.file);
}

std::vector<std::uint32_t> compile_glsl(const std::string& name, const std::string& source) {
  const gpu::CacheEntry entry{"glslang", NUMCORE_GLSLANG_VERSION, source};
  if (const auto cached = entry.read()) {
    std::vector<std::uint32_t> words(cached->size() / sizeof(std::uint32_t));
    std::memcpy(words.data(), cached->data(), std::span(words).size_bytes());
    return words;
  }
  log(LogLevel::debug, "compiling {} to SPIR-V", name);
  std::vector<std::uint32_t> words = run_glslang(name, source);
  entry.write(gpu::as_text(std::span(words)));
  return words;
}

}  // namespace numcore::vulkan
