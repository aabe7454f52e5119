// The library's log, which is silent unless asked for.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "numcore/api.hpp"

namespace numcore {

enum class LogLevel : std::uint8_t { trace, debug, info, warn, error, off };

/// The least severe level that is logged: the one last set, else `NUMCORE_LOG`, else `off`.
[[nodiscard]] NUMCORE_API LogLevel log_level() noexcept;
/// Sets that level for every thread.
NUMCORE_API void set_log_level(LogLevel level) noexcept;

/// Receives log lines, one call at a time, from any thread. It must not call numcore.
using LogHandler = std::function<void(LogLevel level, std::string_view message)>;

/// Sends the log to `handler`; an empty one restores the default, standard error.
NUMCORE_API void set_log_handler(LogHandler handler);

}  // namespace numcore
