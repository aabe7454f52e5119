// The GPU kernels that are compiled at run time: compiling them ahead of need, and the disk cache that keeps them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "numcore/device.hpp"
#include "numcore/dims.hpp"

namespace numcore::cache {

struct Usage {
  std::filesystem::path folder = {};  ///< Empty if no variable names one, and nothing is kept.
  std::size_t entries = 0;
  std::uint64_t bytes = 0;
  std::uint64_t limit = 0;
};

/// What is on disk now. Other programs' files in the folder are never counted, and never removed.
[[nodiscard]] NUMCORE_API Usage usage();

/// Removes every entry. Loaded kernels stay loaded. An entry that cannot be removed is an `io` error.
NUMCORE_API void clear();

/// Caps the cache for this process, in place of `NUMCORE_CACHE_MIB`, and trims it now. The entries that were used
/// longest ago go first. With a limit of zero nothing is kept.
NUMCORE_API void set_limit(std::uint64_t bytes);

/// Look-ups by this process so far. A compiler runs after each miss, and at no other time.
struct Activity {
  std::uint64_t hits = 0;
  std::uint64_t misses = 0;
};

[[nodiscard]] NUMCORE_API Activity activity() noexcept;

// A variant is named as in `diagnostics::Launch`: its source file, then its definitions. The CPU has none.

/// The variants that `device` runs from their first use, which serve the commonest cases.
[[nodiscard]] NUMCORE_API std::vector<std::string> listed_variants(Device device = current_device());

/// The variants that this process has loaded on `device`, sorted.
[[nodiscard]] NUMCORE_API std::vector<std::string> loaded_variants(Device device = current_device());

/// The variants in a file, one a line, as `NUMCORE_RECORD_KERNELS` writes them.
[[nodiscard]] NUMCORE_API std::vector<std::string> read_variants(const std::filesystem::path& path);

struct Progress {
  std::size_t done = 0;
  std::size_t total = 0;
  std::string_view variant = {};  ///< The one that has just been loaded.
};

struct WarmOptions {
  ByName by_name = {};
  /// By default the current one.
  std::optional<Device> device = {};
  /// By default the listed ones. Repeats and empty names are passed over.
  std::optional<std::vector<std::string>> variants = {};
  /// Only the variants that match this shell pattern, such as "*gemm*BF16*".
  std::string pattern = "*";
  /// By default as many as the CPU backend has.
  std::optional<Int> threads = {};
  /// Called after each variant, one call at a time, from any thread. An exception from it stops the work.
  std::function<void(const Progress&)> progress = {};
};

struct WarmReport {
  std::size_t loaded = 0;
  std::size_t skipped = 0;  ///< They are for another kind of device, or name a user's or a vendor's kernel.
};

/// Loads variants in parallel, compiling those that the cache lacks, so that no later call waits for them.
/// A malformed name is a `value` error, and one that does not compile a `compile` error.
NUMCORE_API WarmReport warm(const WarmOptions& options = {});

}  // namespace numcore::cache
