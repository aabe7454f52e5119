#include "numcore/api.hpp"

namespace numcore {

std::string_view version() noexcept { return NUMCORE_VERSION; }

}  // namespace numcore
