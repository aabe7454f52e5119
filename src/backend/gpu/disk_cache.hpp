// Compiled kernels on disk, shared between processes.
//
// An entry is one file, named by the hash of all that went into it, with a header that holds its length and
// checksum. It is written under a unique name and renamed. The cache is disposable: every failure is a miss.
// A file's modification time is that of its last use, which decides what goes when the cache is over its limit.
#pragma once

#include <filesystem>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace numcore::gpu {

/// `NUMCORE_CACHE_DIR`, else numcore/ in the user's cache folder; nothing if there is neither.
[[nodiscard]] std::optional<std::filesystem::path> cache_folder();

/// The bytes of an array, as a cache entry takes them.
template <class T, std::size_t Extent>
[[nodiscard]] std::string_view as_text(std::span<T, Extent> items) noexcept {
  return {reinterpret_cast<const char*>(items.data()), items.size_bytes()};
}

class CacheEntry {
 public:
  /// The entry for these inputs: source, options, target and compiler version.
  CacheEntry(std::initializer_list<std::string_view> inputs);

  [[nodiscard]] std::optional<std::string> read() const;
  void write(std::string_view content) const;

 private:
  std::string name_;
};

}  // namespace numcore::gpu
