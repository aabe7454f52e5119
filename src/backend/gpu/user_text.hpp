// The text of a user's source: its includes, its definitions, and the parameters of a portable kernel.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "backend/gpu/user_code.hpp"

namespace numcore::gpu {

/// `text` with spaces in place of its comments, so that positions and lines stay.
[[nodiscard]] std::string without_comments(std::string_view text);

/// A #define line for each definition.
[[nodiscard]] std::string define_lines(const ModuleOptions& options);

/// A #line directive.
[[nodiscard]] std::string line_marker(std::size_t line, std::string_view file);

/// What a portable kernel includes for the scalar functions, and its text.
inline constexpr const char* math_header = "numcore/math.h";
[[nodiscard]] std::string math_header_text();

/// Where an included file is looked for if it is not beside the one that includes it.
[[nodiscard]] std::vector<std::filesystem::path> search_folders(const UserSource& source);
/// The files of that name in all those places, the one that counts first.
[[nodiscard]] std::vector<std::filesystem::path> files_named(const std::string& name,
                                                             const std::filesystem::path& includer,
                                                             const UserSource& source);

/// The source and all of the user's files that it may include, whatever #if they lie under.
struct Survey {
  explicit Survey(const UserSource& source);

  std::string code;  ///< All of them, without comments.
  /// The same for a cache key. Nothing if the files cannot all be told, as when a macro names one.
  std::optional<std::string> key = "";
};

/// The names of the fields in a portable kernel's `PARAMS`. If `code` has no such list, a `compile` error.
[[nodiscard]] std::vector<std::string> portable_parameters(const UserSource& source, std::string_view code);

/// Names the kernel, and marks the fields that `text` plainly uses as addresses.
void finish_portable_layout(KernelLayout& layout, std::string_view text);

}  // namespace numcore::gpu
