#include <unistd.h>

#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>

#include "command_line.hpp"
#include "numcore/log.hpp"

int main(int argc, char** argv) {
  // The library is silent by default; someone at a command line wants its warnings.
  const char* level = std::getenv("NUMCORE_LOG");  // NOLINT(concurrency-mt-unsafe): there is one thread so far
  if (level == nullptr || *level == '\0') numcore::set_log_level(numcore::LogLevel::warn);

  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const numcore::tool::Console console{std::cin, std::cout, std::cerr, isatty(STDERR_FILENO) != 0};
  return static_cast<int>(numcore::tool::run_command(arguments, console));
}
