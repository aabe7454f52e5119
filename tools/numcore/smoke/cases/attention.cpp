#include "smoke/catalogue.hpp"

namespace numcore::tool::smoke {

void add_attention_cases(Cases& /*cases*/) {}

}  // namespace numcore::tool::smoke
