// What quantised and pruned weights share: their padding, their parts, and products with them.
#pragma once

#include "backend/lowbit_primitives.hpp"
#include "ops/lowbit/operands.hpp"

namespace numcore::lowbit {

/// How many inputs a row has with its padding.
[[nodiscard]] Index padded_inputs(std::string_view operation, Index inputs);
/// `w` with that padding.
[[nodiscard]] Tensor padded(std::string_view operation, const Tensor& w);

/// Each checks a part, and gives it as `PackedWeights` takes it.
[[nodiscard]] Tensor checked_codes(std::string_view operation, const Tensor& codes, Packing packing, Index inputs);
[[nodiscard]] Tensor checked_numbers(std::string_view operation, const Tensor& numbers, const Tensor& codes,
                                     const Shape& shape);

/// An `Unpack`, as a view without the padding. No gradient follows it.
[[nodiscard]] Tensor unpacked(std::string_view operation, const PackedWeights& weights, Index inputs, DType dtype);

/// `x` has a dtype that the weights take.
[[nodiscard]] Tensor packed_product(std::string_view operation, const Tensor& x, const PackedWeights& weights,
                                    Index inputs);

}  // namespace numcore::lowbit
