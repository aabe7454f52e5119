// Choosing elements by a mask, for the operations that are built on that.
#pragma once

#include <cstdint>
#include <string_view>

#include "numcore/tensor.hpp"

namespace numcore {

/// The places where a bool tensor is true, in row-major order. Making one waits for the device, to count them.
class MaskedPlaces {
 public:
  MaskedPlaces(std::string_view operation, const Tensor& mask);

  /// A vector of the elements that `x`, which has the mask's size, has there.
  [[nodiscard]] Tensor elements_of(const Tensor& x) const;
  /// Their positions in the flattened mask, as i64.
  [[nodiscard]] Tensor positions() const;

 private:
  std::string_view operation_;
  Tensor mask_;
  Tensor ends_;
  std::int64_t count_ = 0;
};

}  // namespace numcore
