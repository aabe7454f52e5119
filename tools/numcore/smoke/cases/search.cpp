// Searching a sorted vector.

#include <algorithm>

#include "smoke/cases/indexing.hpp"
#include "text.hpp"

namespace numcore::tool::smoke {
namespace {

/// The special values of a dtype in order, each repeated so that they fill `length`.
Values ascending(std::int64_t length) {
  return {"ascending", [length](DType dtype, std::int64_t position, Dice&) {
            std::vector<Number> values = special_values(dtype);
            for (Number& value : values) value = convert(value, dtype);
            std::ranges::stable_sort(values, sorts_before);
            return values[position * std::ssize(values) / length];
          }};
}

Case search_case(const Input& sorted, const Input& values, bool right) {
  return {right ? "searchsorted(a, b, 'right')" : "searchsorted(a, b)", {sorted, values}, i64, [=](Arrays arrays) {
            return Expected{tabulate(arrays[1].shape, [&](std::int64_t i) {
              const Number value = arrays[1].values[i];
              return static_cast<Real>(std::ranges::count_if(arrays[0].values, [&](Number element) {
                return right ? !sorts_before(value, element) : sorts_before(element, value);
              }));
            })};
          }};
}

}  // namespace

void add_search_cases(Cases& cases) {
  const Values halves{"0, 0, 1, 1 ...", [](DType, std::int64_t position, Dice&) -> Number {
                        return std::floor(static_cast<Real>(position) / 2);
                      }};
  for (const bool right : {false, true}) {
    for (const DType dtype : all_dtypes) {
      if (is_complex(dtype)) continue;
      const Input values{dtype, {300}, View::dense, sprinkled(ordinary(), among("special", special_values(dtype)), 2)};
      cases.add(search_case({dtype, {100}, View::dense, ascending(100)}, values, right), right && dtype == f32);
    }
    for (const std::int64_t length : {1, 2, 3, 15, 16, 17, 255, 256, 257, 1025}) {
      const Input values{i16, {length}, View::strided, uniform(-2, static_cast<Real>(length) / 2 + 2)};
      cases.add(search_case({i32, {length}, View::dense, halves}, values, right));
    }
  }
}

}  // namespace numcore::tool::smoke
