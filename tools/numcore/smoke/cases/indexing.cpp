#include "smoke/cases/indexing.hpp"

#include <cmath>

#include "text.hpp"

namespace numcore::tool::smoke {

Values indices_into(std::int64_t extent) {
  return {text("indices into ", extent), [extent](DType, std::int64_t, Dice& dice) -> Number {
            return static_cast<Real>(dice.below(2 * extent)) - static_cast<Real>(extent);
          }};
}

Values with_bad_index(std::int64_t extent, Real index) {
  return sprinkled(indices_into(extent), among(text("of ", index), {index}), 50);
}

std::int64_t position_meant(Number index, std::int64_t extent) {
  return (static_cast<std::int64_t>(index.real()) + extent) % extent;
}

std::int64_t moved_along(const Shape& from, std::int64_t number, int axis, std::int64_t coordinate,
                         const Shape& shape) {
  std::int64_t position = 0;
  std::int64_t stride = 1;
  for (int i = from.size() - 1; i >= 0; --i) {
    position += (i == axis ? coordinate : number % from[i]) * stride;
    number /= from[i];
    stride *= shape[i];
  }
  return position;
}

bool sorts_before(Number a, Number b) { return a.real() < b.real() || (std::isnan(b.real()) && !std::isnan(a.real())); }

Case failing(Case test, ErrorKind kind) {
  test.error = kind;
  return test;
}

}  // namespace numcore::tool::smoke
