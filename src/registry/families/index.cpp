#include "registry/family.hpp"

namespace numcore::registry {

void add_index(Family /*family*/) {}

}  // namespace numcore::registry
