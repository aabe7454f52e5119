// The names of index.hpp and sort.hpp.

#include "numcore/index.hpp"

#include "registry/family.hpp"

namespace numcore::registry {

template <>
TakeOptions Arguments::next() {
  return {.axis = next_optional<Int>()};
}

void add_index(Family family) {
  family.add("take(x, indices, axis=None)", take);
  family.add("take_along_axis(x, indices, axis=-1)", take_along_axis);
}

}  // namespace numcore::registry
