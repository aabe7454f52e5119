#include "io/csv_records.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <string>

#include "core/format.hpp"
#include "io/text.hpp"

namespace numcore::io {
namespace {

bool are_digits(std::string_view text) { return text.find_first_not_of("0123456789") == std::string_view::npos; }

/// "1234567" of "1,234,567", and nothing if the groups are not those of thousands.
std::optional<std::string> without_groups(std::string_view whole, std::string_view mark) {
  const std::size_t first = whole.find(mark);
  if (first == 0 || first > 3 || whole[0] == '0') return std::nullopt;
  std::string digits(whole.substr(0, first));
  for (whole.remove_prefix(first); whole.starts_with(mark) && whole.size() >= mark.size() + 3;
       whole.remove_prefix(mark.size() + 3)) {
    digits += whole.substr(mark.size(), 3);
  }
  return whole.empty() && are_digits(digits) ? std::optional(digits) : std::nullopt;
}

}  // namespace

void require_separator(std::string_view operation, char separator) {
  if (std::isalnum(static_cast<unsigned char>(separator)) != 0 ||
      std::string_view("+-.\"#\r\n").find(separator) != std::string_view::npos) {
    fail(ErrorKind::value, "{}: '{}' cannot be a separator", operation, std::string(1, separator));
  }
}

bool RecordReader::next(Record& record) {
  for (; !rest_.empty(); ++line_) {
    const std::size_t end = std::min(rest_.find('\n'), rest_.size());
    const std::string_view line = rest_.substr(0, end);
    const std::string_view content = trimmed(line);
    const bool is_blank = content.empty() && (separator_ != '\t' || line.find('\t') == std::string_view::npos);
    if (!is_blank && !is_comment(content)) break;
    rest_.remove_prefix(std::min(end + 1, rest_.size()));
  }
  if (rest_.empty()) return false;

  record.line = line_;
  record.cells.clear();
  record.is_quoted = true;
  record.is_unclosed = false;
  for (;;) {
    record.cells.push_back(take_cell(record));
    if (separator_ == any_blanks) skip_blanks();
    if (rest_.empty() || rest_.front() == '\n') break;
    if (separator_ != any_blanks) rest_.remove_prefix(1);
  }
  rest_.remove_prefix(rest_.empty() ? 0 : 1);
  ++line_;
  return true;
}

bool RecordReader::is_comment(std::string_view line) const {
  if (!line.starts_with('#') || (has_labels_ && line.size() > 1 && line[1] != ' ')) return false;
  constexpr auto errors =
      std::to_array<std::string_view>({"#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"});
  const std::size_t hashes = line.find_first_not_of('#');
  const bool is_too_wide =
      hashes >= 2 && hashes < line.size() && line[hashes] == separator_ && separator_ != any_blanks;
  return !is_too_wide && std::ranges::none_of(errors, [&](std::string_view error) { return line.starts_with(error); });
}

void RecordReader::skip_blanks() {
  while (rest_.starts_with(' ') || (rest_.starts_with('\t') && separator_ != '\t')) rest_.remove_prefix(1);
}

std::string_view RecordReader::take_cell(Record& record) {
  skip_blanks();
  std::size_t end = 0;
  if (rest_.starts_with('"')) {
    for (end = rest_.find('"', 1); end != std::string_view::npos && rest_.substr(end + 1).starts_with('"');)
      end = rest_.find('"', end + 2);
    record.is_unclosed = end == std::string_view::npos;
    end = std::min(end, rest_.size());
    line_ += std::ranges::count(rest_.substr(0, end), '\n');
  }
  const std::size_t closing = end;
  record.is_quoted = record.is_quoted && closing > 0;
  const auto ends_cell = [&](char c) {
    return c == separator_ || c == '\n' || (separator_ == any_blanks && c == '\t');
  };
  while (end < rest_.size() && !ends_cell(rest_[end])) ++end;
  const std::string_view cell = trimmed(rest_.substr(0, end));
  rest_.remove_prefix(end);
  return closing > 0 && cell.size() == closing + 1 ? trimmed(cell.substr(1, closing - 1)) : cell;
}

bool is_missing(std::string_view cell) {
  constexpr auto words =
      std::to_array<std::string_view>({"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "None"});
  return std::ranges::find(words, cell) != words.end();
}

std::optional<double> parse_cell(std::string_view cell, char decimal) {
  if (decimal == '.' || cell.find('.') == std::string_view::npos) {
    if (const std::optional<double> value = parse_real(cell)) return value;
  }
  const std::size_t start = cell.find_first_of("0123456789.,");
  if (start == std::string_view::npos) return std::nullopt;
  const std::size_t point = std::min(cell.find(decimal), cell.size());
  if (point < start || (point < cell.size() && (point + 1 == cell.size() || !are_digits(cell.substr(point + 1, 1)))))
    return std::nullopt;
  const std::string_view whole = cell.substr(start, point - start);
  std::optional<std::string> digits = are_digits(whole) ? std::optional(std::string(whole)) : std::nullopt;
  // The last three are the no-break spaces and the typographer's apostrophe.
  for (const std::string_view mark :
       {decimal == '.' ? "," : ".", " ", "'", "\xC2\xA0", "\xE2\x80\xAF", "\xE2\x80\x99"}) {
    if (!digits) digits = without_groups(whole, mark);
  }
  if (!digits) return std::nullopt;
  return parse_real(std::string(cell.substr(0, start)) + *digits + '.' +
                    std::string(cell.substr(std::min(point + 1, cell.size()))));
}

}  // namespace numcore::io
