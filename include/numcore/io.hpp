// Tensors in files.
#pragma once

#include <filesystem>
#include <optional>

#include "numcore/tensor.hpp"

namespace numcore::io {

struct LoadOptions {
  ByName by_name = {};
  std::optional<Device> device = {};  ///< By default the current device.
};

/// Reads NumPy's .npy format: versions 1 to 3, either byte order, C or Fortran order. A damaged file is an `io` error.
[[nodiscard]] NUMCORE_API Tensor load_npy(const std::filesystem::path& path, const LoadOptions& options = {});

/// Writes a .npy file, whole or not at all. The format has no `bf16` or `f8*`, so those are a `dtype` error.
NUMCORE_API void save_npy(const std::filesystem::path& path, const Tensor& x);

}  // namespace numcore::io
