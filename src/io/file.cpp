#include "io/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>
#include <system_error>

#include "backend/cpu/thread_pool.hpp"
#include "core/arithmetic.hpp"
#include "core/format.hpp"

namespace numcore::io {
namespace {

namespace fs = std::filesystem;
using Produce = FunctionRef<void(Write)>;

std::string last_error() { return std::generic_category().message(errno); }

void require_success(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category());
}

void write_to(const fs::path& path, const char* mode, Produce produce) {
  std::unique_ptr<std::FILE, void (*)(std::FILE*)> file(std::fopen(path.c_str(), mode),
                                                        [](std::FILE* open) { std::fclose(open); });
  require_success(file != nullptr);
  produce([&](std::span<const std::byte> part) {
    require_success(part.empty() || std::fwrite(part.data(), 1, part.size(), file.get()) == part.size());
  });
  // A full disk may show only now, when the buffer is flushed.
  require_success(std::fclose(file.release()) == 0);
}

void replace(const fs::path& target, const fs::file_status& old, Produce produce) {
  std::random_device entropy;
  // In the target's own folder, since a rename is atomic only within one file system.
  const fs::path temporary = target.parent_path() / format(".numcore-{:08x}{:08x}.tmp", entropy(), entropy());
  std::error_code ignored;
  try {
    write_to(temporary, "wbxe", produce);
    if (fs::exists(old)) fs::permissions(temporary, old.permissions(), ignored);
    fs::rename(temporary, target);
  } catch (...) {
    fs::remove(temporary, ignored);
    throw;
  }
}

}  // namespace

InputFile::InputFile(std::string_view operation, const fs::path& path)
    // Without O_NONBLOCK, opening a pipe would wait for a writer.
    : context_(format("{}: '{}'", operation, path.string())),
      descriptor_(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  if (descriptor_ < 0) refuse(last_error());
  struct stat status {};
  if (::fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode)) {
    ::close(descriptor_);
    refuse(S_ISDIR(status.st_mode) ? "it is a folder" : "it is not a regular file");
  }
  size_ = static_cast<std::uint64_t>(status.st_size);
}

InputFile::~InputFile() { ::close(descriptor_); }

void InputFile::read_at(std::uint64_t offset, std::span<std::byte> destination) const {
  // From the page cache, one core cannot fill memory as fast as several.
  constexpr std::size_t piece = std::size_t{8} << 20;
  if (destination.size() <= piece) return read_piece(offset, destination);
  cpu::parallel_for(
      static_cast<cpu::Index>(ceil_div(destination.size(), piece)), piece, [&](cpu::Index first, cpu::Index last) {
        const std::size_t start = first * piece;
        read_piece(offset + start, destination.subspan(start, std::min(last * piece, destination.size()) - start));
      });
}

void InputFile::read_piece(std::uint64_t offset, std::span<std::byte> destination) const {
  while (!destination.empty()) {
    const ssize_t count = ::pread(descriptor_, destination.data(), destination.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) refuse(count < 0 ? last_error() : "the file shrank while it was being read");
    offset += static_cast<std::uint64_t>(count);
    destination = destination.subspan(static_cast<std::size_t>(count));
  }
}

void InputFile::refuse(std::string_view cause) const { fail(ErrorKind::io, "{}: {}", context_, cause); }

void ByteReader::require(std::uint64_t size, std::string_view what) const {
  if (size <= remaining_) return;
  refuse(format("the file is cut short: {} takes {} bytes, but only {} are left", what, size, remaining_));
}

void ByteReader::read(std::span<std::byte> destination, std::string_view what) {
  require(destination.size(), what);
  remaining_ -= destination.size();
  if (!destination.empty()) fetch(destination);
}

std::string ByteReader::read_text(std::uint64_t size, std::string_view what) {
  require(size, what);
  std::string text(size, '\0');
  read(std::as_writable_bytes(std::span(text)), what);
  return text;
}

void ByteReader::refuse(std::string_view cause) const { fail(ErrorKind::io, "{}: {}", context_, cause); }

void write_file(std::string_view operation, const fs::path& path, Produce produce) {
  try {
    std::error_code ignored;
    const fs::file_status old = fs::status(path, ignored);
    if (!fs::exists(old)) return replace(path, old, produce);
    // A device or a pipe, such as /dev/null, is written to and never replaced.
    if (!fs::is_regular_file(old)) return write_to(path, "wbe", produce);
    // A rename would go through even where the file itself is read-only.
    const fs::path target = fs::canonical(path);
    write_to(target, "abe", [](Write) {});
    replace(target, old, produce);
  } catch (const std::system_error& error) {
    fail(ErrorKind::io, "{}: '{}': {}", operation, path.string(), error.code().message());
  }
}

void write_file(std::string_view operation, const fs::path& path,
                std::initializer_list<std::span<const std::byte>> parts) {
  write_file(operation, path, [&](Write write) {
    for (const std::span<const std::byte> part : parts) write(part);
  });
}

std::string suffix_of(const fs::path& path) {
  std::string suffix = path.extension();
  for (char& letter : suffix) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return suffix;
}

}  // namespace numcore::io
