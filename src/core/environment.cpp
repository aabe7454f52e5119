#include "core/environment.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "core/format.hpp"

namespace numcore {

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): numcore never writes the environment
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

std::optional<std::size_t> environment_choice(const char* name, std::initializer_list<std::string_view> choices) {
  const auto value = environment(name);
  if (!value) return std::nullopt;
  const auto* found = std::ranges::find(choices, *value);
  if (found != choices.end()) return found - choices.begin();
  std::string listed;
  for (const std::string_view choice : choices) listed += format("{}{}", listed.empty() ? "" : ", ", choice);
  fail(ErrorKind::value, "{} is '{}'; set it to one of: {}", name, *value, listed);
}

std::optional<int> environment_integer(const char* name, int lowest, int highest) {
  const auto value = environment(name);
  if (!value) return std::nullopt;
  int number = 0;
  const char* end = value->data() + value->size();
  const auto [stop, error] = std::from_chars(value->data(), end, number);
  if (error != std::errc() || stop != end || number < lowest || number > highest) {
    fail(ErrorKind::value, "{} is '{}'; set it to a whole number from {} to {}", name, *value, lowest, highest);
  }
  return number;
}

}  // namespace numcore
