#include "png.hpp"

#include <fstream>
#include <stdexcept>

namespace {

std::string big_endian(std::size_t value) {
  return {static_cast<char>(value >> 24), static_cast<char>(value >> 16), static_cast<char>(value >> 8),
          static_cast<char>(value)};
}

std::string little_endian_16(std::size_t value) { return {static_cast<char>(value), static_cast<char>(value >> 8)}; }

std::uint32_t crc32(const std::string& bytes) {
  std::uint32_t crc = 0xFFFFFFFF;
  for (const unsigned char byte : bytes) {
    crc ^= byte;
    for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ (crc % 2 == 1 ? 0xEDB88320 : 0);
  }
  return ~crc;
}

std::string chunk(const std::string& type, const std::string& data) {
  return big_endian(data.size()) + type + data + big_endian(crc32(type + data));
}

/// A zlib stream that stores each row uncompressed, in a block of its own.
std::string zlib_stream(std::span<const std::uint8_t> pixels, std::size_t row_size) {
  constexpr std::uint32_t adler_modulus = 65521;
  std::uint32_t sum = 1;
  std::uint32_t sum_of_sums = 0;
  std::string stream = "\x78\x01";
  for (std::size_t start = 0; start < pixels.size(); start += row_size) {
    const std::span bytes = pixels.subspan(start, row_size);
    const std::string row = '\0' + std::string(bytes.begin(), bytes.end());  // The zero says that it is not filtered.
    const bool is_last = start + row_size == pixels.size();
    stream += static_cast<char>(is_last) + little_endian_16(row.size()) + little_endian_16(~row.size()) + row;
    for (const unsigned char byte : row) {
      sum = (sum + byte) % adler_modulus;
      sum_of_sums = (sum_of_sums + sum) % adler_modulus;
    }
  }
  return stream + big_endian(sum_of_sums << 16 | sum);
}

}  // namespace

void write_png(const std::string& path, std::uint32_t width, std::span<const std::uint8_t> pixels) {
  const std::size_t row_size = 3 * std::size_t{width};
  const std::string eight_bit_rgb{8, 2, 0, 0, 0};
  std::ofstream file(path, std::ios::binary);
  file << "\x89PNG\r\n\x1A\n"
       << chunk("IHDR", big_endian(width) + big_endian(pixels.size() / row_size) + eight_bit_rgb)
       << chunk("IDAT", zlib_stream(pixels, row_size)) << chunk("IEND", "");
  if (!file.flush()) throw std::runtime_error("cannot write " + path);
}
