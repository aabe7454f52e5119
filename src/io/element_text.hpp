// Elements as NumPy spells them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "numcore/scalar.hpp"

namespace numcore::io {

/// The element of a rank-0 tensor.
[[nodiscard]] std::string lone_text(const Scalar& element, DType dtype);

/// Elements that are shown together: in one notation and one width, with their points aligned.
[[nodiscard]] std::vector<std::string> aligned_texts(std::span<const Scalar> elements, DType dtype, int precision);

}  // namespace numcore::io
