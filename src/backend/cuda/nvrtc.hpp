// NVRTC, the run-time CUDA compiler. It needs no GPU.
#pragma once

#include <nvrtc.h>

#include <optional>
#include <string>
#include <vector>

#include "backend/cuda_architecture.hpp"
#include "backend/shared_library.hpp"

namespace numcore::cuda {

#define NUMCORE_NVRTC_FUNCTIONS(X) \
  X(nvrtcVersion)                  \
  X(nvrtcGetErrorString)           \
  X(nvrtcGetNumSupportedArchs)     \
  X(nvrtcGetSupportedArchs)        \
  X(nvrtcCreateProgram)            \
  X(nvrtcDestroyProgram)           \
  X(nvrtcAddNameExpression)        \
  X(nvrtcCompileProgram)           \
  X(nvrtcGetLoweredName)           \
  X(nvrtcGetProgramLogSize)        \
  X(nvrtcGetProgramLog)            \
  X(nvrtcGetPTXSize)               \
  X(nvrtcGetPTX)                   \
  X(nvrtcGetCUBINSize)             \
  X(nvrtcGetCUBIN)

/// Machine code loads at once, under any driver of the same major version, but only on its own architecture.
enum class Output : bool { ptx, cubin };

struct Compilation {
  std::string name;
  std::string source;
  Architecture target;
  Output output;
  std::vector<std::string> options = {};
  std::vector<std::string> templates = {};
  /// What else the result depends on; nothing if that is not known, and then the cache is not used.
  std::optional<std::string> included = "";
  /// Files that exist only in memory: the name, then the text.
  std::vector<std::pair<const char*, std::string>> headers = {};
  /// A user's source is compiled under its own name, and its cubin comes with the PTX.
  bool is_users = false;
};

struct Compiled {
  std::string ptx;
  std::string cubin;
  std::string log;
  std::vector<std::string> symbols;  ///< Of the templates.
};

class Nvrtc {
 public:
  /// Opens `NUMCORE_NVRTC` if it is set; else the newest NVRTC up to that major version, from the library path or a
  /// toolkit's folder. If there is none, a `device` error says so.
  explicit Nvrtc(int newest_major);

  [[nodiscard]] const std::string& path() const noexcept { return library_.path(); }
  /// As "13.0".
  [[nodiscard]] const std::string& version() const noexcept { return version_; }
  /// The newest architecture up to `limit` that it compiles for; zero if there is none.
  [[nodiscard]] int newest_target(int limit) const noexcept;

  /// Goes through the disk cache. A failure is a `compile` error with the compiler's log.
  [[nodiscard]] Compiled compile(const Compilation& job) const;
  /// The image of a kernel in the dialect.
  [[nodiscard]] std::string compile(const std::string& name, const std::string& source, Architecture target,
                                    Output output) const;

 private:
  [[nodiscard]] Compiled run(const Compilation& job, const std::vector<std::string>& options) const;
  void check(nvrtcResult result, const char* call) const;

  SharedLibrary library_;
#define NUMCORE_DECLARE(name) decltype(&::name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)
  NUMCORE_NVRTC_FUNCTIONS(NUMCORE_DECLARE)
#undef NUMCORE_DECLARE
  std::string version_;
  std::vector<int> targets_;
};

}  // namespace numcore::cuda
