// The operations whose result has a size that depends on the data.

#include <algorithm>

#include "smoke/cases/indexing.hpp"
#include "text.hpp"

namespace numcore::tool::smoke {
namespace {

Expected vector_of(std::vector<Number> values) { return {{{std::ssize(values)}, std::move(values)}}; }

/// `element(i)` for each `i` at which `mask` is not zero.
Expected where_set(const Array& mask, const std::function<Number(std::int64_t)>& element) {
  std::vector<Number> values;
  for (std::int64_t i = 0; i < std::ssize(mask.values); ++i) {
    if (mask.values[i] != Real{0}) values.push_back(element(i));
  }
  return vector_of(std::move(values));
}

Values true_once_in(std::int64_t period) { return sprinkled(among("false", {0}), among("true", {1}), period); }

Case select_case(const Input& source, Values mask = true_once_in(2)) {
  return {"masked_select(a, b)",
          {source, {bool_, source.shape, source.view, std::move(mask)}},
          source.dtype,
          [](Arrays arrays) { return where_set(arrays[1], [&](std::int64_t i) { return arrays[0].values[i]; }); }};
}

Case nonzero_case(DType dtype, int axis) {
  const Shape shape{7, 33, 20};
  return {text("nonzero(a)[", axis, "]"), {{dtype, shape, View::dense, true_once_in(3)}}, i64, [=](Arrays arrays) {
            const std::int64_t inner = dense_strides(shape)[axis];
            return where_set(arrays[0], [&](std::int64_t i) {
              const std::int64_t coordinate = i / inner % shape[axis];
              return static_cast<Real>(coordinate);
            });
          }};
}

Case unique_case(DType dtype, bool counts) {
  return {counts ? "unique_counts(a)[1]" : "unique(a)",
          {{dtype, {9, 33}, View::dense, sprinkled(ordinary(), among("special", special_values(dtype)), 2)}},
          counts ? i64 : dtype,
          [=](Arrays arrays) {
            std::vector<Number> sorted = arrays[0].values;
            std::ranges::stable_sort(sorted, sorts_before);
            std::vector<Number> values;
            for (auto first = sorted.begin(); first != sorted.end();) {
              const auto last = std::upper_bound(first, sorted.end(), *first, sorts_before);
              values.push_back(counts ? static_cast<Real>(last - first) : *first);
              first = last;
            }
            return vector_of(std::move(values));
          }};
}

}  // namespace

void add_compact_cases(Cases& cases) {
  for (const std::int64_t length : threshold_lengths) cases.add(select_case({f32, {length}}));
  for (const DType dtype : one_of_each_size) {
    for (const View view : awkward_views) cases.add(select_case({dtype, {67, 65}, view}), view == View::misaligned);
  }
  for (const Values& mask : {among("false", {0}), among("true", {1}), true_once_in(5000)}) {
    cases.add(select_case({f32, {30000}}, mask));
  }
  for (const DType dtype : all_dtypes) {
    for (const int axis : {0, 1, 2}) cases.add(nonzero_case(dtype, axis));
    if (is_complex(dtype)) continue;
    for (const bool counts : {false, true}) cases.add(unique_case(dtype, counts));
  }
}

}  // namespace numcore::tool::smoke
