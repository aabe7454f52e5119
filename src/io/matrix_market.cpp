// NIST's Matrix Market format: a banner, comments and the size; then in the array form the elements column by column,
// and in the coordinate form a line for each entry.

#include <algorithm>
#include <charconv>
#include <complex>
#include <set>
#include <sstream>

#include "core/format.hpp"
#include "io/text.hpp"
#include "numcore/create.hpp"
#include "numcore/interop.hpp"
#include "numcore/operators.hpp"

namespace numcore::io {
namespace {

enum class Symmetry : std::uint8_t { general, symmetric, skew, hermitian };

/// The first five words of a text's first line that is not blank, in lower case.
std::array<std::string, 5> banner_of(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\n"), text.size()));
  std::istringstream banner(lower_case(text.substr(0, std::min<std::size_t>(text.find('\n'), 1024))));
  std::array<std::string, 5> words;
  for (std::string& one : words) banner >> one;
  return words;
}

/// Fortran drops the letter before an exponent of three digits, as in 1.5-100.
std::optional<double> parse_bare_exponent(std::string_view text) {
  const std::size_t sign = text.find_last_of("+-");
  if (sign == std::string_view::npos || sign + 4 != text.size() || text.find('.') > sign) return std::nullopt;
  return parse_real(std::string(text).insert(sign, "e"));
}

/// The places off the diagonal that a file lists. They are searched only once both triangles have some.
class Places {
 public:
  /// Returns whether its mirror image came before it.
  bool add(std::int64_t row, std::int64_t column) {
    (row > column ? has_lower_ : has_upper_) = true;
    unsorted_.emplace_back(row, column);
    if (!has_lower_ || !has_upper_) return false;
    sorted_.insert(unsorted_.begin(), unsorted_.end());
    unsorted_.clear();
    return sorted_.contains({column, row});
  }

 private:
  using Place = std::pair<std::int64_t, std::int64_t>;

  std::vector<Place> unsorted_;
  std::set<Place> sorted_;
  bool has_lower_ = false;
  bool has_upper_ = false;
};

class MatrixMarketReader {
 public:
  MatrixMarketReader(std::string_view operation, const std::filesystem::path& path)
      : file_(operation, path), text_(read_text_file(file_)), rest_(text_) {
    read_banner();
  }

  [[nodiscard]] bool has_coordinates() const { return has_coordinates_; }

  Tensor read_array() {
    if (has_coordinates_) {
      fail(ErrorKind::unsupported, "{}: it has the coordinate form; read it with load_sparse", file_.context());
    }
    const auto [rows, columns] = read_size();
    if (!is_at_end_of_line()) refuse("the size of an array is two numbers");
    // Each value takes two characters or more.
    const double least_values =
        static_cast<double>(rows) *
        (symmetry_ == Symmetry::general ? static_cast<double>(columns) : static_cast<double>(columns - 1) / 2);
    if (2 * least_values > static_cast<double>(rest_.size())) {
      refuse(
          format("the file is cut short: {} characters cannot hold a matrix of {} by {}", rest_.size(), rows, columns));
    }

    Tensor matrix = zeros({rows, columns}, {.dtype = dtype_, .device = Device()});
    if (dtype_ == i64) fill<std::int64_t>(matrix, [&] { return integer("a value"); });
    if (dtype_ == f64) fill<double>(matrix, [&] { return real(); });
    if (dtype_ == c128) fill<std::complex<double>>(matrix, [&] { return std::complex<double>{real(), real()}; });
    if (const std::string_view more = word(); !more.empty())
      refuse(format("{} follows the last value of a matrix of {} by {}", excerpt(more), rows, columns));
    return matrix;
  }

  sparse::Matrix read_coordinates() {
    return dtype_ == c128 ? read_entries<std::complex<double>>() : read_entries<double>();
  }

 private:
  struct Size {
    std::int64_t rows;
    std::int64_t columns;
  };

  void read_banner() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\n"), rest_.size()));
    const auto [mark, object, form, field, symmetry] = banner_of(rest_);
    if (mark != "%%matrixmarket")
      file_.refuse(text_.empty() ? "the file is empty" : "it does not start with %%MatrixMarket");
    const auto choose = [&](const std::string& given, std::initializer_list<std::string_view> known) {
      const auto* found = std::ranges::find(known, given);
      if (found == known.end())
        refuse(format("the banner has {} where a word such as '{}' should be", excerpt(given), *known.begin()));
      return found - known.begin();
    };
    choose(object, {"matrix"});
    symmetry_ = static_cast<Symmetry>(choose(symmetry, {"general", "symmetric", "skew-symmetric", "hermitian"}));
    has_coordinates_ = choose(form, {"array", "coordinate"}) == 1;
    is_pattern_ = has_coordinates_ && field == "pattern";
    if (is_pattern_) return;
    dtype_ = std::array{f64, f64, c128, i64,
                        i64}[choose(field, {"real", "double", "complex", "integer", "unsigned-integer"})];
  }

  Size read_size() {
    const Size size{integer("the number of rows"), integer("the number of columns")};
    if (size.rows < 0 || size.columns < 0) refuse("the size is negative");
    if (symmetry_ != Symmetry::general && size.rows != size.columns)
      refuse(format("a matrix of {} by {} has no symmetry", size.rows, size.columns));
    return size;
  }

  /// Memory follows the entries that are there, and not the number that is declared.
  template <class T>
  sparse::Matrix read_entries() {
    const Size size = read_size();
    if (is_at_end_of_line()) refuse("the size is three numbers: the rows, the columns and the entries");
    const std::int64_t declared = integer("the number of entries");
    if (declared < 0 || !is_at_end_of_line()) refuse("the size must end with the number of entries");

    std::vector<std::int64_t> rows;
    std::vector<std::int64_t> columns;
    std::vector<T> values;
    const auto add = [&](std::int64_t row, std::int64_t column, T value) {
      rows.push_back(row);
      columns.push_back(column);
      values.push_back(value);
    };
    Places places;
    for (std::int64_t entry = 0; entry < declared; ++entry) {
      if (is_at_end()) refuse(format("the file is cut short: it declares {} entries, and has {}", declared, entry));
      const std::int64_t row = index("the row", size.rows);
      const std::int64_t column = index("the column", size.columns);
      T value = is_pattern_ ? 1 : part_of_entry();
      if constexpr (dtype_of<T> == c128) value.imag(part_of_entry());
      if (!is_at_end_of_line()) refuse(format("{} follows the entry, which should end its line", excerpt(word())));
      if (symmetry_ == Symmetry::skew && row == column && value != T{})
        refuse("a skew-symmetric matrix has only zeros on its diagonal");
      add(row, column, value);
      if (symmetry_ == Symmetry::general || row == column) continue;
      if (places.add(row, column)) {
        refuse(
            format("the entries {0} {1} and {1} {0} are both listed, but the symmetry implies one; drop it, or make "
                   "the banner say 'general'",
                   row + 1, column + 1));
      }
      add(column, row, mirrored(value));
    }
    if (!is_at_end()) refuse(format("the file declares {} entries, and has more", declared));

    const auto on_host = [](const auto& x) { return tensor(x, {x.size()}, {.device = Device()}); };
    return to_csr(sparse::from_coo(on_host(rows), on_host(columns), on_host(values), {size.rows, size.columns}));
  }

  /// From 0, where the file counts from 1.
  std::int64_t index(const char* what, std::int64_t extent) {
    const std::int64_t number = integer(what);
    if (number < 1 || number > extent) refuse(format("{} is {}, and should be from 1 to {}", what, number, extent));
    return number - 1;
  }

  double part_of_entry() {
    if (is_at_end_of_line()) refuse("the entry is cut short: a value is missing");
    return real();
  }

  /// A symmetry gives only the lower triangle, and a skew one not even the diagonal.
  template <class T, class Next>
  void fill(const Tensor& matrix, Next next) {
    if (matrix.size() == 0) return;
    const std::int64_t columns = matrix.shape()[1];
    T* elements = data_pointer<T>(matrix);
    for (std::int64_t column = 0; column < columns; ++column) {
      const std::int64_t first = symmetry_ == Symmetry::general ? 0 : column + (symmetry_ == Symmetry::skew ? 1 : 0);
      for (std::int64_t row = first; row < matrix.shape()[0]; ++row) {
        const T value = next();
        if (symmetry_ != Symmetry::general) elements[column * columns + row] = mirrored(value);
        elements[row * columns + column] = value;
      }
    }
  }

  template <class T>
  [[nodiscard]] T mirrored(T value) const {
    if constexpr (dtype_of<T> == c128) {
      if (symmetry_ == Symmetry::hermitian) return std::conj(value);
    } else if constexpr (dtype_of<T> == i64) {
      if (symmetry_ == Symmetry::skew && value == std::numeric_limits<T>::min())
        refuse("this value's negative does not fit 64 bits");
    }
    return symmetry_ == Symmetry::skew ? -value : value;
  }

  void skip_to(std::size_t position) { rest_.remove_prefix(std::min(position, rest_.size())); }

  /// These skip what lies before the next word. A comment runs to the end of its line.
  bool is_at_end_of_line() {
    skip_to(rest_.find_first_not_of(" \t"));
    if (rest_.starts_with('%')) skip_to(rest_.find('\n'));
    return rest_.empty() || rest_.front() == '\n';
  }
  bool is_at_end() {
    while (is_at_end_of_line() && !rest_.empty()) skip_to(1);
    return rest_.empty();
  }

  /// Empty at the end.
  std::string_view word() {
    if (is_at_end()) return {};
    const std::string_view found = rest_.substr(0, rest_.find_first_of(" \t\n"));
    skip_to(found.size());
    return found;
  }

  std::int64_t integer(const char* what) {
    std::string_view text = word();
    if (text.empty()) refuse(format("the file is cut short: {} is missing", what));
    if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
    std::int64_t value = 0;
    const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || stop != text.data() + text.size())
      refuse(format("{} should be an integer of 64 bits, not {}", what, excerpt(text)));
    return value;
  }

  double real() {
    const std::string_view text = word();
    std::optional<double> value = parse_real(text);
    if (!value) value = parse_bare_exponent(text);
    if (!value)
      refuse(text.empty() ? "the file is cut short: a value is missing" : format("{} is not a number", excerpt(text)));
    return *value;
  }

  [[noreturn]] void refuse(std::string_view cause) const {
    file_.refuse(format("line {}: {}", std::count(text_.data(), rest_.data(), '\n') + 1, cause));
  }

  InputFile file_;
  std::string text_;
  std::string_view rest_;
  DType dtype_ = f64;
  Symmetry symmetry_ = Symmetry::general;
  bool has_coordinates_ = false;
  bool is_pattern_ = false;  ///< Whether entries have no value, and stand for ones.
};

}  // namespace

Tensor load_matrix_market(const std::filesystem::path& path, const LoadOptions& options) {
  return MatrixMarketReader("load_matrix_market", path).read_array().to(device_of(options.device));
}

bool is_sparse(const std::filesystem::path& path) {
  constexpr std::uint64_t banner_bytes = 4096;
  if (suffix_of(path) != ".mtx") return false;
  return banner_of(read_text_file(InputFile("load_matrix_market", path), banner_bytes))[2] == "coordinate";
}

sparse::Matrix load_sparse(const std::filesystem::path& path, const LoadOptions& options) {
  MatrixMarketReader reader("load_sparse", path);
  return (reader.has_coordinates() ? reader.read_coordinates() : sparse::from_dense(reader.read_array()))
      .to(device_of(options.device));
}

void save_matrix_market(const std::filesystem::path& path, const Tensor& x) {
  const TextMatrix matrix("save_matrix_market", x);
  // A reader takes the field `integer` for signed ones.
  const char* field = is_complex(x.dtype()) ? "complex" : is_float(x.dtype()) || x.dtype() == u64 ? "real" : "integer";
  write_file("save_matrix_market", path, [&](Write write) {
    std::string text =
        format("%%MatrixMarket matrix array {} general\n{} {}\n", field, matrix.rows(), matrix.columns());
    for (std::int64_t at = 0; at < x.size(); ++at) {
      matrix.append(text, at % matrix.rows(), at / matrix.rows());
      flush_if_long(text += '\n', write);
    }
    write(bytes_of(text));
  });
}

void save_matrix_market(const std::filesystem::path& path, const sparse::Matrix& a) {
  constexpr std::string_view operation = "save_matrix_market";
  const std::array fields{TextMatrix(operation, a.row_indices() + 1), TextMatrix(operation, a.column_indices() + 1),
                          TextMatrix(operation, a.values())};
  write_file(operation, path, [&](Write write) {
    std::string text = format("%%MatrixMarket matrix coordinate {} general\n{} {} {}\n",
                              is_complex(a.dtype()) ? "complex" : "real", a.shape()[0], a.shape()[1], a.nnz());
    for (std::int64_t entry = 0; entry < fields[0].rows(); ++entry) {
      for (const TextMatrix& field : fields) {
        field.append(text, entry, 0);
        text += &field == &fields.back() ? '\n' : ' ';
      }
      flush_if_long(text, write);
    }
    write(bytes_of(text));
  });
}

}  // namespace numcore::io
