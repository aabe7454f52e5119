// What every operation is built from: making a result, and applying a primitive to it.
// `operation` is always the name that an error message starts with.
#pragma once

#include <optional>
#include <string_view>

#include "backend/primitives.hpp"
#include "core/format.hpp"
#include "ops/instruction.hpp"
#include "ops/transforms.hpp"
#include "runtime/backends.hpp"

namespace numcore {

/// The one place where a primitive reaches a backend, and where the transforms see it. An empty output needs no work.
template <class AnyPrimitive>
void apply(const AnyPrimitive& primitive) {
  const auto& out = state_of(primitive.out);
  if (out.size == 0) return;
  if (transforms.innermost != nullptr || transforms.tracer != nullptr) return apply_transformed(Held(primitive));
  out.storage->note_write();
  backend_of(out.device).run(primitive);
}

/// A tensor that may be absent, as a primitive takes it.
[[nodiscard]] inline const Tensor* or_null(const Tensor& x) { return x.defined() ? &x : nullptr; }
[[nodiscard]] inline const Tensor* or_null(const std::optional<Tensor>& x) { return x ? &*x : nullptr; }

/// A row-major tensor with no defined values.
[[nodiscard]] Tensor new_tensor(std::string_view operation, const Shape& shape, DType dtype, Device device);

[[nodiscard]] inline Device device_or_current(const std::optional<Device>& device) {
  return device ? *device : current_device();
}

void require_same_device(std::string_view operation, Device a, Device b);

/// Checks that `target` repeats no element, and that a source of that shape broadcasts to it.
void require_writable(std::string_view operation, const Tensor& target, const Shape& source);

/// Sets every element of `out`.
void fill(std::string_view operation, const Tensor& out, const Scalar& value);

/// A new tensor with `value` everywhere.
[[nodiscard]] Tensor new_filled(std::string_view operation, const Shape& shape, const Scalar& value, DType dtype,
                                Device device);

/// Writes `source`, which broadcasts to `out` and shares no element with it, converting as `astype` does.
void convert_into(std::string_view operation, const Tensor& out, const Tensor& source);

/// A row-major copy in `dtype`.
[[nodiscard]] Tensor converted(std::string_view operation, const Tensor& x, DType dtype);

/// `x` itself if it has this dtype, else a copy.
[[nodiscard]] inline Tensor in_dtype(std::string_view operation, const Tensor& x, DType dtype) {
  return x.dtype() == dtype ? x : converted(operation, x, dtype);
}

}  // namespace numcore
