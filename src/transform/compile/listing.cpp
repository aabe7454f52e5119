#include "transform/compile/listing.hpp"

#include <array>
#include <map>

#include "runtime/backends.hpp"

namespace numcore::compiler {
namespace {

constexpr std::array reducer_names{"sum",    "prod",          "max", "min", "argmax",
                                   "argmin", "count_nonzero", "all", "var", "logsumexp"};

class Listing {
 public:
  Listing(const Trace& trace, bool with_source) : trace_(trace), with_source_(with_source) {
    for (std::size_t i = 0; i < trace.buffers.size() && trace.buffers[i].role == Buffer::Role::argument; ++i)
      name_of(i);
  }

  std::string lines_of(const Instruction& instruction) {
    std::string written;
    std::string read;
    for (std::size_t i = 0; i < instruction.tensors().size(); ++i) {
      const Tensor& x = instruction.tensors()[i];
      if (instruction.uses()[i] != Visitor::Use::written) add_item(read, name_of(x));
      if (instruction.uses()[i] != Visitor::Use::read)
        add_item(written, format("{} {}{}", name_of(x), x.dtype(), x.shape()));
    }
    if (const auto* fused = instruction.as<Fused>())
      return format("{} = fused({})\n", written, read) + body_of<Fused>(instruction, *fused);
    if (const auto* fused = instruction.as<FusedReduce>()) {
      return format("{} = {}(fused({}))\n", written, name_of(fused->reducer), read) +
             body_of<FusedReduce>(instruction, *fused);
    }
    const auto* map = instruction.as<Map>();
    const auto* reduce = instruction.as<Reduce>();
    return format("{} = {}({})\n", written,
                  map != nullptr      ? row_of(map->function).name
                  : reduce != nullptr ? name_of(reduce->reducer)
                                      : instruction.name(),
                  read);
  }

  std::string results() {
    std::string list;
    for (const Tensor& x : trace_.results) add_item(list, x.defined() ? name_of(x) : "nothing");
    return list.empty() ? "" : "return " + list + "\n";
  }

 private:
  static void add_item(std::string& list, const std::string& item) { list += (list.empty() ? "" : ", ") + item; }
  static std::string_view name_of(Reducer reducer) { return reducer_names[static_cast<std::size_t>(reducer)]; }

  const std::string& name_of(const Tensor& x) { return name_of(trace_.buffer_of(x)); }
  const std::string& name_of(std::size_t buffer) {
    constexpr std::array stems{"argument", "captured", "temporary", "result"};
    const auto role = static_cast<std::size_t>(trace_.buffers[buffer].role);
    std::string& name = names_[buffer];
    if (name.empty()) name = format("{}{}", stems[role], counts_[role]++);
    return name;
  }

  template <class AnyFused>
  std::string body_of(const Instruction& instruction, const AnyFused& fused) {
    std::string text;
    for (std::size_t at = 0; at < fused.steps.size(); ++at) {
      const Fused::Step& step = fused.steps[at];
      std::string operands;
      for (const auto [source, index] : step.used_operands()) {
        add_item(operands, source == Fused::Source::input  ? name_of(fused.inputs[index])
                           : source == Fused::Source::step ? format("v{}", index)
                                                           : to_string(decode(fused.constants[index], step.compute)));
      }
      text += format("    v{} {} = {}({})\n", at, step.result, row_of(step.function).name, operands);
    }
    return with_source_ ? text + source_of<AnyFused>(instruction) : text;
  }

  /// A backend looks at addresses, so the placeholders are given some, which nothing follows.
  template <class AnyFused>
  static std::string source_of(const Instruction& instruction) {
    const std::unique_ptr<Instruction> copy = instruction.clone();
    for (Tensor& x : copy->tensors()) {
      x = make_tensor(std::make_shared<Storage>(x.device(), Block{}, nullptr), state_of(x).data, x.dtype(), x.shape(),
                      x.strides());
    }
    const std::string source = backend_of(copy->device()).source_of(*copy->as<AnyFused>());
    std::string text;
    for (std::size_t start = 0; start < source.size();) {
      const std::size_t end = std::min(source.find('\n', start), source.size());
      text += "    | " + source.substr(start, end - start) + "\n";
      start = end + 1;
    }
    return text;
  }

  const Trace& trace_;
  bool with_source_;
  std::map<std::size_t, std::string> names_;
  std::array<int, 4> counts_{};
};

}  // namespace

std::string listing_of(const Plan& plan, std::size_t traced_steps, bool with_source) {
  Listing listing(plan.trace(), with_source);
  std::string text = format("steps: {} (traced: {}); workspace: {}\n", plan.trace().instructions.size(), traced_steps,
                            format_bytes(plan.workspace_bytes()));
  for (const auto& instruction : plan.trace().instructions) text += listing.lines_of(*instruction);
  return text + listing.results();
}

}  // namespace numcore::compiler
