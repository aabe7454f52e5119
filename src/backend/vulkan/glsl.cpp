#include "backend/vulkan/glsl.hpp"

#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

#include <cstring>
#include <deque>
#include <set>

#include "backend/gpu/disk_cache.hpp"
#include "backend/gpu/embedded.hpp"
#include "backend/gpu/user_text.hpp"
#include "core/log.hpp"

namespace numcore::vulkan {
namespace {

/// Lets a #line directive name a file.
constexpr std::string_view named_lines = "#extension GL_GOOGLE_include_directive : require\n";

/// Finds a user's included files. glslang has no `#pragma once`, so that is done here.
class UserIncluder final : public glslang::TShader::Includer {
 public:
  explicit UserIncluder(const gpu::UserSource& source) : source_(source) {}

  IncludeResult* includeLocal(const char* name, const char* includer, std::size_t depth) override {
    if (source_.language == gpu::Language::portable && std::string_view(name) == gpu::math_header) {
      return keep(name, gpu::math_header_text());
    }
    const auto found =
        gpu::files_named(name, includer == source_.options.name ? source_.sources.front().file() : includer, source_);
    // With no name, a result's text is the error.
    if (found.empty()) return keep("", "there is no such file");
    if (depth > 64) return keep("", "includes are nested too deep");
    try {
      std::string text = Source(found.front()).text();
      constexpr std::string_view once = "#pragma once";
      if (const std::size_t at = gpu::without_comments(text).find(once); at != std::string::npos) {
        text.erase(at, once.size());
        if (!included_once_.insert(std::filesystem::weakly_canonical(found.front())).second) text.clear();
      }
      return keep(found.front(), std::move(text));
    } catch (const std::exception& error) {
      return keep("", error.what());  // glslang is built without exceptions.
    }
  }

  IncludeResult* includeSystem(const char* name, const char* includer, std::size_t depth) override {
    return includeLocal(name, includer, depth);
  }
  void releaseInclude(IncludeResult* /*result*/) override {}

 private:
  IncludeResult* keep(const std::string& name, std::string text) {
    const std::string& kept = texts_.emplace_back(std::move(text));
    return &results_.emplace_back(name, kept.data(), kept.size(), nullptr);
  }

  const gpu::UserSource& source_;
  std::deque<std::string> texts_;
  std::deque<IncludeResult> results_;
  std::set<std::filesystem::path> included_once_;
};

Glsl run_glslang(const std::string& name, const std::string& preamble, const std::string& source,
                 glslang::TShader::Includer& includer) {
  log(LogLevel::debug, "compiling {} to SPIR-V", name);
  [[maybe_unused]] static const bool initialised = glslang::InitializeProcess();
  glslang::TShader shader(EShLangCompute);
  const char* text = source.c_str();
  const char* text_name = name.c_str();
  shader.setStringsWithLengthsAndNames(&text, nullptr, &text_name, 1);
  shader.setPreamble(preamble.c_str());
  shader.setEnvInput(glslang::EShSourceGlsl, EShLangCompute, glslang::EShClientVulkan, 100);
  shader.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_2);
  shader.setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetSpv_1_5);
  const auto messages = static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules);
  if (!shader.parse(GetDefaultResources(), 460, ECoreProfile, false, false, messages, includer)) {
    fail(ErrorKind::compile, "glslang cannot compile {}:\n{}", name, shader.getInfoLog());
  }
  glslang::TProgram program;
  program.addShader(&shader);
  if (!program.link(messages)) fail(ErrorKind::compile, "glslang cannot link {}:\n{}", name, program.getInfoLog());
  glslang::SpvOptions options;
  options.disableOptimizer = true;  // Every driver optimises anyway.
  Glsl compiled{{}, shader.getInfoLog()};
  glslang::GlslangToSpv(*program.getIntermediate(EShLangCompute), compiled.words, &options);
  return compiled;
}

/// An entry holds the warnings, a zero byte, and the words.
template <class Compile>
Glsl through_cache(const gpu::CacheEntry& entry, Compile compile) {
  if (const auto cached = entry.read()) {
    Glsl compiled{{}, cached->substr(0, cached->find('\0'))};
    compiled.words.resize((cached->size() - compiled.warnings.size() - 1) / sizeof(std::uint32_t));
    std::memcpy(compiled.words.data(), cached->data() + compiled.warnings.size() + 1,
                std::span(compiled.words).size_bytes());
    return compiled;
  }
  Glsl compiled = compile();
  entry.write(compiled.warnings + '\0' + std::string(gpu::as_text(std::span(compiled.words))));
  return compiled;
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
  glslang::TShader::ForbidIncluder none;
  return through_cache({"glsl", NUMCORE_GLSLANG_VERSION, source}, [&] { return run_glslang(name, "", source, none); })
      .words;
}

Glsl compile_glsl(const gpu::UserSource& source, const std::string& dialect) {
  const std::string& name = source.options.name;
  const std::string& own = source.sources.front().text();
  const std::string definitions = gpu::define_lines(source.options);
  // glslang puts a preamble after the #version line. The dialect brings that line, and must not see the definitions.
  const std::string preamble = dialect.empty() ? std::string(named_lines) + definitions : "";
  const std::string text = dialect.empty() ? own : dialect + definitions + gpu::line_marker(1, name) + own;
  UserIncluder includer(source);
  const auto compile = [&] { return run_glslang(name, preamble, text, includer); };
  const std::optional<std::string> files = gpu::Survey(source).key;
  if (!files) return compile();
  const std::string math = dialect.empty() ? "" : gpu::math_header_text();
  return through_cache({"glsl", NUMCORE_GLSLANG_VERSION, name, preamble, text, *files, math}, compile);
}

}  // namespace numcore::vulkan
