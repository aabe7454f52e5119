// `numcore ops --support`: what each operation takes and allows, found by trying it.
#pragma once

#include <iosfwd>

namespace numcore::tool {

/// A page of Markdown, with a table for each family, for the current device.
void print_support(std::ostream& out);

}  // namespace numcore::tool
