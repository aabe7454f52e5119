#include "registry/family.hpp"

namespace numcore::registry {

void add_layers(Family /*family*/) {}

}  // namespace numcore::registry
