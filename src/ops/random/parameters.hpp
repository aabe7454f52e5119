// Tensor parameters, which are checked and prepared on the host.
#pragma once

#include <string_view>
#include <vector>

#include "numcore/tensor.hpp"

namespace numcore::random {

/// The elements of a real vector that is not empty.
[[nodiscard]] std::vector<double> read_vector(std::string_view operation, std::string_view name, const Tensor& x);

/// Those of a vector of chances, which add up to 1 within the precision of its dtype.
[[nodiscard]] std::vector<double> read_chances(std::string_view operation, const Tensor& probs);

/// A matrix `root`, in `dtype`, for which `root @ transpose(root)` is the symmetric positive semidefinite `matrix`.
[[nodiscard]] Tensor matrix_root(std::string_view operation, std::string_view name, const Tensor& matrix, DType dtype);

/// `shape`, and then the extents of each draw.
[[nodiscard]] Shape extended(std::string_view operation, const Shape& shape, const Shape& draw);

}  // namespace numcore::random
