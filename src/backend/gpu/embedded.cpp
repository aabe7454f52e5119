#include "backend/gpu/embedded.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <sstream>

#include "core/environment.hpp"
#include "core/format.hpp"

namespace numcore::gpu {
namespace {

std::string read_source(std::string_view file) {
  if (const auto folder = environment("NUMCORE_KERNEL_DIR")) {
    const std::ifstream stream(format("{}/{}", *folder, file));
    if (!stream) fail(ErrorKind::compile, "NUMCORE_KERNEL_DIR: cannot read {}/{}", *folder, file);
    return (std::ostringstream() << stream.rdbuf()).str();
  }
  const auto sources = embedded_sources();
  const auto found = std::ranges::find(sources, file, &EmbeddedFile::name);
  if (found == sources.end()) fail(ErrorKind::compile, "there is no kernel source {}", file);
  return found->text;
}

void expand(std::string_view file, int depth, std::string& out) {
  constexpr std::string_view directive = "#include \"";
  constexpr int deepest = 16;
  if (depth > deepest) fail(ErrorKind::compile, "{} is included more than {} levels deep", file, deepest);
  out += format("#line 1 \"{}\"\n", file);
  std::istringstream lines(read_source(file));
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    if (line.starts_with(directive)) {
      expand(line.substr(directive.size(), line.find('"', directive.size()) - directive.size()), depth + 1, out);
      out += format("#line {} \"{}\"\n", number + 1, file);
    } else {
      (out += line) += '\n';
    }
  }
}

}  // namespace

std::string expanded_source(std::string_view file) {
  std::string text;
  expand(file, 0, text);
  return text;
}

std::string EmbeddedPtx::text() const {
  std::uint32_t size = 0;  // A gzip file ends with it.
  std::memcpy(&size, packed_end - sizeof(size), sizeof(size));
  std::string text(size, '\0');
  z_stream stream{};
  stream.next_in = reinterpret_cast<const Bytef*>(packed_begin);
  stream.avail_in = static_cast<uInt>(packed_end - packed_begin);
  stream.next_out = reinterpret_cast<Bytef*>(text.data());
  stream.avail_out = size;
  constexpr int gzip_window = 16 + MAX_WBITS;
  if (inflateInit2(&stream, gzip_window) != Z_OK) throw std::bad_alloc();
  const int status = inflate(&stream, Z_FINISH);
  inflateEnd(&stream);
  if (status != Z_STREAM_END) fail(ErrorKind::compile, "the embedded kernel '{}' cannot be unpacked", key);
  return text;
}

}  // namespace numcore::gpu
