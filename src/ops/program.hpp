// Writing a `Fused` by hand, for an operation that is a few scalar functions in one compute type.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "backend/fused.hpp"
#include "ops/apply.hpp"

namespace numcore {

class Program {
 public:
  using Value = Fused::Value;

  Program(std::string_view operation, DType compute) : operation_(operation), compute_(compute) {}

  /// The result has the shape that all inputs broadcast to.
  [[nodiscard]] Value input(const Tensor& x) {
    shape_ = broadcast_shapes(operation_, shape_, x.shape());
    inputs_.push_back(x);
    require_same_device(operation_, inputs_.front().device(), x.device());
    return {Fused::Source::input, inputs_.size() - 1};
  }

  [[nodiscard]] Value constant(const Scalar& number) {
    constants_.push_back(encode(operation_, number, compute_));
    return {Fused::Source::constant, constants_.size() - 1};
  }

  [[nodiscard]] Value step(Function function, std::initializer_list<Value> operands) {
    return step(function, operands, compute_);
  }

  /// In a compute type of its own, so no operand may be a constant.
  [[nodiscard]] Value step(Function function, std::initializer_list<Value> operands, DType compute) {
    Fused::Step& added = steps_.emplace_back(Fused::Step{function, compute, row_of(function).returns(compute), {}});
    std::ranges::copy(operands, added.operands.begin());
    return {Fused::Source::step, steps_.size() - 1};
  }

  /// A new tensor of `result`, rounded once to `dtype`. There must be an input.
  [[nodiscard]] Tensor run(Value result, DType dtype) {
    Tensor out = new_tensor(operation_, shape_, dtype, inputs_.front().device());
    run_into(result, out);
    return out;
  }

  /// The same into a tensor that the inputs broadcast to, and do not overlap.
  void run_into(Value result, const Tensor& out) {
    if (result.source != Fused::Source::step || result.index + 1 != steps_.size())
      static_cast<void>(step(Function::identity, {result}));
    steps_.back().result = out.dtype();
    apply(Fused{steps_, inputs_, constants_, out});
  }

  /// A new tensor of the last step's values reduced along `axes`, which stay with extent 1. They are not stored, and
  /// the step has no gradient.
  [[nodiscard]] Tensor reduce(Reducer reducer, AxisSet axes) {
    Shape kept = shape_;
    for (int axis = 0; axis < kept.size(); ++axis) kept[axis] = contains(axes, axis) ? 1 : kept[axis];
    Tensor out = new_tensor(operation_, kept, compute_, inputs_.front().device());
    apply(FusedReduce{steps_, inputs_, constants_, shape_, reducer, compute_, axes, out});
    return out;
  }

 private:
  std::string_view operation_;
  DType compute_;
  Shape shape_;
  Tensors inputs_;
  std::vector<ElementBits> constants_;
  std::vector<Fused::Step> steps_;
};

}  // namespace numcore
