// The names of index.hpp and sort.hpp.

#include "numcore/index.hpp"

#include "numcore/sort.hpp"
#include "registry/family.hpp"

namespace numcore::registry {

template <>
TakeOptions Arguments::next() {
  return {.axis = next_optional<Int>()};
}

template <>
BincountOptions Arguments::next() {
  return {.weights = next_optional<Tensor>(), .minlength = next<Int>()};
}

template <>
IndexPutOptions Arguments::next() {
  return {.accumulate = next<bool>()};
}

template <>
ScatterReduceOptions Arguments::next() {
  using enum ScatterReduction;
  return {.reduce =
              next_choice<ScatterReduction>({{"sum", sum}, {"prod", prod}, {"mean", mean}, {"max", max}, {"min", min}}),
          .include_self = next<bool>()};
}

template <>
SortOptions Arguments::next() {
  return {.axis = next<Int>(), .descending = next<bool>()};
}

template <>
TopkOptions Arguments::next() {
  return {.axis = next<Int>(), .largest = next<bool>()};
}

template <>
SearchSortedOptions Arguments::next() {
  return {.side = next_choice<SearchSide>({{"left", SearchSide::left}, {"right", SearchSide::right}})};
}

namespace {

Tensors topk_as_list(const Tensor& x, Int k, const TopkOptions& options) {
  const auto [values, indices] = topk(x, k, options);
  return {values, indices};
}

Tensors unique_counts_as_list(const Tensor& x) {
  const auto [values, counts] = unique_counts(x);
  return {values, counts};
}

}  // namespace

void add_index(Family family) {
  family.add("take(x, indices, axis=None)", take);
  family.add("take_along_axis(x, indices, axis=-1)", take_along_axis);
  family.add("gather_nd(x, indices)", gather_nd);
  family.add("masked_select(x, mask)", masked_select);
  family.add("masked_fill(x, mask, value)", masked_fill);
  family.add("nonzero(x)", nonzero);
  family.add("bincount(x, weights=None, minlength=0)", bincount);
  family.add("put_along_axis(x, indices, values, axis)", put_along_axis);
  family.add("index_put(x, indices, values, accumulate=False)", index_put);
  family.add("scatter_reduce(x, indices, values, axis, reduce='sum', include_self=True)", scatter_reduce);
  family.add("sort(x, axis=-1, descending=False)", sort);
  family.add("argsort(x, axis=-1, descending=False)", argsort);
  family.add("topk(x, k, axis=-1, largest=True)", topk_as_list);
  family.add("searchsorted(sorted, values, side='left')", searchsorted);
  family.add("unique(x)", unique);
  family.add("unique_counts(x)", unique_counts_as_list);
}

}  // namespace numcore::registry
