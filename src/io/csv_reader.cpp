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
bool is_word(std::string_view cell) { return !is_missing(cell) && !is_number(cell); }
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
  /// The one that cuts the first records into the most numbers and the fewest other things.
  [[nodiscard]] char find_separator(bool is_tsv) const {
    const bool has_decimal_commas = options_.decimal == ',' || (is_tsv && body_.find('.') == std::string_view::npos);
    char best = has_decimal_commas ? ';' : ',';
    std::optional<std::int64_t> best_score;
    for (const char separator : {'\t', ';', '|', ',', any_blanks}) {
      if (separator == ',' && has_decimal_commas && body_.find('"') == std::string_view::npos) continue;
      RecordReader records(body_, first_line_, separator);
      std::optional<std::int64_t> score;
      Record record;
      for (int count = 0; count < 200 && records.next(record); ++count) {
        const std::int64_t numbers = std::ranges::count_if(record.cells, is_number);
        if (record.cells.size() < 2 || numbers == 0) continue;
        // A line with words counts for little, so that a title with spaces in it does not decide.
        const bool has_words = std::ranges::any_of(record.cells, is_word);
        if (!has_words || separator != any_blanks) score = score.value_or(0) + (has_words ? 1 : 1000);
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

  /// Returns a reader at the first record of numbers. What comes before it is titles, and perhaps a header.
  RecordReader pass_preamble() {
    RecordReader records(body_, first_line_, separator_);
    Record record;
    if (options_.skip_lines) {
      static_cast<void>(RecordReader(last_skipped_, first_line_ - 1, separator_).next(header_));
      return records;
    }
    for (RecordReader here = records; next_closed(records, record); here = records) {
      const std::vector<std::string_view> cells = chosen_cells(record);
      const bool has_words = std::ranges::any_of(cells, is_word);
      if (has_words) header_ = record;
      if (has_words || is_empty(record) || cells.empty()) continue;
      require_plain_header(record);
      return here;
    }
    require_plain_header(header_);

    return records;
  }

  /// A line as wide as the data with numbers among its words may be a header, or data with a mistake in it.
  void require_plain_header(const Record& first) const {
    const std::vector<std::string_view> cells = chosen_cells(header_);
    if (header_.cells.size() != first.cells.size() || std::ranges::none_of(cells, is_number)) return;
    const auto word = std::ranges::find_if(cells, is_word);
    file_.refuse(
        format("line {}: {} is not a number, though others on the line are; for a header give the option skip_lines as "
               "{}, and for a column of text give the option columns",
               header_.line, excerpt(*word), header_.line));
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
    bool may_be_halves = separator_ == ',' && !options_.separator && !options_.decimal && header_.cells.size() == 1;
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
      may_be_halves = may_be_halves && record.cells.size() == 2 &&
                      record.cells[0].find_first_not_of("-0123456789") == std::string_view::npos &&
                      record.cells[1].find_first_not_of("0123456789") == std::string_view::npos;
      if (options_.decimal) continue;
      if (!options_.columns) {
        for (const std::string_view cell : record.cells) evidence.add(cell, record.line);
      } else {
        for (const std::string_view cell : chosen_cells(record)) evidence.add(cell, record.line);
      }
    }
    if (rows == 0) file_.refuse(text_.empty() ? "the file is empty" : "it has no line of numbers");
    if (may_be_halves) {
      file_.refuse(
          format("line {}: under one heading, its comma may be a decimal mark; give the option separator as ',' or "
                 "decimal as ','",
                 first.line));
    }
    choose_columns(is_filled);
    return {rows, options_.decimal ? *options_.decimal : evidence.decide(file_)};
  }

  void choose_columns(const std::vector<bool>& is_filled) {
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
    if (const std::optional<double> value = parse_cell(cell, decimal)) return *value;
    if (is_missing(cell)) return std::numeric_limits<double>::quiet_NaN();
    file_.refuse(format("line {}: {} in column {} is not a number; the option columns leaves a column out", record.line,
                        excerpt(cell), column));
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
