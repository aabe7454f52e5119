#include "numcore/gradients.hpp"

#include "registry/family.hpp"

namespace numcore::registry {

void add_gradients(Family family) { family.add("stop_gradient(x)", stop_gradient); }

}  // namespace numcore::registry
