// A random program of views, writes, conversions, arithmetic, reductions and products, with its exact results.
#pragma once

#include <string>

#include "support/plain_tensor.hpp"

namespace numcore::test {

struct RandomProgram {
  /// From the values so far, inputs first, to one more.
  using Step = std::function<Tensor(const Tensors&)>;

  RandomProgram(std::uint64_t seed, const std::vector<DType>& dtypes);

  /// From the inputs, to which it may write, to the values whose numbers are in `kept`.
  [[nodiscard]] Tensors operator()(Tensors all) const;

  std::vector<PlainTensor> inputs;
  std::vector<Step> steps;
  std::vector<std::size_t> kept;
  std::vector<PlainTensor> values;  ///< All of them, as they are at the end.
  std::string text;                 ///< A line for each value.
};

}  // namespace numcore::test
