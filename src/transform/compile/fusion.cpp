// Fusion. From the last instruction to the first, each takes in the elementwise work that only it reads.

#include <algorithm>
#include <optional>

#include "numcore/shape.hpp"
#include "ops/formula.hpp"
#include "transform/compile/composition.hpp"
#include "transform/compile/passes.hpp"

namespace numcore::compiler {
namespace {

using Source = Fused::Source;

/// Past this a kernel takes long to compile, and memory no longer bounds it.
constexpr std::size_t most_steps = 96;
/// Work on no more elements than this costs less to repeat than to launch.
constexpr std::int64_t few_elements = 1024;

/// A formula over one shape, whose values are stored or reduced. A plain reduction has no steps.
struct Kernel {
  Formula formula;
  Tensors inputs;  ///< Each has the shape.
  Tensor out;
  const Reduce* reduce = nullptr;
  bool has_grown = false;

  /// Whether it is a constant or a conversion of dense elements, which any number of readers can do for themselves.
  [[nodiscard]] bool is_trivial() const {
    return formula.steps.size() == 1 && formula.steps[0].function == Function::identity &&
           (inputs.empty() || inputs[0].is_contiguous());
  }

  [[nodiscard]] bool fits() const {
    return formula.steps.size() <= most_steps && inputs.size() <= Fused::most_inputs &&
           formula.constants.size() <= Fused::most_constants;
  }

  /// Appends the steps of `other`, whose inputs have these values, and returns the value of the last.
  Formula::Value append(const Formula& other, std::span<const Formula::Value> values) {
    const std::size_t base = formula.steps.size();
    for (Fused::Step step : other.steps) {
      for (Formula::Value& operand : std::span(step.operands).first(step.used_operands().size())) {
        operand = operand.source == Source::input  ? values[operand.index]
                  : operand.source == Source::step ? Formula::Value{Source::step, base + operand.index}
                                                   : formula.add(other.constants[operand.index]);
      }
      formula.steps.push_back(step);
    }
    return {Source::step, formula.steps.size() - 1};
  }

  Formula::Value input(const Tensor& x) {
    const auto found =
        std::ranges::find_if(inputs, [&](const Tensor& one) { return x.shares_storage(one) && same_elements(x, one); });
    const auto index = static_cast<std::size_t>(found - inputs.begin());
    if (index == inputs.size()) inputs.push_back(x);
    return {Source::input, index};
  }
};

std::optional<Formula> formula_of(const Instruction& instruction) {
  if (const auto* fused = instruction.as<Fused>()) return numcore::formula_of(*fused);
  if (const auto* copy = instruction.as<Copy>()) {
    const DType dtype = copy->out.dtype();
    return Formula{{{Function::identity, compute_type(dtype), dtype, {{{Source::input, 0}}}}}, {}};
  }
  const auto* map = instruction.as<Map>();
  const auto is_position = [](const MapInput& input) { return std::holds_alternative<Position>(input); };
  if (map == nullptr || std::ranges::any_of(map->inputs, is_position)) return std::nullopt;
  return numcore::formula_of(*map);
}

std::optional<Kernel> kernel_of(const Instruction& instruction) {
  if (const auto* reduce = instruction.as<Reduce>()) return Kernel{{}, {reduce->source}, reduce->out, reduce};
  const std::optional<Formula> formula = formula_of(instruction);
  if (!formula) return std::nullopt;
  Kernel kernel{{}, {}, instruction.tensors().back()};
  std::vector<Formula::Value> values;
  for (const Tensor& x : instruction.tensors().first(instruction.tensors().size() - 1)) {
    values.push_back(kernel.input(broadcast_to(x, kernel.out.shape())));
  }
  kernel.append(*formula, values);
  return kernel;
}

class Fusion {
 public:
  explicit Fusion(Trace& trace) : trace_(trace), writes_(trace), readers_(trace.buffers.size()) {
    for (const auto& instruction : trace.instructions) {
      const std::optional<Kernel>& kernel = kernels_.emplace_back(kernel_of(*instruction));
      for (std::size_t i = 0; !kernel && i < instruction->tensors().size(); ++i) {
        if (instruction->uses()[i] == Visitor::Use::read) count(instruction->tensors().subspan(i, 1), 1);
      }
      if (kernel) count(kernel->inputs, 1);
    }
  }

  void run() {
    for (std::size_t at = kernels_.size(); at-- > 0;) {
      std::optional<Kernel>& kernel = kernels_[at];
      if (!kernel || trace_.instructions[at] == nullptr) continue;
      for (std::size_t input = 0; input < kernel->inputs.size();) input = absorb(*kernel, input, at) ? 0 : input + 1;
      if (kernel->has_grown) trace_.instructions[at] = instruction_of(*kernel);
    }
    std::erase(trace_.instructions, nullptr);
  }

 private:
  void count(std::span<const Tensor> inputs, std::int64_t change) {
    for (const Tensor& x : inputs) readers_[trace_.buffer_of(x)] += change;
  }

  /// Tries to compute one input of the kernel at position `at` inside it.
  bool absorb(Kernel& kernel, std::size_t input, std::size_t at) {
    const Tensor view = kernel.inputs[input];
    if (!writes_.is_written_once(view) || writes_.writer_of(view) >= at) return false;
    const std::size_t writer = writes_.writer_of(view);
    const std::optional<Kernel>& producer = kernels_[writer];
    if (!producer || producer->reduce != nullptr || producer->out.dtype() != view.dtype()) return false;
    const bool repeats_work = may_repeat_elements(view.shape(), view.strides()) && view.size() > few_elements;
    if (!producer->is_trivial() && (readers_[trace_.buffer_of(view)] > 1 || repeats_work)) return false;
    // The order of a reduction's arithmetic follows the strides of what it reads.
    if (kernel.formula.steps.empty() && (!view.is_contiguous() || view.size() != producer->out.size())) return false;

    Kernel grown{{}, {}, kernel.out, kernel.reduce, true};
    std::vector<Formula::Value> values;
    for (const Tensor& operand : producer->inputs) {
      const std::optional<Tensor> seen = seen_through(view, producer->out, operand);
      if (!seen || writes_.count_before(operand, writer) != writes_.count_before(operand, at)) return false;
      if (may_overlap(*seen, kernel.out) && !same_elements(*seen, broadcast_to(kernel.out, kernel.out.shape())))
        return false;
      values.push_back(grown.input(*seen));
    }
    const Formula::Value produced = grown.append(producer->formula, values);
    values.clear();
    for (const Tensor& x : kernel.inputs) values.push_back(values.size() == input ? produced : grown.input(x));
    grown.append(kernel.formula, values);
    if (!grown.fits()) return false;

    count(kernel.inputs, -1);
    count(grown.inputs, 1);
    kernel = std::move(grown);
    if (readers_[trace_.buffer_of(view)] == 0) {
      count(producer->inputs, -1);
      trace_.instructions[writer].reset();
    }
    return true;
  }

  static std::unique_ptr<Instruction> instruction_of(const Kernel& kernel) {
    const auto& [steps, constants] = kernel.formula;
    const Reduce* reduce = kernel.reduce;
    if (reduce == nullptr) return std::make_unique<Held<Fused>>(Fused{steps, kernel.inputs, constants, kernel.out});
    return std::make_unique<Held<FusedReduce>>(FusedReduce{steps, kernel.inputs, constants, reduce->source.shape(),
                                                           reduce->reducer, reduce->compute, reduce->axes, kernel.out,
                                                           reduce->divisor, reduce->square_root});
  }

  Trace& trace_;
  Writes writes_;
  std::vector<std::optional<Kernel>> kernels_;
  std::vector<std::int64_t> readers_;  ///< Of each buffer, counting each distinct view in each instruction.
};

}  // namespace

void fuse(Trace& trace) { Fusion(trace).run(); }

}  // namespace numcore::compiler
