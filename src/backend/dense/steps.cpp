#include "backend/dense/steps.hpp"

#include <algorithm>

namespace numcore::dense {

block::Matrices matrices_of(const Tensor* x) {
  if (x == nullptr) return {};
  const std::int64_t bytes = element_bytes(x->dtype());
  const Strides& strides = x->strides();
  return {bits(address_of(*x)), strides[0] * bytes, strides[1] * bytes, x->rank() > 2 ? strides[2] * bytes : 0};
}

block::SmallParameters Small::parameters() const {
  const auto columns_of = [](const Tensor* x) {
    return x != nullptr && x->rank() > 2 ? static_cast<std::int32_t>(x->shape()[2]) : 0;
  };
  const auto rows = static_cast<std::int32_t>(a.shape()[1]);
  const std::int32_t second_columns = columns_of(operation == Operation::solve ? &first : second);
  return {.a = matrices_of(&a),
          .first = matrices_of(&first),
          .second = matrices_of(second),
          .third = matrices_of(third),
          .rows = rows,
          .columns = columns_of(&a),
          .second_columns = second_columns,
          .extent = std::max({rows, columns_of(&a), second_columns})};
}

block::MergeParameters Merge::parameters() const {
  return {.band = bits(address_of(band)),
          .values = bits(address_of(values)),
          .reals = bits(address_of(reals)),
          .integers = bits(address_of(integers)),
          .vectors = bits(address_of(vectors)),
          .mixture = bits(address_of(mixture)),
          .order = static_cast<std::int32_t>(values.shape()[1]),
          .width = static_cast<std::int32_t>(width),
          .stage = static_cast<std::int32_t>(stage),
          .is_singular = is_singular ? 1 : 0};
}

}  // namespace numcore::dense
