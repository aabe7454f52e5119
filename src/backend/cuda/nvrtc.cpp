#include "backend/cuda/nvrtc.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <memory>

#include "backend/gpu/disk_cache.hpp"
#include "core/environment.hpp"
#include "core/log.hpp"

namespace numcore::cuda {
namespace {

namespace fs = std::filesystem;

constexpr int oldest_major = 12;

/// The entries of `folder` whose names start with `prefix`, the last in order first.
std::vector<std::string> entries_starting(const fs::path& folder, std::string_view prefix) {
  std::vector<std::string> found;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    if (entry->path().filename().string().starts_with(prefix)) found.push_back(entry->path());
  }
  std::ranges::sort(found, std::greater());
  return found;
}

std::vector<std::string> candidates(int newest_major) {
  if (const auto chosen = environment("NUMCORE_NVRTC")) return {*chosen};
  std::vector<std::string> toolkits;
  for (const char* variable : {"CUDA_PATH", "CUDAToolkit_ROOT"}) {
    if (const auto folder = environment(variable)) toolkits.push_back(*folder);
  }
  for (const std::string& folder : entries_starting("/usr/local", "cuda")) toolkits.push_back(folder);
  toolkits.emplace_back("/opt/cuda");

  std::vector<std::string> names;
  for (int major = std::max(newest_major, oldest_major); major >= oldest_major; --major) {
    names.push_back(format("libnvrtc.so.{}", major));
    for (const std::string& toolkit : toolkits) names.push_back(format("{}/lib64/libnvrtc.so.{}", toolkit, major));
  }
  return names;
}

SharedLibrary open_library(int newest_major) {
  try {
    return SharedLibrary(candidates(newest_major));
  } catch (const Error& error) {
    fail(ErrorKind::device, "NVRTC was not found ({}); install the CUDA toolkit, or set NUMCORE_NVRTC to its path",
         error.what());
  }
}

/// NVRTC opens its built-ins by name at its first compile, which fails off the library path unless they are loaded.
void load_builtins_beside(const fs::path& nvrtc, const std::string& version) {
  try {
    const SharedLibrary builtins({nvrtc.parent_path() / ("libnvrtc-builtins.so." + version)});
  } catch (const Error& error) {
    log(LogLevel::debug, "NVRTC's built-ins are not beside it: {}", error.what());
  }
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

std::string Nvrtc::compile(const std::string& name, const std::string& source, Architecture target,
                           Output output) const {
  const std::string architecture =
      format("--gpu-architecture={}{}", output == Output::ptx ? "compute" : "sm", to_string(target).substr(2));
  const std::array options{architecture.c_str(), "--std=c++17", "--fmad=false"};
  const gpu::CacheEntry entry{"nvrtc", version_, options[0], options[1], options[2], source};
  if (auto cached = entry.read()) return std::move(*cached);

  log(LogLevel::debug, "compiling {} for {}", name, target);
  nvrtcProgram program = nullptr;
  check(nvrtcCreateProgram(&program, source.c_str(), "kernel.cu", 0, nullptr, nullptr), "nvrtcCreateProgram");
  const std::unique_ptr<nvrtcProgram, decltype(nvrtcDestroyProgram)> owner(&program, nvrtcDestroyProgram);
  const auto fetch = [&](auto get_size, auto get) {
    std::size_t size = 0;
    check(get_size(program, &size), "reading a result's size");
    std::string bytes(size, '\0');
    check(get(program, bytes.data()), "reading a result");
    return bytes;
  };
  if (const nvrtcResult result = nvrtcCompileProgram(program, options.size(), options.data());
      result != NVRTC_SUCCESS) {
    fail(ErrorKind::compile, "NVRTC cannot compile {} for {}: {}\n{}", name, target, nvrtcGetErrorString(result),
         fetch(nvrtcGetProgramLogSize, nvrtcGetProgramLog).c_str());
  }
  std::string image =
      output == Output::ptx ? fetch(nvrtcGetPTXSize, nvrtcGetPTX) : fetch(nvrtcGetCUBINSize, nvrtcGetCUBIN);
  entry.write(image);
  return image;
}

void Nvrtc::check(nvrtcResult result, const char* call) const {
  if (result != NVRTC_SUCCESS) fail(ErrorKind::compile, "NVRTC: {} failed: {}", call, nvrtcGetErrorString(result));
}

}  // namespace numcore::cuda
