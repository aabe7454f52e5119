#include "registry/family.hpp"

namespace numcore::registry {

void add_nn(Family /*family*/) {}

}  // namespace numcore::registry
