// The .npy format, in a file of its own or in an archive.
#pragma once

#include "io/elements.hpp"

namespace numcore::io {

[[nodiscard]] Tensor read_npy(ByteReader& reader, Device device);

/// A dtype that the format lacks is a `dtype` error.
void require_npy_dtype(std::string_view operation, const std::filesystem::path& path, DType dtype);

}  // namespace numcore::io
