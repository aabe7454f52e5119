// Text in aligned columns.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

namespace numcore::tool {

using Row = std::vector<std::string>;

/// Each column is as wide as its widest cell. A row's last cell is free to be longer.
void print_table(std::ostream& out, const std::vector<Row>& rows);

}  // namespace numcore::tool
