// The one loader of vendor libraries. A library is a struct of function pointers with a row that says how to fill it.
#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "backend/shared_library.hpp"
#include "core/immortal.hpp"
#include "numcore/vendor.hpp"

namespace numcore {

/// The calling thread's policy; `never` under `NUMCORE_VENDOR=off`.
[[nodiscard]] UseVendors vendor_policy();

/// A function of a library, and the pointer that is to hold it.
class VendorSymbol {
 public:
  template <class Function>
  VendorSymbol(const char* name, Function*& pointer)
      : bind_([name, &pointer](const SharedLibrary& library, bool is_required) {
          is_required ? library.bind(pointer, name) : library.bind_optional(pointer, name);
        }) {}

  void bind(const SharedLibrary& library, bool is_required) const { bind_(library, is_required); }

 private:
  std::function<void(const SharedLibrary&, bool)> bind_;
};

/// Whether the process had a library loaded before numcore looked. If so, its settings are not numcore's to change.
enum class Origin : bool { opened_here, shared };

struct VendorRow {
  const char* name;
  DeviceKind backend;
  const char* variable;              ///< If set, the only file that is tried.
  std::vector<std::string> files;    ///< With their versions, the best first.
  std::vector<std::string> folders;  ///< Searched after the library path.
  std::vector<VendorSymbol> required;
  std::vector<VendorSymbol> optional;  ///< Null where the library lacks them.
  /// Makes a bound library ready and returns its version, or refuses it with an `Error`.
  std::function<std::string(Origin)> accept;
  const char* substitute = "numcore's own kernels";  ///< What does the work without it, for the log.
};

/// What came of looking for a row's library. A copy that the process has already loaded comes first, so that there are
/// never two. If there is none that works, one line of the log says why.
class VendorState {
 public:
  explicit VendorState(const VendorRow& row);

  [[nodiscard]] bool is_usable() const noexcept { return found_.problem.empty() && !has_failed_; }
  [[nodiscard]] VendorLibrary describe() const;
  /// Stops using a library that has failed at its work, with one line in the log.
  void give_up(std::string_view reason);

 private:
  VendorLibrary found_;
  std::atomic<bool> has_failed_ = false;
};

template <class Api>
struct Vendor {
  Api api;
  VendorState state{api.row()};
};

/// The library whose functions `Api` holds and whose row `Api::row()` gives. The first call opens it, and other threads
/// wait for that.
template <class Api>
[[nodiscard]] Vendor<Api>& vendor() {
  return immortal<Vendor<Api>>();
}

}  // namespace numcore
