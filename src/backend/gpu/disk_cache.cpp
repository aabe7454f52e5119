#include "backend/gpu/disk_cache.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <fstream>
#include <limits>
#include <vector>

#include "core/environment.hpp"
#include "core/log.hpp"
#include "numcore/cache.hpp"

namespace numcore::gpu {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t largest_entry = std::uintmax_t{256} << 20;
constexpr int default_mebibytes = 1024;
/// No writer takes this long, so an older partial file was left by one that died.
constexpr std::chrono::hours longest_write{1};

constexpr std::string_view entry_suffix = ".kernel";
constexpr std::string_view partial_suffix = ".partial";
constexpr std::size_t hash_digits = 32;

// Atomics and no mutex, so that a forked child finds nothing locked.
std::atomic<std::uint64_t> hits = 0;
std::atomic<std::uint64_t> misses = 0;
std::atomic<std::int64_t> chosen_limit = -1;
/// What this process may still write before it measures the folder again.
std::atomic<std::int64_t> allowance = 0;

/// 128-bit FNV-1a (Fowler, Noll and Vo), in hexadecimal. Each piece's length goes in too, so pieces cannot run
/// together.
std::string hash_of(std::initializer_list<std::string_view> pieces) {
  using Wide = __uint128_t;
  constexpr Wide prime = (Wide{1} << 88) + 0x13B;
  Wide hash = (Wide{0x6C62272E07BB0142} << 64) + 0x62B821756295C58D;
  for (const std::string_view piece : pieces) {
    hash = (hash ^ piece.size()) * prime;
    for (const char byte : piece) hash = (hash ^ static_cast<unsigned char>(byte)) * prime;
  }
  return format("{:016x}{:016x}", static_cast<std::uint64_t>(hash >> 64), static_cast<std::uint64_t>(hash));
}

/// The checksum covers the name, so an entry under another's name is a miss too.
std::string header_of(std::string_view name, std::string_view content) {
  return format("numcore {:016x} {}\n", content.size(), hash_of({name, content}));
}

std::uint64_t size_limit() {
  if (const std::int64_t chosen = chosen_limit; chosen >= 0) return chosen;
  const int mebibytes =
      environment_integer("NUMCORE_CACHE_MIB", 0, std::numeric_limits<int>::max()).value_or(default_mebibytes);
  return static_cast<std::uint64_t>(mebibytes) << 20;
}

struct StoredFile {
  fs::path path;
  std::uint64_t bytes;
  fs::file_time_type last_used;
};

/// The regular files whose names are a hash and then `suffix`. The folder may hold anything else.
std::vector<StoredFile> files_in(const fs::path& folder, std::string_view suffix) {
  std::vector<StoredFile> files;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (name.find_first_not_of("0123456789abcdef") != hash_digits || name.substr(hash_digits) != suffix) continue;
    std::error_code vanished;
    if (!fs::is_regular_file(entry->symlink_status(vanished))) continue;
    const std::uint64_t bytes = entry->file_size(vanished);
    if (!vanished) files.push_back({entry->path(), bytes, entry->last_write_time(vanished)});
  }
  return files;
}

std::uint64_t total_bytes(const std::vector<StoredFile>& files) {
  std::uint64_t total = 0;
  for (const StoredFile& file : files) total += file.bytes;
  return total;
}

void remove_abandoned_files(const fs::path& folder) {
  std::error_code ignored;
  for (const StoredFile& file : files_in(folder, partial_suffix)) {
    if (file.last_used < fs::file_time_type::clock::now() - longest_write) fs::remove(file.path, ignored);
  }
}

// Listing the folder costs as much as a small compilation, so a trim leaves a sixteenth of the limit free, and the
// next comes when this process has used that up.
void trim(const fs::path& folder, std::uint64_t limit) {
  remove_abandoned_files(folder);
  std::vector<StoredFile> files = files_in(folder, entry_suffix);
  std::uint64_t total = total_bytes(files);
  const std::uint64_t slack = limit / 16;
  if (total > limit) {
    std::ranges::sort(files, {}, &StoredFile::last_used);
    for (const StoredFile& file : files) {
      if (total <= limit - slack) break;
      std::error_code error;
      fs::remove(file.path, error);
      if (!error) total -= file.bytes;
    }
  }
  allowance = static_cast<std::int64_t>(std::min(slack, limit - std::min(total, limit)));
}

std::optional<std::string> read_checked(const fs::path& folder, const std::string& name) {
  const fs::path path = folder / name;
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (error) return std::nullopt;

  const std::size_t header_size = header_of({}, {}).size();
  if (size >= header_size && size <= largest_entry) {
    std::string whole(size, '\0');
    std::ifstream(path, std::ios::binary).read(whole.data(), static_cast<std::streamsize>(size));
    std::string content = whole.substr(header_size);
    if (whole.starts_with(header_of(name, content))) {
      fs::last_write_time(path, fs::file_time_type::clock::now(), error);  // A read-only cache serves all the same.
      return content;
    }
  }
  log(LogLevel::info, "kernel cache: ignoring the damaged entry {}", path.string());
  return std::nullopt;
}

/// Puts the whole file in place, or leaves nothing behind.
bool write_atomically(const fs::path& path, std::string_view bytes) {
  const auto now = std::chrono::system_clock::now().time_since_epoch().count();
  const std::string writer = format("{} {}", ::gettid(), now);
  const fs::path partial = path.parent_path() / (hash_of({path.native(), writer}) += partial_suffix);
  // Readable by all, unlike mkstemp's files: one user may fill a cache for another, as when an image is built.
  const int descriptor = ::open(partial.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
  if (descriptor < 0) return false;
  const bool written = ::write(descriptor, bytes.data(), bytes.size()) == std::ssize(bytes);
  if (::close(descriptor) == 0 && written && ::rename(partial.c_str(), path.c_str()) == 0) return true;
  ::unlink(partial.c_str());
  return false;
}

}  // namespace

std::optional<fs::path> cache_folder() {
  if (const auto folder = environment("NUMCORE_CACHE_DIR")) return *folder;
  if (const auto folder = environment("XDG_CACHE_HOME")) return fs::path(*folder) / "numcore";
  if (const auto home = environment("HOME")) return fs::path(*home) / ".cache" / "numcore";
  return std::nullopt;
}

CacheEntry::CacheEntry(std::initializer_list<std::string_view> inputs) : name_(hash_of(inputs) += entry_suffix) {}

std::optional<std::string> CacheEntry::read() const {
  const auto folder = cache_folder();
  std::optional<std::string> content = folder ? read_checked(*folder, name_) : std::nullopt;
  ++(content ? hits : misses);
  return content;
}

void CacheEntry::write(std::string_view content) const {
  const auto folder = cache_folder();
  const std::uint64_t limit = size_limit();
  const std::string whole = header_of(name_, content) += content;
  if (!folder || whole.size() > std::min<std::uint64_t>(limit, largest_entry)) return;
  std::error_code error;
  fs::create_directories(*folder, error);
  if (!write_atomically(*folder / name_, whole)) {
    log(LogLevel::info, "kernel cache: cannot write to {}; set NUMCORE_CACHE_DIR", folder->string());
    return;
  }
  // The file system's own clock ticks too slowly to order this write among the reads around it.
  fs::last_write_time(*folder / name_, fs::file_time_type::clock::now(), error);
  const std::int64_t left = allowance -= std::ssize(whole);
  if (left < 0) trim(*folder, limit);
}

}  // namespace numcore::gpu

namespace numcore::cache {

Usage usage() {
  const auto folder = gpu::cache_folder();
  if (!folder) return {.limit = gpu::size_limit()};
  const auto files = gpu::files_in(*folder, gpu::entry_suffix);
  return {*folder, files.size(), gpu::total_bytes(files), gpu::size_limit()};
}

void clear() {
  const auto folder = gpu::cache_folder();
  if (!folder) return;
  gpu::remove_abandoned_files(*folder);
  for (const gpu::StoredFile& file : gpu::files_in(*folder, gpu::entry_suffix)) {
    std::error_code error;
    std::filesystem::remove(file.path, error);
    if (error) fail(ErrorKind::io, "cache::clear: cannot remove {}: {}", file.path.string(), error.message());
  }
}

void set_limit(std::uint64_t bytes) {
  gpu::chosen_limit =
      static_cast<std::int64_t>(std::min<std::uint64_t>(bytes, std::numeric_limits<std::int64_t>::max()));
  if (const auto folder = gpu::cache_folder()) gpu::trim(*folder, gpu::size_limit());
}

Activity activity() noexcept { return {gpu::hits, gpu::misses}; }

}  // namespace numcore::cache
