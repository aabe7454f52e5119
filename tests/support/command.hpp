// Running the numcore command inside a test.
#pragma once

#include <sstream>
#include <string>
#include <vector>

#include "command_line.hpp"

namespace numcore::test {

struct Reply {
  int status;
  std::string out;
  std::string err;
};

inline Reply run_numcore(const std::vector<std::string>& arguments, const std::string& input = "") {
  std::istringstream in(input);
  std::ostringstream out;
  std::ostringstream err;
  const tool::ExitStatus status = tool::run_command(arguments, {in, out, err});
  return {static_cast<int>(status), out.str(), err.str()};
}

}  // namespace numcore::test
