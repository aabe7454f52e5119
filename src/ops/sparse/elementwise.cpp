// Elementwise arithmetic on sparse matrices: their patterns are merged, and dense operations do the rest.

#include "numcore/elementwise.hpp"
#include "backend/sparse_primitives.hpp"
#include "numcore/reduce.hpp"
#include "numcore/shape.hpp"
#include "ops/apply.hpp"
#include "ops/gather.hpp"
#include "ops/sparse/matrix.hpp"

namespace numcore::sparse {
namespace {

using Arithmetic = Tensor (*)(const Operand&, const Operand&);

/// The union or the intersection of two patterns. Its sources are those of a `MergeLists`.
Reordering merged(std::string_view operation, const Pattern& a, const Pattern& b, bool is_union) {
  const Untraced constant;
  const std::int64_t steps = a.size() + b.size();
  const DType dtype = Pattern::index_type_for(a.height(), a.width(), steps);
  const auto widened = [&](const Tensor& indices) { return in_dtype(operation, indices, dtype); };
  const std::array lists{widened(a.rows()), widened(a.columns()), widened(b.rows()), widened(b.columns())};
  const MergeLists::List first{lists[0], lists[1]};
  const MergeLists::List second{lists[2], lists[3]};

  const Tensor counts = new_tensor(operation, {ceil_div(steps, MergeLists::run)}, i64, a.device());
  apply(MergeLists{is_union, first, second, nullptr, counts, nullptr});
  const Tensor ends = cumsum(counts);
  const Shape shape{2, steps > 0 ? ends(-1).item<std::int64_t>() : 0};
  const Tensor places = new_tensor(operation, shape, dtype, a.device());
  const Tensor sources = new_tensor(operation, shape, dtype, a.device());
  apply(MergeLists{is_union, first, second, &ends, places, &sources});
  const Pattern::Arrays arrays{.rows = places(0), .columns = places(1)};
  return {std::make_shared<const Pattern>(a.height(), a.width(), arrays), sources};
}

Matrix combined(const char* operation, const Matrix& a, const Matrix& b, Arithmetic arithmetic, bool is_union) {
  require_same_device(operation, a.device(), b.device());
  if (a.shape() != b.shape()) {
    fail(ErrorKind::shape, "{}: the shapes differ: {} and {}", operation, a.shape(), b.shape());
  }
  const Rows& left = state_of(a).stored;
  const Rows right = state_of(a).is_transposed ? columns_of(b) : rows_of(b);
  if (left.pattern == right.pattern) return stored_like(a, {left.pattern, arithmetic(left.values, right.values)});

  const Reordering both = merged(operation, *left.pattern, *right.pattern, is_union);
  const auto spread = [&](const Tensor& values, int side) {
    return take_as(operation, is_union ? pad(values, {{0, 1}}) : values, both.sources(side), 0);
  };
  return stored_like(a, {both.pattern, arithmetic(spread(left.values, 0), spread(right.values, 1))});
}

}  // namespace

Matrix add(const Matrix& a, const Matrix& b) { return combined("sparse.add", a, b, numcore::add, true); }
Matrix subtract(const Matrix& a, const Matrix& b) { return combined("sparse.subtract", a, b, numcore::subtract, true); }
Matrix multiply(const Matrix& a, const Matrix& b) {
  return combined("sparse.multiply", a, b, numcore::multiply, false);
}
Matrix divide(const Matrix& a, const Matrix& b) { return combined("sparse.divide", a, b, numcore::divide, false); }

Matrix scale(const Matrix& a, const Operand& s) {
  if (const Tensor* factor = s.tensor()) {
    require_same_device("sparse.scale", a.device(), factor->device());
    if (factor->rank() > 0) fail(ErrorKind::shape, "sparse.scale: takes one number, not {}", factor->shape());
  }
  return stored_like(a, {state_of(a).stored.pattern, numcore::multiply(a.values(), s)});
}

}  // namespace numcore::sparse
