// What the text formats share: a file as UTF-8, and numbers with every digit.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "io/elements.hpp"

namespace numcore::io {

/// The file, or its first bytes, less any byte-order mark and with "\n" for every kind of line end. UTF-16 is
/// converted.
[[nodiscard]] std::string read_text_file(const InputFile& file, std::optional<std::uint64_t> most_bytes = {});

[[nodiscard]] std::string_view trimmed(std::string_view text);
[[nodiscard]] std::string lower_case(std::string_view text);
/// The start of `text`, for a message.
[[nodiscard]] std::string excerpt(std::string_view text);

/// A decimal number with a point, `inf` or `nan`, with an optional sign. Its exponent may follow a D, as in Fortran.
[[nodiscard]] std::optional<double> parse_real(std::string_view text);

/// A matrix on the host whose elements can be written as text. A vector is one column.
class TextMatrix {
 public:
  TextMatrix(std::string_view operation, const Tensor& x);

  [[nodiscard]] std::int64_t rows() const { return values_.shape()[0]; }
  [[nodiscard]] std::int64_t columns() const { return values_.shape()[1]; }
  /// The shortest text that reads back as the same f64 or integer. A space lies between a complex number's parts.
  void append(std::string& text, std::int64_t row, std::int64_t column) const;

 private:
  Tensor values_;
};

/// Writes `text` and clears it, if it has grown long.
inline void flush_if_long(std::string& text, Write write) {
  if (text.size() < std::size_t{1} << 16) return;
  write(bytes_of(text));
  text.clear();
}

}  // namespace numcore::io
