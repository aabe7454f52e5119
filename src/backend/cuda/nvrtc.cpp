#include "backend/cuda/nvrtc.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>
#include <memory>

#include "backend/cuda/toolkit.hpp"
#include "backend/gpu/disk_cache.hpp"
#include "core/environment.hpp"
#include "core/log.hpp"

namespace numcore::cuda {
namespace {

SharedLibrary open_library(int newest_major) {
  try {
    const auto chosen = environment("NUMCORE_NVRTC");
    return SharedLibrary(chosen ? std::vector{*chosen} : toolkit_candidates("nvrtc", newest_major));
  } catch (const Error& error) {
    fail(ErrorKind::device, "NVRTC was not found ({}); install the CUDA toolkit, or set NUMCORE_NVRTC to its path",
         error.what());
  }
}

/// NVRTC opens its built-ins by name at its first compile, which fails off the library path unless they are loaded.
void load_builtins_beside(const std::filesystem::path& nvrtc, const std::string& version) {
  try {
    const SharedLibrary builtins({nvrtc.parent_path() / ("libnvrtc-builtins.so." + version)});
  } catch (const Error& error) {
    log(LogLevel::debug, "NVRTC's built-ins are not beside it: {}", error.what());
  }
}

/// Each piece after its length.
std::string joined(std::span<const std::string> pieces) {
  std::string text;
  for (const std::string& piece : pieces) (text += format("{} ", piece.size())) += piece;
  return text;
}

std::vector<std::string> pieces_of(std::string_view text) {
  std::vector<std::string> pieces;
  while (!text.empty()) {
    std::size_t size = 0;
    text.remove_prefix(
        static_cast<std::size_t>(std::from_chars(text.data(), text.data() + text.size(), size).ptr - text.data()) + 1);
    text.remove_prefix(pieces.emplace_back(text.substr(0, size)).size());
  }
  return pieces;
}

}  // namespace

Nvrtc::Nvrtc(int newest_major) : library_(open_library(newest_major)) {
#define NUMCORE_BIND(name) library_.bind(name, #name);
  NUMCORE_NVRTC_FUNCTIONS(NUMCORE_BIND)
#undef NUMCORE_BIND
  int major = 0;
  int minor = 0;
  check(nvrtcVersion(&major, &minor), "nvrtcVersion");
  version_ = format("{}.{}", major, minor);
  int count = 0;
  check(nvrtcGetNumSupportedArchs(&count), "nvrtcGetNumSupportedArchs");
  targets_.resize(static_cast<std::size_t>(count));
  check(nvrtcGetSupportedArchs(targets_.data()), "nvrtcGetSupportedArchs");
  load_builtins_beside(path(), version_);
}

int Nvrtc::newest_target(int limit) const noexcept {
  int newest = 0;
  for (const int target : targets_) newest = target <= limit ? std::max(newest, target) : newest;
  return newest;
}

Compiled Nvrtc::compile(const Compilation& job) const {
  std::vector options{
      format("--gpu-architecture={}{}", job.output == Output::ptx ? "compute" : "sm", to_string(job.target).substr(2))};
  options.insert(options.end(), job.options.begin(), job.options.end());
  if (!job.included) return run(job, options);

  std::string included = *job.included;
  for (const auto& header : job.headers) included += header.second;
  const gpu::CacheEntry entry{
      "nvrtc pieces", version_, joined(options), joined(job.templates), job.is_users ? job.name : "",
      job.source,     included};
  if (const auto cached = entry.read()) {
    std::vector<std::string> pieces = pieces_of(*cached);
    return {std::move(pieces.at(0)), std::move(pieces.at(1)), std::move(pieces.at(2)), pieces_of(pieces.at(3))};
  }
  Compiled compiled = run(job, options);
  entry.write(joined(std::array{compiled.ptx, compiled.cubin, compiled.log, joined(compiled.symbols)}));
  return compiled;
}

std::string Nvrtc::compile(const std::string& name, const std::string& source, Architecture target,
                           Output output) const {
  Compiled compiled = compile({name, source, target, output, {"--std=c++17", "--fmad=false"}});
  return std::move(output == Output::ptx ? compiled.ptx : compiled.cubin);
}

Compiled Nvrtc::run(const Compilation& job, const std::vector<std::string>& options) const {
  log(LogLevel::debug, "compiling {} for {}", job.name, job.target);
  std::vector<const char*> header_names;
  std::vector<const char*> headers;
  for (const auto& [name, text] : job.headers) {
    header_names.push_back(name);
    headers.push_back(text.c_str());
  }
  nvrtcProgram program = nullptr;
  check(nvrtcCreateProgram(&program, job.source.c_str(), job.is_users ? job.name.c_str() : "kernel.cu",
                           static_cast<int>(headers.size()), headers.data(), header_names.data()),
        "nvrtcCreateProgram");
  const std::unique_ptr<nvrtcProgram, decltype(nvrtcDestroyProgram)> owner(&program, nvrtcDestroyProgram);
  const auto fetch = [&](auto get_size, auto get) {
    std::size_t size = 0;
    check(get_size(program, &size), "reading a result's size");
    std::string bytes(size, '\0');
    check(get(program, bytes.data()), "reading a result");
    return bytes;
  };
  const auto fetch_text = [&](auto get_size, auto get) {
    const std::string text = fetch(get_size, get);
    return text.substr(0, text.find('\0'));
  };

  for (const std::string& name : job.templates)
    check(nvrtcAddNameExpression(program, name.c_str()), "nvrtcAddNameExpression");
  std::vector<const char*> pointers(options.size());
  std::ranges::transform(options, pointers.begin(), &std::string::c_str);
  const nvrtcResult result = nvrtcCompileProgram(program, static_cast<int>(pointers.size()), pointers.data());
  Compiled compiled;
  compiled.log = fetch_text(nvrtcGetProgramLogSize, nvrtcGetProgramLog);
  if (result != NVRTC_SUCCESS) {
    fail(ErrorKind::compile, "NVRTC cannot compile {} for {}: {}\n{}", job.name, job.target,
         nvrtcGetErrorString(result), compiled.log);
  }
  if (job.output == Output::ptx || job.is_users) compiled.ptx = fetch_text(nvrtcGetPTXSize, nvrtcGetPTX);
  if (job.output == Output::cubin) compiled.cubin = fetch(nvrtcGetCUBINSize, nvrtcGetCUBIN);
  for (const std::string& name : job.templates) {
    const char* symbol = nullptr;
    check(nvrtcGetLoweredName(program, name.c_str(), &symbol), "nvrtcGetLoweredName");
    compiled.symbols.emplace_back(symbol);
  }
  return compiled;
}

void Nvrtc::check(nvrtcResult result, const char* call) const {
  if (result != NVRTC_SUCCESS) fail(ErrorKind::compile, "NVRTC: {} failed: {}", call, nvrtcGetErrorString(result));
}

}  // namespace numcore::cuda
