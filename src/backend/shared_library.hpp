// Libraries that are opened at first use, so that libnumcore links none of them.
#pragma once

#include <bit>
#include <string>
#include <vector>

namespace numcore {

/// An open library. It is never closed: GPU drivers do not survive being unloaded.
class SharedLibrary {
 public:
  /// Opens the first candidate, a file name or a path, that loads. If none does, a `device` error gives the reason.
  explicit SharedLibrary(const std::vector<std::string>& candidates);

  /// Whether the process has already loaded a library of this name or path.
  [[nodiscard]] static bool is_loaded(const std::string& name) noexcept;

  /// The file that was loaded.
  [[nodiscard]] const std::string& path() const noexcept { return path_; }

  /// Points `function` at the symbol, or at null if this version of the library lacks it.
  template <class Function>
  void bind_optional(Function*& function, const char* name) const noexcept {
    function = std::bit_cast<Function*>(find(name));
  }

  /// The same, but a missing symbol is a `device` error.
  template <class Function>
  void bind(Function*& function, const char* name) const {
    bind_optional(function, name);
    if (function == nullptr) throw_missing(name);
  }

 private:
  [[nodiscard]] void* find(const char* name) const noexcept;
  [[noreturn]] void throw_missing(const char* name) const;

  void* handle_ = nullptr;
  std::string path_;
};

}  // namespace numcore
