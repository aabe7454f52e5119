#include <zlib.h>

#include <algorithm>
#include <array>

#include "io/zip.hpp"

namespace numcore::io {
namespace {

constexpr std::uint16_t version_with_wide_fields = 45;
constexpr std::uint16_t names_are_utf8 = 1 << 11;
/// Midnight on 1 January 1980, the format's first moment, so that the same tensors give the same file.
constexpr std::uint32_t timestamp = 0x00210000;

/// Integers, little-endian as the host's are.
template <class... Integers>
std::string record(Integers... values) {
  std::string bytes;
  (bytes.append(reinterpret_cast<const char*>(&values), sizeof(values)), ...);
  return bytes;
}

template <class Narrow>
Narrow capped(std::uint64_t value) {
  return static_cast<Narrow>(std::min<std::uint64_t>(value, static_cast<Narrow>(-1)));
}

bool is_wide(const ZipMember& member) {
  return std::max({member.size, member.packed_size, member.offset}) >= zip::see_wide;
}

/// The fields that a local header and a directory entry share.
std::string description(const ZipMember& member, std::size_t extra_bytes) {
  const auto size = [&](std::uint64_t value) { return is_wide(member) ? zip::see_wide : capped<std::uint32_t>(value); };
  return record(version_with_wide_fields, member.flags, member.method, timestamp, member.checksum,
                size(member.packed_size), size(member.size), capped<std::uint16_t>(member.name.size()),
                capped<std::uint16_t>(extra_bytes));
}

std::string deflated(std::initializer_list<std::span<const std::byte>> parts) {
  z_stream stream{};
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> owner(&stream, deflateEnd);
  std::string packed;
  const auto feed = [&](std::span<const std::byte> piece, int flush) {
    stream.next_in = const_cast<Bytef*>(reinterpret_cast<const Bytef*>(piece.data()));  // zlib only reads it.
    stream.avail_in = static_cast<uInt>(piece.size());
    std::array<char, 1 << 16> buffer;
    do {
      stream.next_out = reinterpret_cast<Bytef*>(buffer.data());
      stream.avail_out = buffer.size();
      deflate(&stream, flush);
      packed.append(buffer.data(), buffer.size() - stream.avail_out);
    } while (stream.avail_out == 0);
  };
  constexpr std::size_t most = std::size_t{1} << 30;
  for (const std::span<const std::byte> part : parts) {
    for (std::size_t done = 0; done < part.size(); done += most)
      feed(part.subspan(done, std::min(most, part.size() - done)), Z_NO_FLUSH);
  }
  feed({}, Z_FINISH);
  return packed;
}

}  // namespace

void ZipWriter::add(const std::string& name, std::initializer_list<std::span<const std::byte>> parts) {
  ZipMember member{.name = name,
                   .flags = names_are_utf8,
                   .method = compresses_ ? ZipMember::deflated : ZipMember::stored,
                   .offset = offset_};
  for (const std::span<const std::byte> part : parts) {
    if (part.empty()) continue;  // A null pointer would restart the checksum.
    member.checksum =
        static_cast<std::uint32_t>(crc32_z(member.checksum, reinterpret_cast<const Bytef*>(part.data()), part.size()));
    member.size += part.size();
  }
  const std::string packed = compresses_ ? deflated(parts) : "";
  member.packed_size = compresses_ ? packed.size() : member.size;

  const std::string extra =
      is_wide(member) ? record(zip::wide_fields, std::uint16_t{16}, member.size, member.packed_size) : "";
  emit(bytes_of(record(zip::local_header) + description(member, extra.size()) + name + extra));
  if (compresses_) {
    emit(bytes_of(packed));
  } else {
    for (const std::span<const std::byte> part : parts) emit(part);
  }
  members_.push_back(std::move(member));
}

void ZipWriter::finish() {
  const std::uint64_t start = offset_;
  for (const ZipMember& member : members_) {
    const std::string extra =
        is_wide(member) ? record(zip::wide_fields, std::uint16_t{24}, member.size, member.packed_size, member.offset)
                        : "";
    // The zeros are the comment's length, the disk and the attributes.
    emit(bytes_of(record(zip::directory_entry, version_with_wide_fields) + description(member, extra.size()) +
                  std::string(10, '\0') +
                  record(is_wide(member) ? zip::see_wide : capped<std::uint32_t>(member.offset)) + member.name +
                  extra));
  }
  const std::uint64_t count = members_.size();
  const std::uint64_t size = offset_ - start;
  constexpr std::uint32_t first_disk = 0;
  if (count >= 0xFFFF || offset_ >= zip::see_wide) {
    emit(bytes_of(record(zip::wide_directory_end, std::uint64_t{44}, version_with_wide_fields, version_with_wide_fields,
                         first_disk, first_disk, count, count, size, start, zip::wide_end_locator, first_disk,
                         start + size, std::uint32_t{1})));
  }
  emit(bytes_of(record(zip::directory_end, first_disk, capped<std::uint16_t>(count), capped<std::uint16_t>(count),
                       capped<std::uint32_t>(size), capped<std::uint32_t>(start), std::uint16_t{0})));
}

void ZipWriter::emit(std::span<const std::byte> bytes) {
  write_(bytes);
  offset_ += bytes.size();
}

}  // namespace numcore::io
