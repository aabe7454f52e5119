// All of a .npy file before its elements: the magic, the version, and a Python dictionary that describes the array.
#pragma once

#include <string>

#include "io/file.hpp"
#include "numcore/dims.hpp"
#include "numcore/dtype.hpp"

namespace numcore::io {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

struct NpyHeader {
  DType dtype = f32;
  bool big_endian = false;
  bool fortran_order = false;
  Shape shape;
};

/// Leaves `file` at the first element. The extents are not negative, but may be far larger than the file.
[[nodiscard]] NpyHeader read_npy_header(InputFile& file);

/// Whether the format has a name for `dtype`.
[[nodiscard]] bool npy_holds(DType dtype) noexcept;

/// The header of a little-endian, row-major array.
[[nodiscard]] std::string npy_header_bytes(DType dtype, const Shape& shape);

}  // namespace numcore::io
