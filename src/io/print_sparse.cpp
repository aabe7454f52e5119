// A sparse matrix as text.

#include <ostream>

#include "core/format.hpp"
#include "numcore/print.hpp"
#include "ops/sparse/matrix.hpp"

namespace numcore::sparse {

std::string to_string(const Matrix& a) {
  constexpr std::int64_t edge_entries = 5;
  std::string text =
      format("{} {}{} with {} {}", a.format(), a.dtype(), a.shape(), a.nnz(), a.nnz() == 1 ? "entry" : "entries");
  for (std::int64_t k = 0; k < a.nnz(); ++k) {
    if (k == edge_entries && a.nnz() > 2 * edge_entries) {
      text += "\n  ...";
      k = a.nnz() - edge_entries;
    }
    text += format("\n  [{}, {}] {}", row_of_each(a)(k), column_of_each(a)(k), a.values()(k));
  }
  return text;
}

std::ostream& operator<<(std::ostream& stream, const Matrix& a) { return stream << to_string(a); }

}  // namespace numcore::sparse
