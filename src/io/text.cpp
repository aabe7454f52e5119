#include "io/text.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <charconv>
#include <cstring>
#include <limits>

#include "core/dtype.hpp"
#include "core/format.hpp"
#include "core/tensor.hpp"
#include "numcore/elementwise.hpp"

namespace numcore::io {
namespace {

std::string from_utf16(const InputFile& file, std::string text) {
  std::string converted(text.size() / 2 * 3, '\0');
  char* source = text.data();
  char* target = converted.data();
  std::size_t source_left = text.size();
  std::size_t target_left = converted.size();
  iconv_t converter = ::iconv_open("UTF-8", "UTF-16");
  if (std::bit_cast<std::intptr_t>(converter) == -1)
    file.refuse("it is UTF-16, which this system cannot convert; save it as UTF-8");
  ::iconv(converter, &source, &source_left, &target, &target_left);
  ::iconv_close(converter);
  if (source_left > 0) file.refuse("it starts as UTF-16, and does not go on so");
  converted.resize(converted.size() - target_left);
  return converted;
}

template <class T>
void append_number(std::string& text, const std::byte* element) {
  T value;
  std::memcpy(&value, element, sizeof(value));
  std::array<char, 32> digits;
  text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr);
}

}  // namespace

std::string read_text_file(const InputFile& file, std::optional<std::uint64_t> most_bytes) {
  const std::uint64_t bytes = std::min<std::uint64_t>(file.size(), most_bytes.value_or(file.size()));
  FileReader reader(file);
  // A look at the start refuses most files that are not text before all of one is read.
  const std::string start = FileReader(file).read_text(std::min<std::uint64_t>(file.size(), 4096), "the text");
  const bool is_utf16 = start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF");
  if (!is_utf16 && start.find('\0') != std::string::npos) file.refuse("it is not text: it has zero bytes");
  static const std::size_t memory = backend_info(DeviceKind::cpu).devices.front().memory_bytes;
  if (bytes > memory / 2)
    fail(ErrorKind::memory, "{}: {} of text is more than half of the host's memory", file.context(),
         format_bytes(bytes));

  std::string text = reader.read_text(bytes, "the text");
  if (is_utf16) text = from_utf16(file, std::move(text));
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (text.ends_with('\x1A')) text.pop_back();  // DOS's mark of the end.
  std::size_t kept = std::min(text.find('\r'), text.size());
  for (std::size_t at = kept; at < text.size(); ++at) {
    if (text[at] != '\r' || text[at + 1] != '\n') text[kept++] = text[at] == '\r' ? '\n' : text[at];
  }
  text.resize(kept);
  return text;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view no_break_space = "\xC2\xA0";
  const auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
  while (!text.empty() && (is_blank(text.front()) || text.starts_with(no_break_space)))
    text.remove_prefix(is_blank(text.front()) ? 1 : 2);
  while (!text.empty() && (is_blank(text.back()) || text.ends_with(no_break_space)))
    text.remove_suffix(is_blank(text.back()) ? 1 : 2);
  return text;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

std::string excerpt(std::string_view text) {
  return format("'{}{}'", text.substr(0, 40), text.size() > 40 ? " ..." : "");
}

std::optional<double> parse_real(std::string_view text) {
  constexpr std::string_view minus_sign = "\xE2\x88\x92";
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const auto length = static_cast<std::size_t>(stop - text.data());
  if (length == text.size() && error == std::errc()) return value;
  if (length == text.size() && error == std::errc::result_out_of_range) {
    const std::size_t mark = text.find_first_of("eE");
    const bool is_tiny =
        mark != std::string_view::npos ? text[mark + 1] == '-' : text.find('.') < text.find_first_of("123456789");
    return (is_tiny ? 0.0 : std::numeric_limits<double>::infinity()) * (text[0] == '-' ? -1 : 1);
  }
  std::string plain(text);
  if (text.starts_with(minus_sign)) return parse_real(plain.replace(0, minus_sign.size(), "-"));
  if (length > 0 && length < text.size() && (*stop == 'D' || *stop == 'd'))
    return parse_real(plain.replace(length, 1, "e"));
  return std::nullopt;
}

TextMatrix::TextMatrix(std::string_view operation, const Tensor& x) {
  if (x.rank() > 2) fail(ErrorKind::shape, "{}: takes a matrix or a vector, not {}", operation, x.shape());
  const DType dtype = is_complex(x.dtype()) ? c128 : is_float(x.dtype()) ? f64 : x.dtype() == u64 ? u64 : i64;
  const Tensor on_host = x.to(Device());
  values_ = reshape(x.dtype() == dtype ? contiguous(on_host) : astype(on_host, dtype),
                    x.rank() == 2 ? x.shape() : Shape{x.size(), 1});
}

void TextMatrix::append(std::string& text, std::int64_t row, std::int64_t column) const {
  const DType dtype = values_.dtype();
  const std::byte* element = host_bytes(values_).data() + (row * columns() + column) * element_bytes(dtype);
  if (dtype == i64) return append_number<std::int64_t>(text, element);
  if (dtype == u64) return append_number<std::uint64_t>(text, element);
  append_number<double>(text, element);
  if (dtype == c128) append_number<double>(text += ' ', element + sizeof(double));
}

}  // namespace numcore::io
