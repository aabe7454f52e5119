#include "io/file.hpp"

#include <cerrno>
#include <random>
#include <system_error>

#include "core/format.hpp"

namespace numcore::io {
namespace {

namespace fs = std::filesystem;
using Parts = std::initializer_list<std::span<const std::byte>>;

std::error_code last_error() { return {errno, std::generic_category()}; }

std::error_code write_parts(const fs::path& path, const char* mode, Parts parts) {
  FileHandle file(std::fopen(path.c_str(), mode));
  if (!file) return last_error();
  for (const std::span<const std::byte> part : parts) {
    if (!part.empty() && std::fwrite(part.data(), 1, part.size(), file.get()) != part.size()) return last_error();
  }
  // A full disk may show only now, when the buffer is flushed.
  return std::fclose(file.release()) == 0 ? std::error_code() : last_error();
}

std::error_code replace(const fs::path& target, const fs::file_status& old, Parts parts) {
  std::random_device entropy;
  // In the target's own folder, since a rename is atomic only within one file system.
  const fs::path temporary = target.parent_path() / format(".numcore-{:08x}{:08x}.tmp", entropy(), entropy());
  std::error_code error = write_parts(temporary, "wbxe", parts);
  std::error_code ignored;
  if (!error && fs::exists(old)) fs::permissions(temporary, old.permissions(), ignored);
  if (!error) fs::rename(temporary, target, error);
  if (error) fs::remove(temporary, ignored);
  return error;
}

}  // namespace

InputFile::InputFile(std::string_view operation, const fs::path& path)
    : context_(format("{}: '{}'", operation, path.string())) {
  std::error_code error;
  // Checked before opening, which on a pipe would wait for a writer.
  const fs::file_status status = fs::status(path, error);
  if (error) refuse(error.message());
  if (!fs::is_regular_file(status)) refuse(fs::is_directory(status) ? "it is a folder" : "it is not a regular file");
  remaining_ = fs::file_size(path, error);
  if (error) refuse(error.message());
  file_.reset(std::fopen(path.c_str(), "rbe"));
  if (!file_) refuse(last_error().message());
}

void InputFile::require(std::uint64_t size, std::string_view what) const {
  if (size <= remaining_) return;
  refuse(format("the file is cut short: {} takes {} bytes, but only {} are left", what, size, remaining_));
}

void InputFile::read(std::span<std::byte> destination, std::string_view what) {
  require(destination.size(), what);
  if (destination.empty()) return;
  if (std::fread(destination.data(), 1, destination.size(), file_.get()) != destination.size()) {
    refuse(std::ferror(file_.get()) != 0 ? last_error().message() : "the file shrank while it was being read");
  }
  remaining_ -= destination.size();
}

std::string InputFile::read_text(std::uint64_t size, std::string_view what) {
  require(size, what);
  std::string text(size, '\0');
  read(std::as_writable_bytes(std::span(text)), what);
  return text;
}

void InputFile::refuse(std::string_view cause) const { fail(ErrorKind::io, "{}: {}", context_, cause); }

void write_file(std::string_view operation, const fs::path& path, Parts parts) {
  std::error_code error;
  const fs::file_status old = fs::status(path, error);
  if (!fs::exists(old)) {
    error = replace(path, old, parts);
  } else if (!fs::is_regular_file(old)) {
    // A device or a pipe, such as /dev/null, is written to and never replaced.
    error = write_parts(path, "wbe", parts);
  } else if (const fs::path target = fs::canonical(path, error); !error) {
    // A rename would go through even where the file itself is read-only.
    error = write_parts(target, "abe", {});
    if (!error) error = replace(target, old, parts);
  }
  if (error) fail(ErrorKind::io, "{}: '{}': {}", operation, path.string(), error.message());
}

}  // namespace numcore::io
