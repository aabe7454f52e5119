// The product of two sparse matrices.

#include <algorithm>
#include <optional>

#include "numcore/create.hpp"
#include "numcore/index.hpp"
#include "numcore/operators.hpp"
#include "numcore/shape.hpp"
#include "numcore/sort.hpp"
#include "ops/apply.hpp"
#include "ops/gradients/rule.hpp"
#include "ops/sparse/product.hpp"

namespace numcore::sparse {
namespace {

constexpr std::string_view operation = "sparse.matmul";

/// The terms that are sorted at once, which take about a gigabyte.
constexpr std::int64_t batch_terms = std::int64_t{1} << 24;

/// An operand with its indices in the dtype of the whole product.
struct Factor {
  Factor(const Rows& rows, DType index_type)
      : pointers(in_dtype(operation, rows.pattern->pointers(), index_type)),
        columns(in_dtype(operation, rows.pattern->columns(), index_type)),
        view{pointers, columns, rows.values, rows.pattern->longest()} {}

  Tensor pointers;
  Tensor columns;
  CompressedRows view;
};

/// Nothing if the device has no `RowProducts` for these operands.
std::optional<Rows> row_by_row(const Rows& a, const Rows& b, DType index_type) {
  const Factor left(a, index_type);
  const Factor right(b, index_type);
  const Device device = a.values.device();
  if (device.kind() != DeviceKind::cpu && !RowProducts::suits_a_thread(left.view, right.view)) return std::nullopt;

  const std::int64_t height = a.pattern->height();
  const std::int64_t width = b.pattern->width();
  const Tensor lengths = new_tensor(operation, {height}, i64, device);
  apply(RowProducts{left.view, right.view, nullptr, lengths, nullptr});
  const Tensor ends = pointers_from(lengths);
  const auto size = ends(-1).item<std::int64_t>();
  if (index_type == i32 && Pattern::index_type_for(height, width, size) == i64) return row_by_row(a, b, i64);

  const Pattern::Arrays arrays{.pointers = in_dtype(operation, ends, index_type),
                               .columns = new_tensor(operation, {size}, index_type, device)};
  const Tensor values = new_tensor(operation, {size}, a.values.dtype(), device);
  apply(RowProducts{left.view, right.view, &arrays.pointers, arrays.columns, &values});
  return Rows{std::make_shared<const Pattern>(height, width, arrays), values};
}

/// Lists every term, sorts them and adds the duplicates (Bell, Dalton and Olson, 2012). That spreads any rows over a
/// GPU. Whole rows go in batches, so that memory follows the result and not the terms.
Rows by_sorting(const Rows& a, const Rows& b) {
  const Pattern& left = *a.pattern;
  const Pattern& right = *b.pattern;
  const CreateOptions wide{.dtype = i64, .device = left.device()};
  const Tensor starts = take(right.pointers(), left.columns());
  const Tensor first_terms =
      pointers_from(in_dtype(operation, take(but_first(right.pointers()), left.columns()) - starts, i64));
  const Tensor shifts = starts - but_last(first_terms);
  const auto total = first_terms(-1).item<std::int64_t>();

  const Tensor tops = searchsorted(take(first_terms, left.pointers()),
                                   minimum(arange(0, total + 2 * batch_terms, batch_terms, wide), total));
  const Tensor cuts = take(left.pointers(), tops);
  const auto entries = cuts.to_vector<std::int64_t>();
  const auto terms = take(first_terms, cuts).to_vector<std::int64_t>();

  Tensors rows;
  Tensors columns;
  Tensors values;
  for (std::size_t batch = 0; batch + 1 < entries.size(); ++batch) {
    const std::int64_t count = terms[batch + 1] - terms[batch];
    if (count == 0 && batch > 0) continue;
    const Tensor of_a =
        rows_from(first_terms(slice(entries[batch], entries[batch + 1] + 1)) - terms[batch], count) + entries[batch];
    const Tensor of_b = arange(terms[batch], terms[batch + 1], wide) + take(shifts, of_a);
    const Rows part = assembled(left.height(), right.width(), take(left.rows(), of_a), take(right.columns(), of_b),
                                take(a.values, of_a) * take(b.values, of_b));
    rows.push_back(part.pattern->rows());
    columns.push_back(part.pattern->columns());
    values.push_back(part.values);
  }
  const Pattern::Arrays arrays{.rows = concat(rows), .columns = concat(columns)};
  return {std::make_shared<const Pattern>(left.height(), right.width(), arrays), concat(values)};
}

}  // namespace

Rows times(const Rows& a, const Rows& b) {
  const auto product = row_by_row(a, b, promote_types(a.pattern->index_type(), b.pattern->index_type()));
  return product ? *product : by_sorting(a, b);
}

Matrix matmul(const Matrix& a, const Matrix& b) {
  require_same_device(operation, a.device(), b.device());
  if (a.shape()[1] != b.shape()[0]) {
    fail(ErrorKind::shape, "{}: inner sizes differ: {} and {}", operation, a.shape(), b.shape());
  }
  require_untraced(operation);
  const DType dtype = promote_types(a.dtype(), b.dtype());
  const bool is_transposed = state_of(a).is_transposed && state_of(b).is_transposed;
  Rows product;
  const Tensors values = without_gradient(operation, std::array{a.values(), b.values()}, [&] {
    product = is_transposed ? times(columns_of(b).as(dtype), columns_of(a).as(dtype))
                            : times(rows_of(a).as(dtype), rows_of(b).as(dtype));
    return Tensors{product.values};
  });
  return new_matrix({.stored = {product.pattern, values.front()}, .is_transposed = is_transposed});
}

}  // namespace numcore::sparse
