#include <zlib.h>

#include <algorithm>
#include <cstring>

#include "core/format.hpp"
#include "io/zip.hpp"

namespace numcore::io {
namespace {

constexpr std::string_view in_directory = "the archive's directory";
constexpr std::uint64_t local_header_bytes = 30;
/// No deflated stream grows by more than this.
constexpr std::uint64_t largest_ratio = 1032;

/// Little-endian fields, one after another.
class Fields final : public ByteReader {
 public:
  Fields(const std::string& context, std::string bytes) : ByteReader(context, bytes.size()), bytes_(std::move(bytes)) {}
  Fields(ByteReader& source, std::uint64_t size) : Fields(source.context(), source.read_text(size, in_directory)) {}

  std::uint16_t u16() { return read_integer<std::uint16_t>(in_directory); }
  std::uint32_t u32() { return read_integer<std::uint32_t>(in_directory); }
  std::uint64_t u64() { return read_integer<std::uint64_t>(in_directory); }
  void skip(std::uint64_t size) { static_cast<void>(read_text(size, in_directory)); }
  void expect(std::uint32_t signature) {
    if (u32() != signature) refuse("the archive is damaged: a record is not where the directory says");
  }

 private:
  void fetch(std::span<std::byte> destination) override {
    std::memcpy(destination.data(), &bytes_[bytes_.size() - remaining() - destination.size()], destination.size());
  }

  std::string bytes_;
};

Fields fields_at(const InputFile& file, std::uint64_t offset, std::uint64_t size) {
  FileReader reader(file, offset);
  return {reader, size};
}

struct Directory {
  std::uint64_t members;
  std::uint64_t size;
  std::uint64_t offset;
};

/// Its end record lies last, but for a comment of up to 64 KiB.
Directory find_directory(const InputFile& file) {
  constexpr std::uint64_t end_bytes = 22;
  constexpr std::uint64_t locator_bytes = 20;
  const std::uint64_t tail_size = std::min(file.size(), end_bytes + 0xFFFF);
  const std::string tail = FileReader(file, file.size() - tail_size).read_text(tail_size, in_directory);
  const std::size_t found = tail_size < end_bytes ? std::string::npos : tail.rfind("PK\5\6", tail_size - end_bytes);
  if (found == std::string::npos)
    file.refuse(file.size() == 0 ? "the file is empty"
                                 : "it is not a zip archive, or it is cut short: it has no directory");

  const std::uint64_t end_offset = file.size() - tail_size + found;
  if (end_offset >= locator_bytes) {
    Fields locator = fields_at(file, end_offset - locator_bytes, locator_bytes);
    if (locator.u32() == zip::wide_end_locator) {
      locator.skip(4);
      Fields end = fields_at(file, locator.u64(), 56);
      end.expect(zip::wide_directory_end);
      end.skip(28);
      return {end.u64(), end.u64(), end.u64()};
    }
  }
  Fields end = fields_at(file, end_offset + 10, end_bytes - 10);
  return {end.u16(), end.u32(), end.u32()};
}

ZipMember read_entry(Fields& directory) {
  ZipMember member;
  directory.expect(zip::directory_entry);
  directory.skip(4);
  member.flags = directory.u16();
  member.method = directory.u16();
  directory.skip(4);
  member.checksum = directory.u32();
  member.packed_size = directory.u32();
  member.size = directory.u32();
  const std::array lengths{directory.u16(), directory.u16(), directory.u16()};
  directory.skip(8);
  member.offset = directory.u32();
  member.name = directory.read_text(lengths[0], in_directory);
  for (Fields extras(directory, lengths[1]); extras.remaining() >= 4;) {
    const std::uint16_t kind = extras.u16();
    Fields extra(extras, extras.u16());
    for (std::uint64_t* field : {&member.size, &member.packed_size, &member.offset}) {
      if (kind == zip::wide_fields && *field == zip::see_wide) *field = extra.u64();
    }
  }
  directory.skip(lengths[2]);
  return member;
}

class MemberReader final : public ByteReader {
 public:
  MemberReader(const InputFile& file, const ZipMember& member, std::uint64_t start)
      : ByteReader(format("{}, member '{}'", file.context(), member.name), member.size),
        member_(member),
        packed_(file, start),
        packed_left_(member.packed_size) {
    if ((member.flags & 1) != 0) refuse("it is encrypted");
    if (member.method != ZipMember::stored && member.method != ZipMember::deflated) {
      refuse(format("it is compressed by method {}, and only deflate is known", member.method));
    }
    packed_.require(member.packed_size, format("the member '{}'", member.name));
    if (member.method == ZipMember::stored ? member.size != member.packed_size
                                           : member.size / largest_ratio > member.packed_size) {
      refuse(format("it claims that {} bytes hold {}", member.packed_size, member.size));
    }
    if (inflateInit2(&stream_, -MAX_WBITS) != Z_OK) throw std::bad_alloc();
  }
  ~MemberReader() override { inflateEnd(&stream_); }

 private:
  void fetch(std::span<std::byte> destination) override {
    // In pieces that are still in the cache for the checksum.
    for (std::size_t done = 0; done < destination.size(); done += piece_bytes) {
      const std::span piece = destination.subspan(done, std::min(piece_bytes, destination.size() - done));
      member_.method == ZipMember::stored ? packed_.read(piece, "the member") : inflate_into(piece);
      checksum_ = crc32_z(checksum_, reinterpret_cast<const Bytef*>(piece.data()), piece.size());
    }
    if (remaining() == 0 && checksum_ != member_.checksum) refuse("it is damaged: its checksum is wrong");
  }

  void inflate_into(std::span<std::byte> piece) {
    stream_.next_out = reinterpret_cast<Bytef*>(piece.data());
    stream_.avail_out = static_cast<uInt>(piece.size());
    while (stream_.avail_out > 0) {
      if (stream_.avail_in == 0 && packed_left_ > 0) {
        buffer_ = packed_.read_text(std::min<std::uint64_t>(piece_bytes, packed_left_), "the member");
        packed_left_ -= buffer_.size();
        stream_.next_in = reinterpret_cast<Bytef*>(buffer_.data());
        stream_.avail_in = static_cast<uInt>(buffer_.size());
      }
      const int result = inflate(&stream_, Z_NO_FLUSH);
      if (result == Z_OK || (result == Z_STREAM_END && stream_.avail_out == 0)) continue;
      refuse(format("it is damaged: {}", stream_.msg != nullptr ? stream_.msg : "its data ends early"));
    }
  }

  static constexpr std::size_t piece_bytes = std::size_t{1} << 18;

  const ZipMember& member_;
  FileReader packed_;
  std::uint64_t packed_left_;
  std::string buffer_;
  z_stream stream_{};
  uLong checksum_ = 0;
};

}  // namespace

std::vector<ZipMember> read_zip_directory(const InputFile& file) {
  const Directory directory = find_directory(file);
  if (directory.size > std::uint64_t{100} << 20)
    file.refuse(format("its directory claims to take {}", format_bytes(directory.size)));
  Fields entries = fields_at(file, directory.offset, directory.size);
  std::vector<ZipMember> members;
  while (members.size() < directory.members) members.push_back(read_entry(entries));

  std::ranges::sort(members, {}, &ZipMember::offset);
  for (std::size_t i = 0; i < members.size(); ++i) {
    const std::uint64_t limit = i + 1 < members.size() ? members[i + 1].offset : directory.offset;
    const std::uint64_t room = limit - std::min(limit, members[i].offset);
    if (room < local_header_bytes || members[i].packed_size > room - local_header_bytes) {
      file.refuse(format("the member '{}' overlaps what follows it", members[i].name));
    }
  }
  return members;
}

std::unique_ptr<ByteReader> open_zip_member(const InputFile& file, const ZipMember& member) {
  Fields header = fields_at(file, member.offset, local_header_bytes);
  header.expect(zip::local_header);
  header.skip(22);
  const std::uint64_t name_length = header.u16();
  return std::make_unique<MemberReader>(file, member, member.offset + local_header_bytes + name_length + header.u16());
}

}  // namespace numcore::io
