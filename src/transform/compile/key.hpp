// Strings of bytes that stand for values in a hash table.
#pragma once

#include <string>
#include <type_traits>

#include "core/tensor.hpp"

namespace numcore::compiler {

template <class... Values>
void append(std::string& key, const Values&... values) {
  static_assert((std::has_unique_object_representations_v<Values> && ...));
  (key.append(reinterpret_cast<const char*>(&values), sizeof(values)), ...);
}

inline void append(std::string& key, Device device) { append(key, device.kind(), device.index()); }

/// All but the memory.
inline void append_layout(std::string& key, const Tensor& x) {
  const auto& state = state_of(x);
  append(key, state.device);
  append(key, state.dtype, state.shape.size());
  for (int axis = 0; axis < state.shape.size(); ++axis) append(key, state.shape[axis], state.strides[axis]);
}

}  // namespace numcore::compiler
