// The JSON at the start of a .safetensors file.
#pragma once

#include <vector>

#include "io/elements.hpp"

namespace numcore::io {

struct SafetensorsEntry {
  std::string name;
  std::string dtype = {};
  Shape shape = {};
  std::uint64_t begin = 0;  ///< In bytes from the end of the header.
  std::uint64_t end = 0;
};

struct SafetensorsHeader {
  std::vector<SafetensorsEntry> entries;
  Metadata metadata;
};

/// Checks the form, not what the numbers claim.
[[nodiscard]] SafetensorsHeader parse_safetensors_header(const InputFile& file, std::string_view text);

/// Text that is not UTF-8, or a tensor with the metadata's name, is a `value` error.
[[nodiscard]] std::string safetensors_header_text(const SafetensorsHeader& header);

}  // namespace numcore::io
