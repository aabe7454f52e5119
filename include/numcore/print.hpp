// Tensors as text.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>

#include "numcore/tensor.hpp"

namespace numcore {

/// As in `numpy.set_printoptions`.
struct PrintOptions {
  ByName by_name = {};
  Int precision = 8;     ///< The most digits after the point.
  Int threshold = 1000;  ///< A tensor with more elements shows only its edges.
  Int edge_items = 3;    ///< Entries shown at each end of a shortened axis.
  Int line_width = 75;
};

/// The text of NumPy's `str(x)`. It waits for the device, and reads only the elements that it shows.
[[nodiscard]] NUMCORE_API std::string to_string(const Tensor& x, const PrintOptions& options = {});
NUMCORE_API std::ostream& operator<<(std::ostream& stream, const Tensor& x);

}  // namespace numcore
