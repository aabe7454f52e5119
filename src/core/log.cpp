#include "core/log.hpp"

#include <pthread.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <memory>
#include <mutex>

#include "core/environment.hpp"
#include "core/immortal.hpp"

namespace numcore {
namespace {

std::atomic<LogLevel>& threshold() {
  static std::atomic<LogLevel> level = [] {
    constexpr std::array<std::string_view, 6> names{"trace", "debug", "info", "warn", "error", "off"};
    const auto* found = std::ranges::find(names, environment("NUMCORE_LOG").value_or("off"));
    // Whoever misspells a level wants to see something.
    return found == names.end() ? LogLevel::info : static_cast<LogLevel>(found - names.begin());
  }();
  return level;
}

// It is not held across fork, since a handler may be waiting for the thread that forks. The child gets a new one.
constinit std::mutex destination_mutex;
const int registered = ::pthread_atfork(nullptr, nullptr, [] { std::construct_at(&destination_mutex); });

struct Destination {
  Destination() { standard_error.set_level(spdlog::level::trace); }

  LogHandler handler;
  // Private, so that a program's own spdlog registry is left alone.
  spdlog::logger standard_error{"numcore", std::make_shared<spdlog::sinks::stderr_sink_st>()};
};

spdlog::level::level_enum spdlog_level(LogLevel level) {
  constexpr std::array levels{spdlog::level::trace, spdlog::level::debug, spdlog::level::info,
                              spdlog::level::warn,  spdlog::level::err,   spdlog::level::off};
  return levels[static_cast<std::size_t>(level)];
}

}  // namespace

LogLevel log_level() noexcept { return threshold().load(std::memory_order_relaxed); }

void set_log_level(LogLevel level) noexcept { threshold().store(level, std::memory_order_relaxed); }

void set_log_handler(LogHandler handler) {
  auto& destination = immortal<Destination>();
  const std::scoped_lock lock(destination_mutex);
  destination.handler = std::move(handler);
}

void write_log(LogLevel level, std::string_view message) {
  auto& destination = immortal<Destination>();
  const std::scoped_lock lock(destination_mutex);
  if (destination.handler) {
    destination.handler(level, message);
  } else {
    destination.standard_error.log(spdlog_level(level), spdlog::string_view_t(message.data(), message.size()));
  }
}

}  // namespace numcore
