#include "backend/cpu/matrix.hpp"

#include <algorithm>

namespace numcore::cpu {
namespace {

using Staging = Buffer<8192>;

/// From this length on, a row repays a call of its own.
constexpr Index long_row = 64;

/// Gathers the elements, converts them densely, and scatters them.
void convert_staged(const Matrix& source, const Matrix& out, ConvertLoop convert) {
  Staging before;
  Staging after;
  const Matrix gathered = as_dense(source, {before.data(), source.dtype()});
  if (out.is_dense()) return convert(gathered.data(), out.data(), out.size());
  convert(gathered.data(), after.data(), out.size());
  copy_matrix(Matrix::dense({after.data(), out.dtype()}, out.rows, out.columns), out);
}

}  // namespace

void convert_matrix(const Matrix& source, const Matrix& out) {
  if (source.dtype() == out.dtype()) return copy_matrix(source, out);
  const ConvertLoop convert = loops().convert[source.dtype()][out.dtype()];
  if (source.is_dense() && out.is_dense()) return convert(source.data(), out.data(), out.size());

  if (source.has_dense_rows() && out.has_dense_rows() && out.columns >= long_row) {
    for (Index row = 0; row < out.rows; ++row) {
      convert(source.some_rows(row, 1).data(), out.some_rows(row, 1).data(), out.columns);
    }
    return;
  }

  const Index capacity = Staging::bytes / std::max(element_bytes(source.dtype()), element_bytes(out.dtype()));
  // A piece has several rows if it can, in case those are what lies together in the source.
  const Index columns = std::min(out.columns, capacity / std::min<Index>(out.rows, 16));
  const Index rows = capacity / columns;
  for (Index row = 0; row < out.rows; row += rows) {
    for (Index column = 0; column < out.columns; column += columns) {
      convert_staged(source.some_rows(row, rows).some_columns(column, columns),
                     out.some_rows(row, rows).some_columns(column, columns), convert);
    }
  }
}

}  // namespace numcore::cpu
