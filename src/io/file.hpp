// Files as bytes. A failure is an `io` error that reads "operation: 'path': cause".
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace numcore::io {

struct CloseFile {
  void operator()(std::FILE* file) const noexcept { std::fclose(file); }
};
using FileHandle = std::unique_ptr<std::FILE, CloseFile>;

/// A regular file, read from front to back. Its size is known, so a header's claims can be checked before they are
/// believed.
class InputFile {
 public:
  InputFile(std::string_view operation, const std::filesystem::path& path);

  /// "operation: 'path'", to start a message with.
  [[nodiscard]] const std::string& context() const noexcept { return context_; }
  [[nodiscard]] std::uint64_t remaining() const noexcept { return remaining_; }

  /// Fails unless `size` bytes are left; `what` names them in the message.
  void require(std::uint64_t size, std::string_view what) const;
  void read(std::span<std::byte> destination, std::string_view what);
  [[nodiscard]] std::string read_text(std::uint64_t size, std::string_view what);

  [[noreturn]] void refuse(std::string_view cause) const;

 private:
  std::string context_;
  FileHandle file_;
  std::uint64_t remaining_ = 0;
};

/// Writes `parts` one after another. The file appears whole or not at all, and a failure leaves an older one intact.
void write_file(std::string_view operation, const std::filesystem::path& path,
                std::initializer_list<std::span<const std::byte>> parts);

}  // namespace numcore::io
