// The dtype rules that several families of operations share. `operation` is the name that an error message starts with.
#pragma once

#include <initializer_list>
#include <string_view>

#include "core/dtype.hpp"
#include "numcore/tensor.hpp"

namespace numcore {

// These two take f32, f64, c64 or c128.

[[nodiscard]] constexpr DType complex_type(DType dtype) noexcept { return part_type(dtype) == f32 ? c64 : c128; }
/// The distance from 1 to the next number, in its parts.
[[nodiscard]] constexpr double epsilon_of(DType dtype) noexcept { return part_type(dtype) == f32 ? 0x1p-23 : 0x1p-52; }

/// A complex dtype is a `dtype` error.
void require_real(std::string_view operation, DType dtype);

/// The real floating-point dtype that the tensors promote to. A complex one is a `dtype` error, and two devices are a
/// `device` error. Null ones are passed over, but not the first.
[[nodiscard]] DType real_result(std::string_view operation, std::initializer_list<const Tensor*> tensors);

/// The float dtype in which the moments of `x` are found. f32 would round the elements of a 32-bit integer tensor.
[[nodiscard]] DType moment_type(const Tensor& x);

}  // namespace numcore
