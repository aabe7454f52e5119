// Building sparse matrices on their device.

#include <limits>

#include "numcore/create.hpp"
#include "numcore/index.hpp"
#include "numcore/operators.hpp"
#include "numcore/reduce.hpp"
#include "numcore/shape.hpp"
#include "numcore/sort.hpp"
#include "ops/apply.hpp"
#include "ops/gather.hpp"
#include "ops/gradients/rule.hpp"
#include "ops/mask.hpp"
#include "ops/sparse/matrix.hpp"
#include "ops/sparse/product.hpp"

namespace numcore::sparse {
namespace {

void require_matrix(std::string_view operation, const Shape& shape) {
  if (shape.size() == 2 && shape[0] >= 0 && shape[1] >= 0) return;
  fail(ErrorKind::shape, "{}: a sparse matrix has two axes, of no negative extent, not {}", operation, shape);
}

void require_values(std::string_view operation, const Tensor& values) {
  require_untraced(operation);
  if (values.rank() != 1) fail(ErrorKind::shape, "{}: the values must be a vector, not {}", operation, values.shape());
}

void require_integers(std::string_view operation, std::string_view name, const Tensor& x, std::int64_t size,
                      Device device) {
  require_same_device(operation, device, x.device());
  if (x.shape() != Shape{size}) {
    fail(ErrorKind::shape, "{}: {} must be a vector of {} integers, not {}", operation, name, size, x.shape());
  }
  if (size > 0 && !is_integer(x.dtype())) {
    fail(ErrorKind::dtype, "{}: {} must be integers, not {}", operation, name, x.dtype());
  }
}

Scalar integer_at(const Tensor& x, std::int64_t position) {
  return x.dtype() == u64 ? Scalar(x(position).item<std::uint64_t>()) : Scalar(x(position).item<std::int64_t>());
}

/// A copy in `dtype` of the index that each value has along an axis.
Tensor checked_indices(std::string_view operation, std::string_view name, const Tensor& indices, const Tensor& values,
                       const Shape& shape, int axis) {
  require_integers(operation, name, indices, values.size(), values.device());
  if (const auto bad = first_true((indices < 0) | (indices >= shape[axis]))) {
    fail(ErrorKind::index, "{}: {}[{}] is {}, which is out of range for the shape {}", operation, name, *bad,
         integer_at(indices, *bad), shape);
  }
  return converted(operation, indices, Pattern::index_type_for(shape[0], shape[1], values.size()));
}

Tensor checked_pointers(std::string_view operation, const Tensor& indptr, std::int64_t height, const Tensor& values) {
  require_integers(operation, "indptr", indptr, checked_sum(operation, height, 1), values.device());
  if (const auto bad = first_true(but_first(indptr) < but_last(indptr))) {
    fail(ErrorKind::value, "{}: indptr cannot decrease: indptr[{}] is {}, and indptr[{}] is {}", operation, *bad,
         integer_at(indptr, *bad), *bad + 1, integer_at(indptr, *bad + 1));
  }
  if (indptr(0).item<std::int64_t>() != 0 || indptr(-1).item<std::int64_t>() != values.size()) {
    fail(ErrorKind::value, "{}: indptr must run from 0 to the number of values, {}, not from {} to {}", operation,
         values.size(), integer_at(indptr, 0), integer_at(indptr, -1));
  }
  return converted(operation, indptr, Pattern::index_type_for(height, 0, values.size()));
}

/// Whether the entries are distinct, and in order of row and then column.
bool are_in_order(const Tensor& rows, const Tensor& columns) {
  if (rows.size() < 2) return true;
  const Tensor stays_in_row = but_last(rows) == but_first(rows);
  return all((but_last(rows) < but_first(rows)) | (stays_in_row & (but_last(columns) < but_first(columns))))
      .item<bool>();
}

/// The stable order of entries by row and then column. It takes one sort if one number can stand for both.
Tensor order_of(std::int64_t height, std::int64_t width, const Tensor& rows, const Tensor& columns) {
  if (height > std::numeric_limits<std::int64_t>::max() / width) {
    const Tensor by_column = argsort(columns);
    return take(by_column, argsort(take(rows, by_column)));
  }
  const Tensor keys = converted("sparse", rows, Pattern::index_type_for(height * width, 0, 0));
  keys *= width;
  keys += columns;
  return argsort(keys);
}

}  // namespace

Rows assembled(std::int64_t height, std::int64_t width, const Tensor& rows, const Tensor& columns,
               const Tensor& values) {
  const auto pattern_of = [&](const Tensor& i, const Tensor& j) {
    return std::make_shared<const Pattern>(height, width, Pattern::Arrays{.rows = i, .columns = j});
  };
  if (are_in_order(rows, columns)) return {pattern_of(rows, columns), values};

  const Tensor order = order_of(height, width, rows, columns);
  const Tensor i = take(rows, order);
  const Tensor j = take(columns, order);
  const Tensor terms = take(values, order);
  // The runs of equal coordinates are the rows of another matrix, whose sums are wanted.
  const Tensor is_edge = ones({values.size() + 1}, {.dtype = bool_, .device = values.device()});
  is_edge(slice(1, -1)).assign((but_last(i) != but_first(i)) | (but_last(j) != but_first(j)));
  if (all(is_edge).item<bool>()) return {pattern_of(i, j), terms};
  const Tensor edges = MaskedPlaces("sparse", is_edge).positions();
  const auto runs =
      std::make_shared<const Pattern>(edges.size() - 1, width, Pattern::Arrays{.pointers = edges, .columns = j});
  return {pattern_of(take(i, but_last(edges)), take(j, but_last(edges))), row_sums({runs, terms})};
}

Matrix from_coo(const Tensor& rows, const Tensor& cols, const Tensor& values, const Shape& shape) {
  constexpr std::string_view operation = "sparse.from_coo";
  require_matrix(operation, shape);
  require_values(operation, values);
  const Tensor i = checked_indices(operation, "rows", rows, values, shape, 0);
  const Tensor j = checked_indices(operation, "cols", cols, values, shape, 1);
  const Tensor copy = converted(operation, values, value_type(values.dtype()));
  return new_matrix({.stored = assembled(shape[0], shape[1], i, j, copy), .is_listed = true});
}

Matrix from_csr(const Tensor& indptr, const Tensor& indices, const Tensor& values, const Shape& shape) {
  constexpr std::string_view operation = "sparse.from_csr";
  require_matrix(operation, shape);
  require_values(operation, values);
  const Tensor pointers = checked_pointers(operation, indptr, shape[0], values);
  const Tensor columns = checked_indices(operation, "indices", indices, values, shape, 1);
  const Tensor rows = rows_from(pointers, values.size());
  const Tensor copy = converted(operation, values, value_type(values.dtype()));
  if (!are_in_order(rows, columns)) return new_matrix({.stored = assembled(shape[0], shape[1], rows, columns, copy)});
  const Pattern::Arrays arrays{.pointers = pointers, .columns = columns};
  return new_matrix({.stored = {std::make_shared<const Pattern>(shape[0], shape[1], arrays), copy}});
}

Matrix from_dense(const Tensor& x) {
  constexpr std::string_view operation = "sparse.from_dense";
  require_matrix(operation, x.shape());
  require_untraced(operation);
  const std::int64_t width = x.shape()[1];
  const MaskedPlaces stored(operation, converted(operation, x, bool_));
  const Tensor places = stored.positions();
  const Pattern::Arrays arrays{.rows = floor_divide(places, width), .columns = places % width};
  // A gradient would be wrong wherever `x` is zero.
  const Tensors values = without_gradient(operation, std::array{x}, [&] {
    return Tensors{in_dtype(operation, stored.elements_of(x), value_type(x.dtype()))};
  });
  return new_matrix({.stored = {std::make_shared<const Pattern>(x.shape()[0], width, arrays), values.front()}});
}

}  // namespace numcore::sparse
