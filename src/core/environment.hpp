// Settings from environment variables.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace numcore {

/// The variable's value, unless it is unset or empty.
[[nodiscard]] std::optional<std::string> environment(const char* name);

/// The position of the variable's value in `choices`, unless it is unset. Any other value is a `value` error.
[[nodiscard]] std::optional<std::size_t> environment_choice(const char* name,
                                                            std::initializer_list<std::string_view> choices);

/// The variable as a whole number, unless it is unset. One outside [lowest, highest] is a `value` error.
[[nodiscard]] std::optional<int> environment_integer(const char* name, int lowest, int highest);

}  // namespace numcore
