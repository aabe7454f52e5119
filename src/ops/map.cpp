#include "ops/map.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "ops/apply.hpp"

namespace numcore {
namespace {

thread_local MapRecorder* recorder = nullptr;

DType promote(Operands operands, bool inexact) {
  Promotion promotion;
  std::optional<DType> numbers;
  for (const Operand* operand : operands) {
    if (const Tensor* tensor = operand->tensor()) {
      promotion.add(state_of(*tensor).dtype);
    } else {
      // Bool, i64, u64, f32 and c64 are declared in this order.
      numbers = std::max(numbers.value_or(bool_), operand->scalar()->dtype());
    }
  }
  const std::optional<DType> tensors = promotion.result();
  if (!tensors) return inexact && kind_of(*numbers) < NumberKind::real ? f32 : *numbers;
  const DType dtype = inexact ? inexact_type(*tensors) : *tensors;
  return numbers ? promote_with_number(dtype, kind_of(*numbers)) : dtype;
}

const char* accepted_dtypes(FunctionTypes types) {
  switch (types) {
    case FunctionTypes::INTEGER: return "integers and bools";
    case FunctionTypes::COMPLEX: return "complex numbers";
    default: return "real numbers";
  }
}

}  // namespace

DType promote_operands(Operands operands) { return promote(operands, false); }

Scalar number_beside(std::string_view operation, const Scalar& number, DType dtype) {
  return saturates(number, dtype) ? number : round_to(operation, number, dtype);
}

Signature signature_of(std::string_view operation, Function function, Operands operands) {
  const FunctionRow& row = row_of(function);
  DType common = promote(operands, !row.takes(i32));
  if (!row.takes(common)) {
    fail(ErrorKind::dtype, "{}: takes {}, and the operands promote to {}", operation, accepted_dtypes(row.types),
         common);
  }
  if (common == bool_ && row.result == FunctionResult::SIGNED) {
    fail(ErrorKind::dtype, "{}: does not take bools; use a logical operation, or astype to an integer", operation);
  }
  if (common == bool_ && row.result == FunctionResult::NUMBER) common = i8;
  return {common, row.returns(common)};
}

Tensor map(std::string_view operation, Function function, Signature signature, Operands operands) {
  const detail::TensorState* first = nullptr;
  std::optional<Shape> broadcast;  // Stays empty in the usual case, where all shapes are equal.
  for (const Operand* operand : operands) {
    if (operand->tensor() == nullptr) continue;
    const auto& state = state_of(*operand->tensor());
    if (first == nullptr) {
      first = &state;
      continue;
    }
    require_same_device(operation, first->device, state.device);
    const Shape& so_far = broadcast ? *broadcast : first->shape;
    if (so_far != state.shape) broadcast = broadcast_shapes(operation, so_far, state.shape);
  }
  Tensor out = first == nullptr
                   ? new_tensor(operation, {}, signature.result, current_device())
                   : new_tensor(operation, broadcast ? *broadcast : first->shape, signature.result, first->device);
  map_into(operation, function, signature.common, operands, out);
  return out;
}

Tensor map(Function function, Operands operands) {
  const std::string_view operation = row_of(function).name;
  return map(operation, function, signature_of(operation, function, operands), operands);
}

void map_into(std::string_view operation, Function function, DType common, Operands operands, const Tensor& out) {
  Map primitive{function, compute_type(common), {}, out};
  auto* input = primitive.inputs.begin();
  for (const Operand* operand : operands) {
    if (const Scalar* number = operand->scalar()) {
      *input++ = encode(operation, common == primitive.compute ? *number : number_beside(operation, *number, common),
                        primitive.compute);
    } else {
      *input++ = operand->tensor();
    }
  }
  if (recorder != nullptr) recorder->record(primitive);
  apply(primitive);
}

RecordMaps::RecordMaps(MapRecorder* target) noexcept : outer_(std::exchange(recorder, target)) {}
RecordMaps::~RecordMaps() { recorder = outer_; }

}  // namespace numcore
