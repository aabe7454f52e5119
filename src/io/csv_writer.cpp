// Writing delimited text.

#include "core/format.hpp"
#include "io/csv_records.hpp"
#include "io/text.hpp"

namespace numcore::io {
namespace {

std::string in_quotes(std::string_view name) {
  std::string text = "\"";
  for (const char letter : name) text.append(letter == '"' ? 2 : 1, letter);
  return text + '"';
}

}  // namespace

void save_csv(const std::filesystem::path& path, const Tensor& x, const SaveCsvOptions& options) {
  if (is_complex(x.dtype()))
    fail(ErrorKind::dtype, "save_csv: takes real numbers, not {}; save real(x) and imag(x)", x.dtype());
  const std::string suffix = suffix_of(path);
  const char separator =
      options.separator.value_or(suffix == ".tsv" || suffix == ".txt" || suffix == ".dat" ? '\t' : ',');
  require_separator("save_csv", separator);
  const TextMatrix matrix("save_csv", x);
  if (!options.names.empty() && std::ssize(options.names) != matrix.columns()) {
    fail(ErrorKind::shape, "save_csv: there are {} names for {} columns", options.names.size(), matrix.columns());
  }
  write_file("save_csv", path, [&](Write write) {
    std::string text;
    for (const std::string& name : options.names)
      (text += in_quotes(name)) += &name == &options.names.back() ? '\n' : separator;
    for (std::int64_t at = 0; at < x.size(); ++at) {
      matrix.append(text, at / matrix.columns(), at % matrix.columns());
      flush_if_long(text += (at + 1) % matrix.columns() == 0 ? '\n' : separator, write);
    }
    write(bytes_of(text));
  });
}

}  // namespace numcore::io
