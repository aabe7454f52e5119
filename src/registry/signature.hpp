// An operation's signature, read from the text that `numcore ops` shows.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "numcore/registry.hpp"

namespace numcore::registry {

struct Parameter {
  std::string_view name;
  std::optional<Value> default_value;
};

struct Signature {
  std::string_view text;
  std::string_view name;
  std::vector<Parameter> parameters;
};

/// From a literal such as "roll(x, shift, axis=None)". A default is None, True, False, a number or a 'string'.
[[nodiscard]] Signature parse_signature(std::string_view text);

}  // namespace numcore::registry
