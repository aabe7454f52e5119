// All of a .npy file before its elements: the magic, the version, and a Python dictionary that describes the array.
#pragma once

#include <string>

#include "io/elements.hpp"

namespace numcore::io {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

/// Leaves `file` at the first element. The extents are not negative, but may be far larger than the file.
[[nodiscard]] StoredArray read_npy_header(ByteReader& file);

/// Whether the format has a name for `dtype`.
[[nodiscard]] bool npy_holds(DType dtype) noexcept;

/// The header of a little-endian, row-major array.
[[nodiscard]] std::string npy_header_bytes(DType dtype, const Shape& shape);

}  // namespace numcore::io
