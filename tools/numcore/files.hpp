// Files as the command line names them: FILE, or FILE:KEY for one tensor of an archive.
#pragma once

#include <span>
#include <string>

#include "numcore/registry.hpp"

namespace numcore::tool {

/// In lower case, with its dot.
[[nodiscard]] std::string suffix_of(const std::string& name);

/// Whether `word` ends as the name of a file of tensors does.
[[nodiscard]] bool names_file(const std::string& word);

/// A tensor or a sparse matrix.
[[nodiscard]] registry::Value load_named(const std::string& name);

/// Tensors that name one archive go into it together.
void save_named(std::span<const std::string> names, std::span<const Tensor> tensors);

}  // namespace numcore::tool
