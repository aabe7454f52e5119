// One input of a case: its description, and making it on the current device and for the reference.
#pragma once

#include <array>
#include <cstdint>
#include <iosfwd>

#include "numcore/registry.hpp"
#include "smoke/array.hpp"
#include "smoke/values.hpp"

namespace numcore::tool::smoke {

/// How the elements lie in memory. The gaps hold other values, so a read from the wrong place shows.
enum class View : std::uint8_t {
  dense,
  misaligned,  ///< Dense, but one element past an aligned address.
  cropped,     ///< With a gap of 16 elements after each row, which keeps aligned rows aligned.
  strided,     ///< Every second element of each row.
  reversed,    ///< Backward on every axis.
  transposed,  ///< The last two axes exchanged.
  broadcast,   ///< Stride 0 on the first axis.
  number,      ///< No tensor at all, but a plain number.
};

/// The views of a matrix that are not simply dense.
inline constexpr std::array awkward_views{View::misaligned, View::cropped,    View::strided,
                                          View::reversed,   View::transposed, View::broadcast};

struct Input {
  DType dtype;
  Shape shape;
  View view = View::dense;
  Values values = ordinary();
};

/// As "f32[3, 4] transposed".
std::ostream& operator<<(std::ostream& stream, const Input& input);

struct MadeInput {
  registry::Value value;
  Array array;
};

/// Whether the contract lets `device` treat subnormal numbers as zero. It is then given none.
[[nodiscard]] constexpr bool may_flush_subnormals(Device device) { return device.kind() == DeviceKind::vulkan; }

[[nodiscard]] MadeInput make_input(const Input& input, Dice& dice);

}  // namespace numcore::tool::smoke
