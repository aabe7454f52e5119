// What NVIDIA's libraries have in common.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "backend/backend.hpp"

namespace numcore::cuda {

// NOLINTNEXTLINE(performance-enum-size): the libraries' enumerations are ints
enum class DataType : int { f32 = 0, f64 = 1, f16 = 2, c64 = 4, c128 = 5, bf16 = 14 };

[[nodiscard]] std::optional<DataType> data_type_of(DType dtype);

/// Where the toolkit's libraries may be.
[[nodiscard]] std::vector<std::string> toolkit_folders();

/// The names and paths under which a library of the toolkit, such as "nvrtc", may be found, the newest first.
[[nodiscard]] std::vector<std::string> toolkit_candidates(std::string_view library, int newest_major);

/// A failure of a library, as opposed to one of the device or of numcore's allocator.
struct LibraryFailure : std::runtime_error {
  using runtime_error::runtime_error;
};

/// Nothing if there is no memory for it, which numcore's own kernels can do without.
[[nodiscard]] std::optional<Tensor> try_allocate(Backend& backend, const Shape& shape, DType dtype);

[[nodiscard]] bool has_cuda_driver();

}  // namespace numcore::cuda
