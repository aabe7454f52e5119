// The primitives that run several scalar functions in one pass.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "backend/primitives.hpp"

namespace numcore {

/// `out` = the last of `steps`, for each element.
///
/// The steps give the very bits that they would as one `Map` each, with temporaries of their result dtypes between
/// them. `out` has the last step's result dtype, and every input broadcasts to it. An input may be the very elements of
/// `out`, in the same layout.
struct Fused {
  static constexpr Primitive kind = Primitive::map;
  static constexpr std::size_t most_inputs = 15;
  static constexpr std::size_t most_constants = 96;

  enum class Source : std::uint8_t { input, constant, step };

  /// An input, a constant of the reading step's compute type, or the result of an earlier step.
  struct Value {
    Source source = Source::constant;
    std::size_t index = 0;
  };

  struct Step {
    Function function;
    DType compute;
    DType result;
    std::array<Value, 3> operands;

    [[nodiscard]] std::span<const Value> used_operands() const noexcept {
      return std::span(operands).first(static_cast<std::size_t>(row_of(function).arity));
    }
  };

  std::span<const Step> steps;
  std::span<const Tensor> inputs;
  std::span<const ElementBits> constants;
  const Tensor& out;

  /// The output, then the inputs, then nulls.
  using Tensors = std::array<const Tensor*, most_inputs + 1>;
  [[nodiscard]] Tensors tensors() const noexcept {
    Tensors all{&out};
    for (std::size_t i = 0; i < inputs.size(); ++i) all[i + 1] = &inputs[i];
    return all;
  }

  [[nodiscard]] Fused through(Visitor& v) const {
    return {v.settings(steps), v.reads(inputs), v.settings(constants), v.writes(out)};
  }
};

/// A `Reduce` of the row-major tensor of `shape` that a `Fused` of `steps` would give, which is not stored.
///
/// It gives the very bits of those two primitives, one after the other. There is at least one step.
struct FusedReduce {
  static constexpr Primitive kind = Primitive::reduce;
  std::span<const Fused::Step> steps;
  std::span<const Tensor> inputs;
  std::span<const ElementBits> constants;
  Shape shape;
  Reducer reducer;
  DType compute;
  AxisSet axes;
  const Tensor& out;
  double divisor = 1;
  bool square_root = false;

  /// The dtype of the tensor that is not stored.
  [[nodiscard]] DType term_dtype() const noexcept { return steps.back().result; }

  /// The two primitives that it stands for, with `terms` between them.
  [[nodiscard]] Fused first_half(const Tensor& terms) const noexcept { return {steps, inputs, constants, terms}; }
  [[nodiscard]] Reduce second_half(const Tensor& terms) const noexcept {
    return {reducer, compute, terms, axes, out, divisor, square_root};
  }

  [[nodiscard]] FusedReduce through(Visitor& v) const {
    return {v.settings(steps),  v.reads(inputs), v.settings(constants), v.setting(shape),   v.setting(reducer),
            v.setting(compute), v.setting(axes), v.writes(out),         v.setting(divisor), v.setting(square_root)};
  }
};

}  // namespace numcore
