#include "io/npy_header.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <set>

#include "core/arithmetic.hpp"
#include "core/format.hpp"

namespace numcore::io {
namespace {

struct TypeCode {
  DType dtype;
  std::string_view code;
};

constexpr auto type_codes = std::to_array<TypeCode>({{bool_, "b1"},
                                                     {i8, "i1"},
                                                     {i16, "i2"},
                                                     {i32, "i4"},
                                                     {i64, "i8"},
                                                     {u8, "u1"},
                                                     {u16, "u2"},
                                                     {u32, "u4"},
                                                     {u64, "u8"},
                                                     {f16, "f2"},
                                                     {f32, "f4"},
                                                     {f64, "f8"},
                                                     {c64, "c8"},
                                                     {c128, "c16"}});

/// Only a structured array, which is refused anyway, needs more.
constexpr std::uint64_t longest_dictionary = 1 << 20;

/// Reads the subset of Python's literals that writers of the format use.
class DictionaryParser {
 public:
  DictionaryParser(const ByteReader& file, std::string_view text) : file_(file), text_(text) {}

  StoredArray parse() {
    std::set<std::string_view> keys;
    expect("{");
    while (!accept("}")) {
      const std::string_view key = quoted();
      if (!keys.insert(key).second) malformed("each key only once");
      expect(":");
      parse_value(key);
      if (!accept(",") && !comes("}")) malformed("',' or '}'");
    }
    skip_blanks();
    if (position_ != text_.size()) malformed("nothing after the '}'");
    for (const std::string_view key : {"descr", "fortran_order", "shape"}) {
      if (!keys.contains(key)) file_.refuse(format("the header has no '{}'", key));
    }
    return header_;
  }

 private:
  void parse_value(std::string_view key) {
    if (key == "descr") return parse_type();
    if (key == "shape") return parse_shape();
    if (key != "fortran_order") malformed("only the keys 'descr', 'fortran_order' and 'shape'");
    header_.fortran_order = accept("True");
    if (!header_.fortran_order && !accept("False")) malformed("True or False");
  }

  void parse_type() {
    if (comes("[")) file_.refuse("it holds a structured array; save each field as an array of its own");
    std::string_view code = quoted();
    header_.big_endian = code.starts_with('>');
    if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
    if (code.starts_with('O')) file_.refuse("it holds pickled Python objects; save an array of numbers");
    const auto* found = std::ranges::find(type_codes, code, &TypeCode::code);
    if (found == type_codes.end()) {
      file_.refuse(
          format("numcore has no dtype for NumPy's '{}'; convert the array before saving it", code.substr(0, 16)));
    }
    header_.dtype = found->dtype;
  }

  void parse_shape() {
    expect("(");
    while (!accept(")")) {
      std::int64_t extent = 0;
      const auto [stop, error] = std::from_chars(text_.data() + position_, text_.data() + text_.size(), extent);
      if (error != std::errc() || extent < 0) malformed("an extent from 0 to 2^63 - 1");
      if (header_.shape.size() == max_rank) file_.refuse(format("the array has more than {} axes", max_rank));
      header_.shape.push_back(extent);
      position_ = static_cast<std::size_t>(stop - text_.data());
      accept("L");  // Python 2 marked its long integers.
      if (!accept(",") && !comes(")")) malformed("',' or ')'");
    }
  }

  std::string_view quoted() {
    if (!comes("'") && !comes("\"")) malformed("a quoted string");
    const std::size_t start = position_ + 1;
    const std::size_t end = text_.find(text_[position_], start);
    if (end == std::string_view::npos) malformed("a closing quote");
    position_ = end + 1;
    return text_.substr(start, end - start);
  }

  void skip_blanks() { position_ = std::min(text_.find_first_not_of(" \t\r\n", position_), text_.size()); }

  bool comes(std::string_view token) {
    skip_blanks();
    return text_.substr(position_).starts_with(token);
  }

  bool accept(std::string_view token) {
    if (!comes(token)) return false;
    position_ += token.size();
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) malformed(format("'{}'", token));
  }

  [[noreturn]] void malformed(std::string_view expected) const {
    file_.refuse(format("the header is malformed: expected {} at its character {}", expected, position_ + 1));
  }

  const ByteReader& file_;
  std::string_view text_;
  std::size_t position_ = 0;
  StoredArray header_;
};

void read_magic(ByteReader& file) {
  const std::string start = file.read_text(std::min<std::uint64_t>(npy_magic.size(), file.remaining()), "the magic");
  if (start.empty()) file.refuse("the file is empty");
  if (start.starts_with("PK")) file.refuse("it is a zip archive, as a .npz file is; read it with open_npz");
  if (!npy_magic.starts_with(start)) file.refuse("it is not a .npy file, which starts with \\x93NUMPY");
}

}  // namespace

StoredArray read_npy_header(ByteReader& file) {
  read_magic(file);
  std::array<std::uint8_t, 2> version{};
  file.read(std::as_writable_bytes(std::span(version)), "the version");
  if (version[0] < 1 || version[0] > 3 || version[1] != 0) {
    file.refuse(format("it has version {}.{} of the format; 1.0, 2.0 and 3.0 are known", version[0], version[1]));
  }
  std::uint32_t length = 0;  // Little-endian, as the host is.
  file.read(std::as_writable_bytes(std::span(&length, 1)).first(version[0] == 1 ? 2 : 4), "the header's length");
  if (length > longest_dictionary) file.refuse(format("the header claims to take {}", format_bytes(length)));
  return DictionaryParser(file, file.read_text(length, "the header")).parse();
}

bool npy_holds(DType dtype) noexcept {
  return std::ranges::find(type_codes, dtype, &TypeCode::dtype) != type_codes.end();
}

std::string npy_header_bytes(DType dtype, const Shape& shape) {
  std::string extents;
  for (const std::int64_t extent : shape) extents += format("{}{}", extents.empty() ? "" : ", ", extent);
  std::string dictionary =
      format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}", size_of(dtype) == 1 ? "|" : "<",
             std::ranges::find(type_codes, dtype, &TypeCode::dtype)->code, extents, shape.size() == 1 ? "," : "");
  // The format asks that the elements start at a multiple of 64 bytes, so that they can be mapped.
  constexpr std::size_t preamble = npy_magic.size() + 4;
  const std::size_t length = round_up(preamble + dictionary.size() + 1, 64) - preamble;
  dictionary.resize(length - 1, ' ');
  const std::string version_and_length{'\1', '\0', static_cast<char>(length % 256), static_cast<char>(length / 256)};
  return std::string(npy_magic) + version_and_length + dictionary + '\n';
}

}  // namespace numcore::io
