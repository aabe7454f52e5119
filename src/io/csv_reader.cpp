// Delimited text as people save it. The separator, the header and the decimal mark are worked out in that order, and a
// file that could be read in two ways is refused.

#include <algorithm>
#include <limits>
#include <numeric>

#include "core/format.hpp"
#include "io/csv_records.hpp"
#include "io/text.hpp"
#include "numcore/create.hpp"
#include "numcore/interop.hpp"

namespace numcore::io {
namespace {

bool is_number(std::string_view cell) { return parse_cell(cell, '.') || parse_cell(cell, ','); }
bool is_plain_integer(std::string_view cell) { return cell.find_first_not_of("-0123456789") == std::string_view::npos; }

/// Whether it is a number, or looks like one that is spoilt, as "<0.1", "5%" and "#DIV/0!" do.
bool is_like_a_value(std::string_view cell) {
  const std::size_t first = cell.find_first_not_of("+-<>~$(. ");
  return is_number(cell) || cell == "-" || cell == "?" || (cell.starts_with('#') && cell.ends_with('!')) ||
         (first != std::string_view::npos && cell[first] >= '0' && cell[first] <= '9');
}

bool is_empty(const Record& record) { return std::ranges::all_of(record.cells, &std::string_view::empty); }

/// What the cells say about the decimal mark. "1,234" may mean either thing, and "1,5" or "1.234,5" only one.
class DecimalEvidence {
 public:
  void add(std::string_view cell, std::int64_t line) {
    const bool has_comma = cell.find(',') != std::string_view::npos;
    const bool has_point = cell.find('.') != std::string_view::npos;
    if (!has_comma && (!has_point || (sure_[0] && cell.size() - cell.rfind('.') != 4))) return;
    const bool with_point = parse_cell(cell, '.').has_value();
    const bool with_comma = parse_cell(cell, ',').has_value();
    if (!with_point && !with_comma) return;
    std::optional<Witness>& first = with_point && with_comma ? unsure_[has_comma ? 1 : 0] : sure_[with_comma ? 1 : 0];
    if (!first) first = Witness{cell, line};
    groups_ = groups_ || (has_comma && has_point);
  }

  [[nodiscard]] char decide(const InputFile& file) const {
    if (sure_[0] && sure_[1]) {
      file.refuse(format("line {} has {} and line {} has {}, with different decimal marks", sure_[0]->line,
                         excerpt(sure_[0]->cell), sure_[1]->line, excerpt(sure_[1]->cell)));
    }
    // The other mark is taken for that of thousands only if some number shows both.
    const std::optional<Witness>& doubtful = unsure_[sure_[1] ? 0 : 1];
    if (doubtful && !groups_) {
      file.refuse(format("line {}: {} may have decimals or thousands; give the option decimal as ',' or '.'",
                         doubtful->line, excerpt(doubtful->cell)));
    }
    return sure_[1] ? ',' : '.';
  }

 private:
  struct Witness {
    std::string_view cell;
    std::int64_t line;
  };

  // For the point, then for the comma.
  std::array<std::optional<Witness>, 2> sure_;
  std::array<std::optional<Witness>, 2> unsure_;
  bool groups_ = false;
};

class CsvReader {
 public:
  CsvReader(const std::filesystem::path& path, const CsvOptions& options)
      : file_("load_csv", path), options_(options), text_(read_text_file(file_)), body_(text_) {
    std::optional<char> separator = options.separator;
    // Excel may name the separator in a line of its own.
    const bool names_separator = body_.starts_with("sep=") && body_.find('\n') == 5;
    if (names_separator && !separator) separator = body_[4];
    for (std::int64_t skipped = std::max<std::int64_t>(options.skip_lines.value_or(0), names_separator ? 1 : 0);
         skipped > 0 && !body_.empty(); --skipped) {
      last_skipped_ = body_.substr(0, body_.find('\n'));
      body_.remove_prefix(std::min(last_skipped_.size() + 1, body_.size()));
      ++first_line_;
    }
    separator_ = separator ? *separator : find_separator(suffix_of(path) == ".tsv");
  }

  Table read() {
    const RecordReader data = pass_preamble();
    const auto [rows, decimal] = survey(data);
    Table table{empty({rows, columns_.size()}, {.dtype = f64, .device = Device()}), names()};
    double* target = table.values.size() > 0 ? data_pointer<double>(table.values) : nullptr;
    RecordReader records = data;
    Record record;
    for (std::int64_t row = 0; row < rows && records.next(record); ++row) {
      for (const std::size_t column : columns_) *target++ = value_at(record, column, decimal);
    }
    return table;
  }

 private:
  [[nodiscard]] RecordReader records_of(std::string_view text, char separator) const {
    return {text, first_line_, separator, options_.columns && std::ranges::count(*options_.columns, 0) == 0};
  }

  [[nodiscard]] bool means_nan(std::string_view cell) const {
    return std::ranges::find(options_.missing, cell) != options_.missing.end() || is_missing(cell);
  }

  [[nodiscard]] bool has_words(const Record& record) const {
    return std::ranges::any_of(chosen_cells(record),
                               [&](std::string_view cell) { return !means_nan(cell) && !is_number(cell); });
  }

  /// The one that cuts the most of the first records into plain numbers, and then into as many cells as the line
  /// before.
  [[nodiscard]] char find_separator(bool is_tsv) const {
    const bool has_decimal_commas = options_.decimal == ',' || (is_tsv && body_.find('.') == std::string_view::npos);
    char best = has_decimal_commas ? ';' : ',';
    std::int64_t best_score = 0;
    for (const char separator : {'\t', ';', '|', ',', any_blanks}) {
      if (separator == ',' && has_decimal_commas && body_.find('"') == std::string_view::npos) continue;
      RecordReader records = records_of(body_, separator);
      std::int64_t score = 0;
      std::size_t width = 0;
      Record record;
      for (int count = 0; count < 200 && records.next(record); ++count) {
        const bool is_as_wide = std::exchange(width, record.cells.size()) == record.cells.size();
        const std::vector<std::string_view> cells = chosen_cells(record);
        if (width < 2 || std::ranges::none_of(cells, is_number)) continue;
        // "10 100,5" is not to be taken for 10100 and 5.
        const bool has_gaps = separator == ',' && std::ranges::any_of(cells, [](std::string_view cell) {
                                return cell.find(' ') != std::string_view::npos;
                              });
        // A title has spaces in it too, so a line of words says nothing for blanks.
        score += !has_words(record) && !has_gaps ? 1000 + (is_as_wide ? 1 : 0) : separator != any_blanks ? 1 : 0;
      }
      if (score > best_score) std::tie(best, best_score) = std::pair(separator, score);
    }
    return best;
  }

  /// The cells of `record` that are asked for.
  [[nodiscard]] std::vector<std::string_view> chosen_cells(const Record& record) const {
    if (!options_.columns) return record.cells;
    std::vector<std::string_view> cells;
    for (const std::int64_t column : *options_.columns) {
      if (column < std::ssize(record.cells)) cells.push_back(record.cells[static_cast<std::size_t>(column)]);
    }
    return cells;
  }

  /// Returns a reader at the first record of data. What comes before it is titles, and perhaps a header.
  RecordReader pass_preamble() {
    RecordReader records = records_of(body_, separator_);
    if (options_.skip_lines) {
      static_cast<void>(records_of(last_skipped_, separator_).next(header_));
      return records;
    }
    std::vector<Record> above;  // The lines of words since the last gap.
    std::optional<RecordReader> after_words;
    Record record;
    for (RecordReader here = records; next_closed(records, record); here = records) {
      if (is_empty(record) || (chosen_cells(record).empty() && !std::ranges::all_of(record.cells, is_number))) continue;
      if (!has_words(record) && !is_quoted_header(record, records)) {
        choose_header(above, record);
        // Empty cells under a header are data.
        return header_.cells.size() == record.cells.size() && is_full(header_) ? *after_words : here;
      }
      if (!above.empty() && record.line > above.back().line + 1) above.clear();
      // A file of nothing but such lines is told of by its first few.
      if (above.size() < 1000) above.push_back(record);
      after_words = records;
    }
    if (!above.empty()) choose_header(above, above.back());
    return records;
  }

  static bool is_quoted_header(const Record& record, RecordReader following) {
    Record next;
    return record.is_quoted && following.next(next) &&
           std::ranges::none_of(
               record.cells,
               [](std::string_view cell) { return cell.empty() || cell.find(',') != std::string_view::npos; }) &&
           !next.is_quoted && record.line == 1;
  }

  /// The first cell may be empty, as it is above an index.
  static bool is_full(const Record& record) {
    return std::ranges::none_of(std::span(record.cells).subspan(record.cells.size() > 1 ? 1 : 0),
                                &std::string_view::empty);
  }

  /// The header is the last line above `data`, or the one before if that is a line of units. A line that could be data
  /// with a mistake in it is never passed over.
  void choose_header(std::span<const Record> above, const Record& data) {
    std::vector<const Record*> headers;
    for (const Record& line : above) {
      const bool is_as_wide = line.cells.size() == data.cells.size();
      const bool is_doubtful = !line.is_quoted && std::ranges::any_of(line.cells, is_like_a_value);
      if (is_doubtful && (!headers.empty() || (is_as_wide && &line == &above.back()))) refuse_doubtful(line);
      if (is_as_wide && is_full(line) && !is_doubtful) headers.push_back(&line);
      if (headers.size() > 2) refuse_doubtful(line);
    }
    if (!above.empty()) header_ = headers.size() == 2 && data.cells.size() > 1 ? *headers.front() : above.back();

    // pandas heads columns that have no names with their numbers.
    bool counts = above.empty() && data.cells.size() > 2 && data.cells[0].empty();
    for (std::size_t i = 1; i < data.cells.size(); ++i) counts = counts && data.cells[i] == std::to_string(i - 1);
    if (counts) file_.refuse(format("line {} may be a header of numbers; give the option skip_lines", data.line));
  }

  [[noreturn]] void refuse_doubtful(const Record& line) const {
    const std::vector<std::string_view> cells = chosen_cells(line);
    const auto word =
        std::ranges::find_if(cells, [&](std::string_view cell) { return !means_nan(cell) && !is_number(cell); });
    file_.refuse(
        format("line {}: {} is not a number, and the line may be data; correct it, or give the option skip_lines for a "
               "header, columns for a column of text, or missing for a gap",
               line.line, excerpt(word != cells.end() ? *word : cells.front())));
  }

  /// Whether the header is so much narrower than this record that its separators may lie inside numbers.
  [[nodiscard]] bool may_split_numbers(const Record& record) const {
    const std::size_t named = header_.cells.size();
    if (options_.separator || named >= record.cells.size() || 2 * named < record.cells.size()) return false;
    if (separator_ == any_blanks)
      return named == 1 && parse_cell(format("{} {}", record.cells[0], record.cells[1]), '.');
    return separator_ == ',' && !options_.decimal && std::ranges::all_of(record.cells, is_plain_integer);
  }

  bool next_closed(RecordReader& records, Record& record) const {
    if (!records.next(record)) return false;
    if (record.is_unclosed) file_.refuse(format("line {}: a quote is never closed", record.line));
    return true;
  }

  /// Chooses the columns, and returns the number of rows and the decimal mark. Empty rows at the end, and empty columns
  /// with no name at either side, are what a spreadsheet leaves around a table.
  std::pair<std::int64_t, char> survey(RecordReader records) {
    DecimalEvidence evidence;
    std::vector<bool> is_filled;
    std::int64_t rows = 0;
    std::int64_t seen = 0;
    bool may_be_split = true;
    Record first;
    for (Record record; next_closed(records, record);) {
      ++seen;
      if (is_empty(record)) continue;
      if (std::exchange(rows, seen) == 0) {
        first = record;
        is_filled.resize(first.cells.size());
      }
      if (record.cells.size() != first.cells.size()) {
        file_.refuse(format("line {} has {} cells, and line {} has {}", record.line, record.cells.size(), first.line,
                            first.cells.size()));
      }
      for (std::size_t i = 0; i < is_filled.size(); ++i) is_filled[i] = is_filled[i] || !record.cells[i].empty();
      may_be_split = may_be_split && may_split_numbers(record);
      if (options_.decimal) continue;
      if (!options_.columns) {
        for (const std::string_view cell : record.cells) evidence.add(cell, record.line);
      } else {
        for (const std::string_view cell : chosen_cells(record)) evidence.add(cell, record.line);
      }
    }
    if (rows == 0) file_.refuse(text_.empty() ? "the file is empty" : "it has no line of numbers");
    // A cell takes a character or more, but an empty row counts in full however short it is.
    constexpr std::size_t spare_cells = 1 << 20;
    if (static_cast<std::size_t>(rows) > (2 * text_.size() + spare_cells) / is_filled.size()) {
      file_.refuse(format("most of its {} rows are empty, and lack the {} cells of line {}", rows, is_filled.size(),
                          first.line));
    }
    if (may_be_split) {
      file_.refuse(format(
          "line {} has more cells than the header, so some may be parts of one number; give the option separator",
          first.line));
    }
    choose_columns(is_filled);
    return {rows, options_.decimal ? *options_.decimal : evidence.decide(file_)};
  }

  void choose_columns(const std::vector<bool>& is_filled) {
    // R gives its column of row names no heading.
    if (header_.cells.size() > 1 && header_.cells.size() + 1 == is_filled.size() && is_filled.back())
      header_.cells.emplace(header_.cells.begin());
    if (header_.cells.size() > is_filled.size() + 1 || header_.cells.size() + 1 < is_filled.size()) header_ = {};
    if (options_.columns) {
      for (const std::int64_t column : *options_.columns) {
        if (column >= std::ssize(is_filled))
          fail(ErrorKind::index, "{}: there is no column {} among its {}", file_.context(), column, is_filled.size());
        columns_.push_back(static_cast<std::size_t>(column));
      }
      return;
    }
    const auto is_used = [&](std::size_t i) {
      return is_filled[i] || (i < header_.cells.size() && !header_.cells[i].empty());
    };
    std::size_t begin = 0;
    std::size_t end = is_filled.size();
    while (!is_used(begin)) ++begin;
    while (!is_used(end - 1)) --end;
    columns_.resize(end - begin);
    std::iota(columns_.begin(), columns_.end(), begin);
  }

  [[nodiscard]] std::vector<std::string> names() const {
    std::vector<std::string> all;
    for (const std::size_t column : columns_) {
      if (column >= header_.cells.size()) return {};
      std::string& name = all.emplace_back(header_.cells[column]);
      for (std::size_t at = 0; (at = name.find("\"\"", at)) != std::string::npos; ++at) name.erase(at, 1);
    }
    return all;
  }

  [[nodiscard]] double value_at(const Record& record, std::size_t column, char decimal) const {
    const std::string_view cell = column < record.cells.size() ? record.cells[column] : "";
    const std::optional<double> value = parse_cell(cell, decimal);
    if (value && options_.missing.empty()) return *value;
    if (means_nan(cell)) return std::numeric_limits<double>::quiet_NaN();
    if (value) return *value;
    file_.refuse(
        format("line {}: {} in column {} is not a number; the option columns leaves a column out, and missing makes a "
               "word NaN",
               record.line, excerpt(cell), column));
  }

  InputFile file_;
  const CsvOptions& options_;
  std::string text_;
  std::string_view body_;
  std::string_view last_skipped_;
  std::int64_t first_line_ = 1;
  char separator_ = ',';
  Record header_;
  std::vector<std::size_t> columns_;
};

}  // namespace

Table load_table(const std::filesystem::path& path, const CsvOptions& options) {
  if (options.separator) require_separator("load_csv", *options.separator);
  if (options.decimal && *options.decimal != '.' && *options.decimal != ',')
    fail(ErrorKind::value, "load_csv: decimal must be '.' or ','");
  if (options.skip_lines.value_or(0) < 0)
    fail(ErrorKind::value, "load_csv: skip_lines cannot be negative: {}", *options.skip_lines);
  if (options.columns && (options.columns->empty() || std::ranges::min(*options.columns) < 0)) {
    fail(ErrorKind::value, "load_csv: columns must be one or more numbers from 0 on");
  }
  Table table = CsvReader(path, options).read();
  table.values = table.values.to(device_of(options.device));
  return table;
}

Tensor load_csv(const std::filesystem::path& path, const CsvOptions& options) {
  return load_table(path, options).values;
}

}  // namespace numcore::io
