// Zip archives, after PKWARE's APPNOTE: stored and deflated members, with the 64-bit extensions.
#pragma once

#include <memory>
#include <vector>

#include "io/file.hpp"

namespace numcore::io {

struct ZipMember {
  static constexpr std::uint16_t stored = 0;
  static constexpr std::uint16_t deflated = 8;

  std::string name;
  std::uint16_t flags = 0;
  std::uint16_t method = stored;
  std::uint32_t checksum = 0;
  std::uint64_t packed_size = 0;
  std::uint64_t size = 0;
  std::uint64_t offset = 0;  ///< Of its local header.
};

/// The records that both sides know, by their signatures.
namespace zip {
inline constexpr std::uint32_t local_header = 0x04034B50;
inline constexpr std::uint32_t directory_entry = 0x02014B50;
inline constexpr std::uint32_t directory_end = 0x06054B50;
inline constexpr std::uint32_t wide_directory_end = 0x06064B50;
inline constexpr std::uint32_t wide_end_locator = 0x07064B50;
inline constexpr std::uint16_t wide_fields = 1;
/// In a 32-bit field, says that the value is among the wide ones.
inline constexpr std::uint32_t see_wide = 0xFFFFFFFF;
}  // namespace zip

/// Members that overlap, or lie outside the file, are refused.
[[nodiscard]] std::vector<ZipMember> read_zip_directory(const InputFile& file);

/// A member's content. Reading its last byte checks its checksum.
[[nodiscard]] std::unique_ptr<ByteReader> open_zip_member(const InputFile& file, const ZipMember& member);

class ZipWriter {
 public:
  ZipWriter(Write write, bool compresses) : write_(write), compresses_(compresses) {}

  void add(const std::string& name, std::initializer_list<std::span<const std::byte>> parts);
  void finish();

 private:
  void emit(std::span<const std::byte> bytes);

  Write write_;
  bool compresses_;
  std::uint64_t offset_ = 0;
  std::vector<ZipMember> members_;
};

}  // namespace numcore::io
