// A call runs the expression's operations on empty tensors of the arguments' dtypes, and gathers the `Map`s that they
// build into one `Fused`. So promotion, and every check on it, is that of the operations themselves.

#include "numcore/elementwise_function.hpp"

#include <algorithm>
#include <cstring>

#include "backend/fused.hpp"
#include "custom/expression.hpp"
#include "ops/apply.hpp"
#include "ops/map.hpp"

namespace numcore {
namespace {

using custom::Expression;

bool is_narrow_float(DType dtype) { return is_float(dtype) && size_of(dtype) < 4; }

/// A function of plain numbers on the host, with the integers among them taken as `integers`.
Scalar call_on_host(const custom::Builtin& function, std::vector<Operand> arguments, DType integers) {
  const RecordMaps for_real(nullptr);
  const Untraced now;
  for (Operand& argument : arguments) {
    const Scalar number = *argument.scalar();
    const DType kind = number.dtype();
    argument = new_filled(function.name, {}, number,
                          is_integer(kind) ? integers
                          : kind == bool_  ? kind
                                           : promote_types(kind, f64),
                          Device());
  }
  const Tensor result = function.call(arguments);
  ElementBits bits;
  std::memcpy(bits.words.data(), host_bytes(result).data(), size_of(result.dtype()));
  return decode(bits, result.dtype());
}

/// A function of plain numbers is a plain number. It has no dtype to wrap around in, so overflow is an error.
Scalar fold(const custom::Builtin& function, const std::vector<Operand>& arguments) {
  const auto any = [&](auto holds) {
    return std::ranges::any_of(arguments, [&](const Operand& one) { return holds(*one.scalar()); });
  };
  if (any([](const Scalar& one) { return kind_of(one.dtype()) >= NumberKind::real; }))
    return call_on_host(function, arguments, f64);
  const bool is_negative = any([](const Scalar& one) { return as_complex(one).real() < 0; });
  const bool is_large = function.name == "left_shift" || any([](const Scalar& one) { return one.dtype() == u64; });
  const Scalar whole = call_on_host(function, arguments, is_large && !is_negative ? u64 : i64);

  constexpr auto growing =
      std::to_array<std::string_view>({"abs", "add", "fma", "multiply", "negative", "pow", "square", "subtract"});
  if (std::ranges::find(growing, function.name) == growing.end() || !is_integer(whole.dtype())) return whole;
  const Scalar real = call_on_host(function, arguments, f64);
  if (function.name == "pow" && as_complex(*arguments[1].scalar()).real() < 0) return real;
  if (std::abs(as_complex(real) - as_complex(whole)) < 0x1p62) return whole;
  fail(ErrorKind::value, "{} of plain integers gives {}, past 64 bits; write one as a real, or as u64(...) to wrap",
       function.name, real);
}

/// The steps of one call.
class Trace final : public MapRecorder {
 public:
  /// Integers and plain numbers that become floats take the precision of `usual_float`. With `widens`, narrow floats
  /// are taken as f32.
  Trace(const Expression& expression, std::span<const Operand> arguments, Device device, DType usual_float, bool widens)
      : scope_(device), recording_(this), usual_float_(usual_float) {
    std::vector<Operand> values;
    values.reserve(expression.nodes.size());
    for (const Expression::Node& node : expression.nodes) {
      if (const auto* parameter = std::get_if<Expression::Parameter>(&node)) {
        const Operand& argument = arguments[parameter->position];
        values.push_back(argument.tensor() != nullptr ? stand_in(*argument.tensor(), widens) : argument);
      } else if (const auto* number = std::get_if<Scalar>(&node)) {
        values.emplace_back(*number);
      } else {
        values.push_back(evaluate(std::get<Expression::Call>(node), values));
      }
    }
    result_ = values[expression.result];
  }

  [[nodiscard]] DType dtype() const {
    return result_.tensor() != nullptr ? result_.tensor()->dtype() : result_.scalar()->dtype();
  }

  void run(const Tensor& out) {
    const bool is_last = !steps_.empty() && result_.tensor() != nullptr &&
                         value_of(*result_.tensor()).source == Fused::Source::step &&
                         value_of(*result_.tensor()).index + 1 == steps_.size();
    if (is_last && dtype() == f32 && is_narrow_float(out.dtype()) && steps_.back().compute == f32) {
      steps_.back().result = out.dtype();
    } else if (!is_last || dtype() != out.dtype()) {
      static_cast<void>(custom::cast(result_, out.dtype()));
    }
    if (constants_.size() > Fused::most_constants) {
      fail(ErrorKind::value, "the expression uses {} plain numbers, and the limit is {}", constants_.size(),
           Fused::most_constants);
    }
    apply(Fused{steps_, inputs_, constants_, out});
  }

  void record(const Map& map) override {
    Fused::Step step{map.function, map.compute, map.out.dtype(), {}};
    for (std::size_t i = 0; i < step.used_operands().size(); ++i) {
      if (const auto* constant = std::get_if<ElementBits>(&map.inputs[i])) {
        step.operands[i] = {Fused::Source::constant, constants_.size()};
        constants_.push_back(*constant);
      } else {
        step.operands[i] = value_of(*std::get<const Tensor*>(map.inputs[i]));
      }
    }
    known_.emplace_back(map.out, Fused::Value{Fused::Source::step, steps_.size()});
    steps_.push_back(step);
  }

 private:
  Tensor stand_in(const Tensor& input, bool widens) {
    if (inputs_.size() == Fused::most_inputs)
      fail(ErrorKind::value, "at most {} arguments can be tensors", Fused::most_inputs);
    const DType dtype = widens && is_narrow_float(input.dtype()) ? f32 : input.dtype();
    known_.emplace_back(new_tensor("elementwise", {0}, dtype, input.device()),
                        Fused::Value{Fused::Source::input, inputs_.size()});
    inputs_.push_back(input);
    return known_.back().first;
  }

  [[nodiscard]] Fused::Value value_of(const Tensor& stand_in) const {
    return std::ranges::find_if(known_, [&](const auto& one) { return &state_of(one.first) == &state_of(stand_in); })
        ->second;
  }

  [[nodiscard]] Operand evaluate(const Expression::Call& call, std::span<const Operand> values) const {
    std::vector<Operand> arguments;
    for (const std::size_t node : std::span(call.arguments).first(call.function->arity))
      arguments.push_back(values[node]);
    if (!call.function->is_cast && std::ranges::none_of(arguments, &Operand::tensor))
      return fold(*call.function, arguments);
    const bool is_condition = call.function->name == "where";
    if (const Scalar* first = arguments[0].scalar(); first != nullptr && call.function->starts_with_tensor) {
      // Only a condition and a clipped value get here. The latter yields to its bounds, as any number to a tensor.

      arguments[0] = is_condition
                         ? custom::cast(as_complex(*first) != 0.0, bool_)
                         : custom::cast(*first, promote_operands({&arguments[0], &arguments[1], &arguments[2]}));
    }
    const std::span numbers = std::span(arguments).subspan(is_condition ? 1 : 0);
    if (usual_float_ != f32 && !call.function->is_cast && invents_a_float(*call.function, arguments, numbers)) {
      for (Operand& number : numbers) {
        const bool has_parts = number.scalar() != nullptr && is_complex(number.scalar()->dtype());
        number = custom::cast(number, has_parts ? promote_types(usual_float_, c64) : usual_float_);
      }
    }
    return call.function->call(arguments);
  }

  /// Whether the result is a float though no tensor among `numbers` is, so that the operation would choose f32.
  static bool invents_a_float(const custom::Builtin& function, std::span<const Operand> arguments,
                              std::span<const Operand> numbers) {
    const auto is_inexact = [](const Operand& one) {
      return one.tensor() != nullptr && kind_of(one.tensor()->dtype()) >= NumberKind::real;
    };
    const RecordMaps unseen(nullptr);
    return std::ranges::none_of(numbers, is_inexact) && part_type(function.call(arguments).dtype()) == f32;
  }

  DeviceScope scope_;
  RecordMaps recording_;
  DType usual_float_;
  std::vector<std::pair<Tensor, Fused::Value>> known_;
  std::vector<Fused::Step> steps_;
  Tensors inputs_;
  std::vector<ElementBits> constants_;
  Operand result_ = 0;
};

/// Runs `work`, and starts the message of any error with `name`.
template <class Work>
auto on_behalf_of(std::string_view name, Work work) {
  try {
    return work();
  } catch (const Error& error) {
    fail(error.kind(), "{}: {}", name, error.what());
  }
}

}  // namespace

struct ElementwiseFunction::State {
  ElementwiseOptions options;
  std::size_t parameters;
  Expression expression;
};

ElementwiseFunction::ElementwiseFunction(const std::vector<std::string>& parameters, std::string_view expression,
                                         const ElementwiseOptions& options)
    : state_(std::make_shared<State>(State{options, parameters.size(), on_behalf_of(options.name, [&] {
                                             return custom::parse_expression(parameters, expression);
                                           })})) {
  if (options.dtype) require_valid(options.name, *options.dtype);
}

Tensor ElementwiseFunction::call(std::span<const Operand> arguments) const {
  const std::string& name = state_->options.name;
  if (arguments.size() != state_->parameters) {
    fail(ErrorKind::value, "{}: takes {} arguments, not {}", name, state_->parameters, arguments.size());
  }
  std::optional<Device> device;
  Shape shape;

  Promotion floats;
  bool has_narrow_floats = false;
  for (const Operand& argument : arguments) {
    const Tensor* tensor = argument.tensor();
    if (tensor == nullptr) continue;
    require_same_device(name, device.value_or(tensor->device()), tensor->device());
    device = tensor->device();
    shape = broadcast_shapes(name, shape, tensor->shape());

    if (kind_of(tensor->dtype()) >= NumberKind::real) floats.add(part_type(tensor->dtype()));
    has_narrow_floats = has_narrow_floats || is_narrow_float(tensor->dtype());
  }
  const Device chosen = device_or_current(device);
  return on_behalf_of(name, [&] {
    std::optional<DType> dtype = state_->options.dtype;
    const DType usual_float = floats.result().value_or(f32);
    if (!dtype && has_narrow_floats) dtype = Trace(state_->expression, arguments, chosen, usual_float, false).dtype();
    Trace trace(state_->expression, arguments, chosen,
                usual_float == f64 || (dtype && part_type(*dtype) == f64) ? f64 : f32, true);
    Tensor out = new_tensor("result", shape, dtype.value_or(trace.dtype()), chosen);
    trace.run(out);
    return out;
  });
}

}  // namespace numcore
