// Delimited text as records of cells, with the quoting of RFC 4180.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace numcore::io {

/// The separator that stands for any run of spaces and tabs.
inline constexpr char any_blanks = ' ';

/// A character that can be part of a number, a quote or a line is a `value` error.
void require_separator(std::string_view operation, char separator);

struct Record {
  std::int64_t line = 0;
  /// Trimmed, and without their quotes. A quote inside one is still doubled.
  std::vector<std::string_view> cells;
  bool is_quoted = false;    ///< Whether every cell is.
  bool is_unclosed = false;  ///< Whether a quote runs on to the end of the text.
};

/// Passes over blank lines, and comments: lines that start with #, but not with a spreadsheet's error such as #DIV/0!.
/// If the first column `has_labels`, a space must follow the #. A copy reads on from the same place.
class RecordReader {
 public:
  RecordReader(std::string_view text, std::int64_t first_line, char separator, bool has_labels)
      : rest_(text), line_(first_line), separator_(separator), has_labels_(has_labels) {}

  /// Returns false at the end.
  [[nodiscard]] bool next(Record& record);

 private:
  [[nodiscard]] std::string_view take_cell(Record& record);
  void skip_blanks();
  [[nodiscard]] bool is_comment(std::string_view line) const;

  std::string_view rest_;
  std::int64_t line_;
  char separator_;
  bool has_labels_;
};

/// Whether a cell is empty, or one of the usual words for that, such as NA.
[[nodiscard]] bool is_missing(std::string_view cell);

/// A number with this decimal mark. The other mark, or a space or an apostrophe, may group its thousands.
[[nodiscard]] std::optional<double> parse_cell(std::string_view cell, char decimal);

}  // namespace numcore::io
