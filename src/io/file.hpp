// Files as bytes. A failure is an `io` error that reads "operation: 'path': cause".
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

#include "core/function_ref.hpp"

namespace numcore::io {

/// An open regular file, which threads may read at once.
class InputFile {
 public:
  InputFile(std::string_view operation, const std::filesystem::path& path);
  ~InputFile();
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  /// "operation: 'path'", to start a message with.
  [[nodiscard]] const std::string& context() const noexcept { return context_; }
  [[nodiscard]] std::uint64_t size() const noexcept { return size_; }
  [[nodiscard]] int descriptor() const noexcept { return descriptor_; }

  void read_at(std::uint64_t offset, std::span<std::byte> destination) const;
  [[noreturn]] void refuse(std::string_view cause) const;

 private:
  void read_piece(std::uint64_t offset, std::span<std::byte> destination) const;

  std::string context_;
  int descriptor_ = -1;
  std::uint64_t size_ = 0;
};

/// Bytes that are read from front to back. Their number is known, so a header's claims can be checked before they are
/// believed.
class ByteReader {
 public:
  ByteReader(std::string context, std::uint64_t size) : context_(std::move(context)), remaining_(size) {}
  virtual ~ByteReader() = default;
  ByteReader(const ByteReader&) = delete;
  ByteReader& operator=(const ByteReader&) = delete;

  [[nodiscard]] const std::string& context() const noexcept { return context_; }
  [[nodiscard]] std::uint64_t remaining() const noexcept { return remaining_; }

  /// Fails unless `size` bytes are left; `what` names them in the message.
  void require(std::uint64_t size, std::string_view what) const;
  void read(std::span<std::byte> destination, std::string_view what);
  [[nodiscard]] std::string read_text(std::uint64_t size, std::string_view what);

  /// A little-endian integer, as the host's are.
  template <class Integer>
  [[nodiscard]] Integer read_integer(std::string_view what) {
    Integer value{};
    read(std::as_writable_bytes(std::span(&value, 1)), what);
    return value;
  }

  [[noreturn]] void refuse(std::string_view cause) const;

 private:
  /// Gets the next bytes. `remaining()` no longer counts them.
  virtual void fetch(std::span<std::byte> destination) = 0;

  std::string context_;
  std::uint64_t remaining_;
};

/// A file from `offset` to its end.
class FileReader final : public ByteReader {
 public:
  explicit FileReader(const InputFile& file, std::uint64_t offset = 0)
      : ByteReader(file.context(), offset < file.size() ? file.size() - offset : 0), file_(file) {}

  [[nodiscard]] std::uint64_t offset() const noexcept { return file_.size() - remaining(); }

 private:
  void fetch(std::span<std::byte> destination) override { file_.read_at(offset() - destination.size(), destination); }

  const InputFile& file_;
};

/// Takes the next bytes of a file.
using Write = FunctionRef<void(std::span<const std::byte>)>;

[[nodiscard]] inline std::span<const std::byte> bytes_of(std::string_view text) {
  return std::as_bytes(std::span(text));
}

/// Writes what `produce` gives. The file appears whole or not at all, and a failure leaves an older one intact.
void write_file(std::string_view operation, const std::filesystem::path& path, FunctionRef<void(Write)> produce);
/// The same for `parts`, one after another.
void write_file(std::string_view operation, const std::filesystem::path& path,
                std::initializer_list<std::span<const std::byte>> parts);

/// In lower case, with its dot.
[[nodiscard]] std::string suffix_of(const std::filesystem::path& path);

}  // namespace numcore::io
