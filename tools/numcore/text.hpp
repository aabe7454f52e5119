// Text and errors put together from printable parts.
#pragma once

#include <sstream>
#include <string>
#include <string_view>

#include "numcore/error.hpp"

namespace numcore::tool {

template <class... Parts>
[[nodiscard]] std::string text(const Parts&... parts) {
  std::ostringstream stream;
  (stream << ... << parts);
  return stream.str();
}

template <class Range>
[[nodiscard]] std::string join(const Range& parts, std::string_view separator = ", ") {
  std::ostringstream stream;
  std::string_view before;
  for (const auto& part : parts) {
    stream << before << part;
    before = separator;
  }
  return stream.str();
}

template <class... Parts>
[[noreturn]] void fail(ErrorKind kind, const Parts&... parts) {
  throw Error(kind, text(parts...));
}

}  // namespace numcore::tool
