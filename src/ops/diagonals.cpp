// Matrices that are defined by their diagonals.

#include <algorithm>
#include <limits>

#include "numcore/create.hpp"
#include "numcore/elementwise.hpp"
#include "numcore/shape.hpp"
#include "ops/apply.hpp"

namespace numcore {
namespace {

/// A matrix with ones on the diagonals `first` to `last` and zeros elsewhere. It is a view of one entry a diagonal,
/// so it takes `rows + columns` elements of memory, not their product.
Tensor band(std::string_view operation, std::int64_t rows, std::int64_t columns, std::int64_t first, std::int64_t last,
            DType dtype, Device device) {
  const Tensor diagonals = new_filled(operation, {rows + columns}, 0, dtype, device);
  const std::int64_t begin = std::clamp(first, -rows, columns) + rows;
  const std::int64_t end = std::clamp(last, -rows - 1, columns - 1) + rows + 1;
  fill(operation, narrow(diagonals, 0, begin, std::max<std::int64_t>(end - begin, 0)), 1);
  return strided_view(diagonals, {rows, columns}, {-1, 1}, rows);
}

Tensor keep_band(std::string_view operation, const Tensor& x, std::int64_t first, std::int64_t last) {
  if (x.rank() < 2) fail(ErrorKind::shape, "{}: needs at least two axes, and the shape is {}", operation, x.shape());
  if (x.size() == 0) return x.clone();
  return where(band(operation, x.shape()[-2], x.shape()[-1], first, last, bool_, x.device()), x, false);
}

}  // namespace

Tensor eye(Int n, const EyeOptions& options) {
  Tensor out =
      new_filled("eye", {n, options.m.value_or(n)}, 0, options.dtype.value_or(f32), device_or_current(options.device));
  fill("eye", diagonal(out, options.k), 1);
  return out;
}

Tensor one_hot(const Tensor& indices, Int classes, const OneHotOptions& options) {
  if (!is_integer(indices.dtype()))
    fail(ErrorKind::dtype, "one_hot: indices must be integers, not {}", indices.dtype());
  if (classes < 1) fail(ErrorKind::value, "one_hot: there must be at least one class, not {}", classes);
  Shape shape = indices.shape();
  shape.push_back(classes);
  Tensor out = new_tensor("one_hot", shape, options.dtype, indices.device());
  if (out.size() == 0) return out;
  const Tensor identity = band("one_hot", classes, classes, 0, 0, options.dtype, indices.device());
  apply(Gather{"one_hot", identity, reshape(indices, {-1, 1}), 0, reshape(out, {-1, classes})});
  return out;
}

Tensor tril(const Tensor& x, Int k) { return keep_band("tril", x, std::numeric_limits<std::int64_t>::min(), k); }
Tensor triu(const Tensor& x, Int k) { return keep_band("triu", x, k, std::numeric_limits<std::int64_t>::max()); }

Tensor diag(const Tensor& x, Int k) {
  if (x.rank() == 2) return diagonal(x, k).clone();
  if (x.rank() != 1) fail(ErrorKind::shape, "diag: takes a vector or a matrix, and the shape is {}", x.shape());
  const std::int64_t side = checked_sum("diag", x.size(), checked_product("diag", k, k < 0 ? -1 : 1));
  Tensor out = new_filled("diag", {side, side}, 0, x.dtype(), x.device());
  convert_into("diag", diagonal(out, k), x);
  return out;
}

}  // namespace numcore
