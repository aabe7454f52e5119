#include "backend/gpu/disk_cache.hpp"

#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <fstream>

#include "core/environment.hpp"
#include "core/log.hpp"

namespace numcore::gpu {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t largest_entry = std::uintmax_t{256} << 20;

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

}  // namespace

std::optional<fs::path> cache_folder() {
  if (const auto folder = environment("NUMCORE_CACHE_DIR")) return *folder;
  if (const auto folder = environment("XDG_CACHE_HOME")) return fs::path(*folder) / "numcore";
  if (const auto home = environment("HOME")) return fs::path(*home) / ".cache" / "numcore";
  return std::nullopt;
}

CacheEntry::CacheEntry(std::initializer_list<std::string_view> inputs) : name_(hash_of(inputs) + ".kernel") {}

std::optional<std::string> CacheEntry::read() const {
  const auto folder = cache_folder();
  if (!folder) return std::nullopt;
  std::error_code error;
  const std::uintmax_t size = fs::file_size(*folder / name_, error);
  if (error) return std::nullopt;

  const std::size_t header_size = header_of({}, {}).size();
  if (size >= header_size && size <= largest_entry) {
    std::string whole(size, '\0');
    std::ifstream(*folder / name_, std::ios::binary).read(whole.data(), static_cast<std::streamsize>(size));
    std::string content = whole.substr(header_size);
    if (whole.starts_with(header_of(name_, content))) return content;
  }
  log(LogLevel::info, "kernel cache: ignoring the damaged entry {}", (*folder / name_).string());
  return std::nullopt;
}

void CacheEntry::write(std::string_view content) const {
  const auto folder = cache_folder();
  if (!folder) return;
  std::error_code error;
  fs::create_directories(*folder, error);
  std::string temporary = (*folder / (name_ + ".XXXXXX")).string();
  const int descriptor = ::mkstemp(temporary.data());
  bool stored = descriptor >= 0;
  if (stored) {
    const std::string whole = header_of(name_, content) + std::string(content);
    stored = ::write(descriptor, whole.data(), whole.size()) == std::ssize(whole);
    stored = ::close(descriptor) == 0 && stored;
    if (stored) fs::rename(temporary, *folder / name_, error);
    stored = stored && !error;
    if (!stored) fs::remove(temporary, error);
  }
  if (!stored) log(LogLevel::info, "kernel cache: cannot write to {}; set NUMCORE_CACHE_DIR", folder->string());
}

}  // namespace numcore::gpu
