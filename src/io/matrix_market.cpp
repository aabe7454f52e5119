// The array form of NIST's Matrix Market format: a banner, comments, the size, and the elements column by column.

#include <algorithm>
#include <charconv>
#include <complex>
#include <sstream>

#include "core/format.hpp"
#include "io/text.hpp"
#include "numcore/create.hpp"
#include "numcore/interop.hpp"

namespace numcore::io {
namespace {

enum class Symmetry : std::uint8_t { general, symmetric, skew, hermitian };

class MatrixMarketReader {
 public:
  explicit MatrixMarketReader(const std::filesystem::path& path)
      : file_("load_matrix_market", path), text_(read_text_file(file_)), rest_(text_) {}

  Tensor read() {
    read_banner();
    const std::int64_t rows = integer("the number of rows");
    const std::int64_t columns = integer("the number of columns");
    if (rows < 0 || columns < 0) refuse("the size is negative");
    if (!trimmed(rest_.substr(0, rest_.find('\n'))).empty()) refuse("the size of an array is two numbers");
    if (symmetry_ != Symmetry::general && rows != columns)
      refuse(format("a matrix of {} by {} has no symmetry", rows, columns));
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

 private:
  void read_banner() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\n"), rest_.size()));
    std::istringstream banner(lower_case(rest_.substr(0, std::min<std::size_t>(rest_.find('\n'), 1024))));
    std::array<std::string, 5> words;
    for (std::string& one : words) banner >> one;
    const auto& [mark, object, form, field, symmetry] = words;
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
    if (choose(form, {"array", "coordinate"}) == 1) {
      fail(ErrorKind::unsupported, "{}: it has the coordinate form, and numcore has no sparse matrices",
           file_.context());
    }
    dtype_ = std::array{f64, f64, c128, i64}[choose(field, {"real", "double", "complex", "integer"})];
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

  /// The next word that is in no comment; empty at the end.
  std::string_view word() {
    const auto skip_to = [&](std::size_t position) { rest_.remove_prefix(std::min(position, rest_.size())); };
    for (skip_to(rest_.find_first_not_of(" \t\n")); rest_.starts_with('%'); skip_to(rest_.find_first_not_of(" \t\n")))
      skip_to(rest_.find('\n'));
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
    const std::optional<double> value = parse_real(text);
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
};

}  // namespace

Tensor load_matrix_market(const std::filesystem::path& path, const LoadOptions& options) {
  return MatrixMarketReader(path).read().to(device_of(options.device));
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

}  // namespace numcore::io
