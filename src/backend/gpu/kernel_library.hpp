// Choosing how far to specialise a kernel, and loading each variant once.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "backend/gpu/driver.hpp"
#include "backend/gpu/variant.hpp"

namespace numcore::gpu {

/// A variant that is ready to launch.
struct Choice {
  const Kernel& kernel;
  const Program& program;
  std::string_view key;
  bool exact;
};

/// Compiling takes a tenth of a second, and a general kernel is a few times slower than an exact one. So the exact
/// one runs if it is listed in kernels/variants/, if the work is large, or once the same case has come up often.
/// Thread-safe; a thread waits only for the compilation that it needs.
class KernelLibrary {
 public:
  explicit KernelLibrary(Driver& driver) : driver_(driver) {}

  /// `work` is about the number of elements to move.
  [[nodiscard]] Choice choose(const Variant& variant, std::int64_t work);

  [[nodiscard]] bool may_compile() const;

  /// Loads a variant ahead of its first use.
  void preload(const ProgramRequest& request) { static_cast<void>(load(request)); }
  /// The keys of the listed variants that `choose` may pick on this device.
  [[nodiscard]] std::vector<std::string> listed_keys() const;
  /// The keys of those that are loaded, sorted.
  [[nodiscard]] std::vector<std::string> loaded_keys();

 private:
  struct Loaded {
    std::mutex mutex;
    std::unique_ptr<Program> program;
    std::string key;
  };

  struct Case {
    bool listed = false;
    int uses = 0;
    std::atomic<const Loaded*> exact = nullptr;
    std::atomic<const Loaded*> inexact = nullptr;
  };

  struct VariantHash {
    std::size_t operator()(const Variant& variant) const noexcept { return variant.hash(); }
  };

  [[nodiscard]] bool is_listed(std::string_view key) const;
  [[nodiscard]] bool runs_general(std::string_view key) const;
  [[nodiscard]] Level inexact_level(const Variant& variant) const;
  [[nodiscard]] const Loaded& load(const ProgramRequest& request);

  Driver& driver_;
  KernelRoute route_ = kernel_route();
  std::mutex mutex_;
  std::unordered_map<Variant, Case, VariantHash> cases_;
  std::unordered_map<std::string, Loaded> loaded_;
  std::set<std::string> ready_;  ///< The keys in `loaded_` whose loading has ended well.
};

}  // namespace numcore::gpu
