// `numcore smoke`: every kernel of every device, against a reference that shares no arithmetic with numcore.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "console.hpp"
#include "numcore/dtype.hpp"
#include "smoke/report.hpp"

namespace numcore::tool::smoke {

struct Selection {
  std::string device = "all";
  std::optional<std::string> operation = {};  ///< A glob for the name of an operation or of a primitive.
  std::optional<DType> dtype = {};            ///< That of an input or of the result.
  std::optional<std::size_t> number = {};     ///< One case, as a failure names it.
};

/// Shows its progress on `console.err`. A selection that matches no case is a `value` error.
[[nodiscard]] Report run(const Selection& selection, const Console& console);

}  // namespace numcore::tool::smoke
