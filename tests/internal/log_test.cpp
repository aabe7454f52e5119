// The log's level and its handler.

#include "core/log.hpp"

#include <utility>

#include "support/support.hpp"

namespace numcore::test {
namespace {

TEST_CASE("the log reaches a handler, from the chosen level up") {
  using Lines = std::vector<std::pair<LogLevel, std::string>>;
  const LogLevel before = log_level();
  Lines lines;
  set_log_handler([&](LogLevel level, std::string_view message) { lines.emplace_back(level, message); });
  set_log_level(LogLevel::warn);
  log(LogLevel::info, "too slight");
  log(LogLevel::warn, "{} on {}", Shape{2, 3}, Device());
  set_log_level(LogLevel::off);
  log(LogLevel::error, "switched off");
  set_log_handler({});
  set_log_level(before);
  CHECK(lines == Lines{{LogLevel::warn, "[2, 3] on cpu"}});
}

}  // namespace
}  // namespace numcore::test
