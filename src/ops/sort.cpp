#include "numcore/sort.hpp"

#include "backend/indexing_primitives.hpp"
#include "numcore/elementwise.hpp"
#include "numcore/shape.hpp"
#include "ops/apply.hpp"
#include "ops/dtypes.hpp"
#include "ops/gather.hpp"
#include "ops/mask.hpp"

namespace numcore {
namespace {

/// Applies a `Sort` or an `ArgSort` along an axis, on which the result has the first `kept` elements of `dtype`.
template <class AnySort>
Tensor sort_along(std::string_view operation, const Tensor& x, int axis, bool descending, std::int64_t kept,
                  DType dtype) {
  require_real(operation, x.dtype());
  const Tensor lines = moveaxis(x, axis, -1);
  Shape shape = lines.shape();
  shape[-1] = kept;
  const Tensor out = new_tensor(operation, shape, dtype, x.device());
  if (out.size() > 0) {
    apply(AnySort{reshape(contiguous(lines), {-1, x.shape()[axis]}), descending, reshape(out, {-1, kept})});
  }
  return contiguous(moveaxis(out, -1, axis));
}

/// The sorted elements of `x`, and the places where a new value starts.
std::pair<Tensor, MaskedPlaces> sorted_runs(std::string_view operation, const Tensor& x) {
  Tensor sorted = sort_along<Sort>(operation, reshape(x, {x.size()}), 0, false, x.size(), x.dtype());
  const Tensor starts = new_filled(operation, {x.size()}, true, bool_, x.device());
  if (x.size() > 1) {
    const Tensor before = narrow(sorted, 0, 0, x.size() - 1);
    const Tensor differs = not_equal(before, narrow(sorted, 0, 1, x.size() - 1));
    // Only a NaN follows a NaN.
    narrow(starts, 0, 1, x.size() - 1).assign(is_float(x.dtype()) ? where(isnan(before), false, differs) : differs);
  }
  return {std::move(sorted), MaskedPlaces(operation, starts)};
}

/// As for a comparison, an integer is not rounded to a narrower float.
DType common_for_search(const Tensor& a, const Tensor& b) {
  const DType promoted = promote_types(a.dtype(), b.dtype());
  const DType integers = is_integer(a.dtype()) ? a.dtype() : b.dtype();
  if (!is_float(promoted) || !is_integer(integers)) return promoted;
  return size_of(integers) >= 4 && supports(a.device(), f64) ? f64 : compute_type(promoted);
}

}  // namespace

Tensor sort(const Tensor& x, const SortOptions& options) {
  const int axis = checked_axis("sort", options.axis, x.rank());
  return sort_along<Sort>("sort", x, axis, options.descending, x.shape()[axis], x.dtype());
}

Tensor argsort(const Tensor& x, const SortOptions& options) {
  const int axis = checked_axis("argsort", options.axis, x.rank());
  return sort_along<ArgSort>("argsort", x, axis, options.descending, x.shape()[axis], i64);
}

TopkResult topk(const Tensor& x, Int k, const TopkOptions& options) {
  const int axis = checked_axis("topk", options.axis, x.rank());
  if (k < 0 || k > x.shape()[axis]) {
    fail(ErrorKind::value, "topk: k must be from 0 to the extent of axis {}: {} for the shape {}", axis, k, x.shape());
  }
  const Tensor indices = sort_along<ArgSort>("topk", x, axis, options.largest, k, i64);
  return {take_along_axis_as("topk", x, indices, axis), indices};
}

Tensor searchsorted(const Tensor& sorted, const Tensor& values, const SearchSortedOptions& options) {
  require_same_device("searchsorted", sorted.device(), values.device());
  require_real("searchsorted", sorted.dtype());
  require_real("searchsorted", values.dtype());
  if (sorted.rank() != 1) {
    fail(ErrorKind::shape, "searchsorted: searches a vector, and the shape is {}", sorted.shape());
  }
  const DType common = common_for_search(sorted, values);
  const auto dense = [&](const Tensor& x) {
    return x.dtype() == common ? contiguous(x) : converted("searchsorted", x, common);
  };
  Tensor out = new_tensor("searchsorted", values.shape(), i64, values.device());
  apply(Search{dense(sorted), dense(values), options.side == SearchSide::right, out});
  return out;
}

Tensor unique(const Tensor& x) {
  const auto [sorted, starts] = sorted_runs("unique", x);
  return starts.elements_of(sorted);
}

UniqueCountsResult unique_counts(const Tensor& x) {
  const auto [sorted, starts] = sorted_runs("unique_counts", x);
  const Tensor begins = starts.positions();
  const Tensor ends = new_filled("unique_counts", begins.shape(), x.size(), i64, x.device());
  if (begins.size() > 1) narrow(ends, 0, 0, begins.size() - 1).assign(narrow(begins, 0, 1, begins.size() - 1));
  return {starts.elements_of(sorted), subtract(ends, begins)};
}

}  // namespace numcore
