// The subcommands and their options.
#pragma once

#include <span>
#include <string>

#include "console.hpp"

namespace numcore::tool {

/// Runs the command with these arguments, which do not include its own name. Errors are reported, never thrown.
[[nodiscard]] ExitStatus run_command(std::span<const std::string> arguments, const Console& console);

}  // namespace numcore::tool
