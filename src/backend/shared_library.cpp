#include "backend/shared_library.hpp"

#include <dlfcn.h>
#include <link.h>

#include "core/log.hpp"

namespace numcore {

SharedLibrary::SharedLibrary(const std::vector<std::string>& candidates) {
  std::string first_failure;
  for (const std::string& candidate : candidates) {
    handle_ = ::dlopen(candidate.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle_ != nullptr) {
      const link_map* loaded = nullptr;
      path_ = ::dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&loaded)) == 0 ? loaded->l_name : candidate;
      log(LogLevel::debug, "opened {}", path_);
      return;
    }
    const char* failure = ::dlerror();  // NOLINT(concurrency-mt-unsafe): its state is thread-local
    if (first_failure.empty() && failure != nullptr) first_failure = failure;
  }
  throw Error(ErrorKind::device, first_failure);
}

bool SharedLibrary::is_loaded(const std::string& name) noexcept {
  void* handle = ::dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (handle != nullptr) ::dlclose(handle);
  return handle != nullptr;
}

void* SharedLibrary::find(const char* name) const noexcept { return ::dlsym(handle_, name); }

void SharedLibrary::throw_missing(const char* name) const {
  fail(ErrorKind::device, "{} has no function {}; it is too old or damaged", path_, name);
}

}  // namespace numcore
