// How a subcommand talks to its caller.
#pragma once

#include <iosfwd>

namespace numcore::tool {

struct Console {
  std::istream& in;
  std::ostream& out;         ///< Results only, so that they can be piped.
  std::ostream& err;         ///< Progress, warnings and errors.
  bool interactive = false;  ///< Whether `err` is a terminal, on which a line can be rewritten.
};

enum class ExitStatus { success = 0, failure = 1, wrong_call = 2 };

}  // namespace numcore::tool
