#include "smoke/catalogue.hpp"

namespace numcore::tool::smoke {

void add_activation_cases(Cases& /*cases*/) {}

}  // namespace numcore::tool::smoke
