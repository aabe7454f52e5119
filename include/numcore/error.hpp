// The one exception type that numcore throws.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include "numcore/api.hpp"

namespace numcore {

/// What went wrong, coarsely enough to branch on.
enum class ErrorKind : std::uint8_t {
  shape,        ///< Extents that do not fit together, or a size that overflows.
  dtype,        ///< A dtype that the operation does not take.
  value,        ///< An argument outside its domain, a bad axis included.
  index,        ///< An index out of range.
  device,       ///< A missing, misnamed or failed device, or tensors on different devices.
  memory,       ///< Out of memory.
  compile,      ///< A kernel did not compile or load.
  io,           ///< A file that is unreadable, unwritable or malformed.
  linalg,       ///< A singular or indefinite matrix.
  unsupported,  ///< A valid request that this device or build cannot serve.
  syntax,       ///< Text that does not parse.
};

/// The enumerator's name, such as "shape".
[[nodiscard]] NUMCORE_API std::string_view to_string(ErrorKind kind) noexcept;

/// A failed call. `what()` names the operation, the rule, the values and any remedy.
class NUMCORE_API Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

  [[nodiscard]] ErrorKind kind() const noexcept { return kind_; }

 private:
  ErrorKind kind_;
};

}  // namespace numcore
