// The text of a user's source: its includes, its definitions, and the parameters of a portable kernel.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "backend/gpu/user_code.hpp"

namespace numcore::gpu {

/// `text` with spaces in place of its comments, so that positions and lines stay.
[[nodiscard]] std::string without_comments(std::string_view text);

/// A #define line for each definition.
[[nodiscard]] std::string define_lines(const CompileOptions& options);

/// A #line directive.
[[nodiscard]] std::string line_marker(std::size_t line, std::string_view file);

/// The source with its includes put in, between line markers. In a portable kernel "numcore/math.h" is kernels/math/.
[[nodiscard]] std::string with_includes(const UserSource& source);

/// The content of each of the user's files that the source may include, for a cache key. Nothing if that cannot be
/// told, because a macro names a file.
[[nodiscard]] std::optional<std::string> included_content(const UserSource& source);

/// The names of the fields in a portable kernel's `PARAMS`. If it has no such list, a `compile` error.
[[nodiscard]] std::vector<std::string> portable_parameters(const UserSource& source, std::string_view text);

/// Names the kernel, and marks the fields that `text` plainly uses as addresses.
void finish_portable_layout(KernelLayout& layout, std::string_view text);

}  // namespace numcore::gpu
