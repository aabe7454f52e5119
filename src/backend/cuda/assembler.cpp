#include "backend/cuda/assembler.hpp"

#include <array>
#include <cstdint>
#include <memory>

#include "backend/cuda/nvrtc.hpp"
#include "backend/cuda/toolkit.hpp"
#include "core/format.hpp"

namespace numcore::cuda {
namespace {

/// Declared here because nvJitLink.h binds each name to one release. The library exports the plain names from 12.3 on.
struct JitLink {
  struct Linker;
  static constexpr int ptx_input = 2;

  explicit JitLink(int newest_major) : library(toolkit_candidates("nvJitLink", newest_major)) {
    library.bind(create, "nvJitLinkCreate");
    library.bind(destroy, "nvJitLinkDestroy");
    library.bind(add_data, "nvJitLinkAddData");
    library.bind(complete, "nvJitLinkComplete");
    library.bind(errors_size, "nvJitLinkGetErrorLogSize");
    library.bind(errors, "nvJitLinkGetErrorLog");
    library.bind(report_size, "nvJitLinkGetInfoLogSize");
    library.bind(report, "nvJitLinkGetInfoLog");
  }

  SharedLibrary library;
  int (*create)(Linker**, std::uint32_t, const char**) = nullptr;
  int (*destroy)(Linker**) = nullptr;
  int (*add_data)(Linker*, int, const void*, std::size_t, const char*) = nullptr;
  int (*complete)(Linker*) = nullptr;
  int (*errors_size)(Linker*, std::size_t*) = nullptr;
  int (*errors)(Linker*, char*) = nullptr;
  int (*report_size)(Linker*, std::size_t*) = nullptr;
  int (*report)(Linker*, char*) = nullptr;
};

JitLink open_jit_link(int newest_major) {
  try {
    return JitLink(newest_major);
  } catch (const Error& error) {
    fail(ErrorKind::device, "assembling PTX needs nvJitLink ({}); install the toolkit of CUDA 12.3 or later",
         error.what());
  }
}

}  // namespace

std::string assembler_report(const std::string& name, const std::string& ptx, Architecture target, int newest_major) {
  const JitLink api = open_jit_link(newest_major);
  const std::string architecture = format("-arch={}", target);
  // A cached result would come with no report. Releases that have no cache refuse that last option.
  std::array options{architecture.c_str(), "-Xptxas=-v", "-verbose", "-no-cache"};
  JitLink::Linker* linker = nullptr;
  const std::unique_ptr<JitLink::Linker*, int (*)(JitLink::Linker**)> owner(&linker, api.destroy);
  if (api.create(&linker, options.size(), options.data()) != 0) {
    api.destroy(&linker);
    if (api.create(&linker, options.size() - 1, options.data()) != 0)
      fail(ErrorKind::compile, "{} cannot assemble for {}", api.library.path(), target);
  }
  const auto fetch = [&](auto get_size, auto get) {
    std::size_t size = 0;
    get_size(linker, &size);
    std::string text(size + 1, '\0');
    if (size > 0) get(linker, text.data());
    return text.substr(0, text.find('\0'));
  };
  if (api.add_data(linker, JitLink::ptx_input, ptx.c_str(), ptx.size() + 1, name.c_str()) != 0 ||
      api.complete(linker) != 0) {
    fail(ErrorKind::compile, "{} does not assemble for {}:\n{}", name, target, fetch(api.errors_size, api.errors));
  }
  return fetch(api.report_size, api.report);
}

}  // namespace numcore::cuda
