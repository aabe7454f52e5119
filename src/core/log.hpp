// Writing to the log.
#pragma once

#include <string_view>

#include "core/format.hpp"
#include "numcore/log.hpp"

namespace numcore {

void write_log(LogLevel level, std::string_view message);

template <class... Arguments>
void log(LogLevel level, std::string_view pattern, const Arguments&... arguments) {
  if (level >= log_level()) write_log(level, format(pattern, arguments...));
}

}  // namespace numcore
