// A user's code, read from a file.

#include <cerrno>
#include <fstream>

#include "core/format.hpp"
#include "numcore/module.hpp"

namespace numcore {

Source::Source(std::span<const std::uint32_t> words)
    : text_(reinterpret_cast<const char*>(words.data()), words.size_bytes()) {}

Source::Source(const std::filesystem::path& file) : file_(file) {
  constexpr std::uintmax_t largest = std::uintmax_t{256} << 20;
  const auto refuse = [&](const std::string& cause) {
    fail(ErrorKind::io, "cannot read '{}': {}", file.string(), cause);
  };
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(file, error);
  if (error) refuse(error.message());
  if (size > largest) refuse(format("it has {}, and code may have {}", format_bytes(size), format_bytes(largest)));
  text_.resize(size);
  if (!std::ifstream(file, std::ios::binary).read(text_.data(), static_cast<std::streamsize>(size))) {
    refuse(std::generic_category().message(errno));
  }
  if (text_.starts_with("\xEF\xBB\xBF")) text_.erase(0, 3);  // No compiler wants a byte-order mark.
}

}  // namespace numcore
