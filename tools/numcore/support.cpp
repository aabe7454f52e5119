#include "support.hpp"

#include <algorithm>
#include <ostream>

#include "expression/parser.hpp"
#include "expression/sample_calls.hpp"
#include "numcore/numcore.hpp"
#include "text.hpp"

namespace numcore::tool {
namespace {

constexpr std::string_view introduction = R"(# Supported operations

`numcore ops --support` writes this page, by trying each operation on the current device. Every device gives the same
answers, except that a Vulkan device may lack `f64` and `c128`.

The signatures are those of [expressions](command.md#expressions), in which a product with a sparse matrix is `@`. The
[reference](reference.md) has those of C++, and a few more functions. A cell is for the default options and square
matrices; the page of each family has the exceptions.

| Column | Meaning |
|---|---|
| Dtypes | Those that its operands may have, or that it can make. Some are [converted](semantics.md#promotion) first |
| Gradient | Whether every dense operand has [one](gradients.md). It is blank where the call that was tried has no dense floats going in and coming out |
| Compile | Whether [`compile`](compile.md) can trace it |
| On the host | What the CPU computes even for tensors on a GPU |
)";

/// Whether the step is accepted. Any error but a refusal means that the sample call is wrong.
template <class Step>
bool accepts(const SampleCall& call, const Step& step) {
  const auto outcome = attempt(step);
  if (outcome) return true;
  const Error& error = outcome.error();
  if (error.kind() == ErrorKind::dtype || error.kind() == ErrorKind::unsupported) return false;
  fail(error.kind(), "ops: ", call.expression, ": ", error.what());
}

Program program_of(const SampleCall& call, const Tensor& identity) {
  return parse(call.expression, sample_variables(identity));
}

std::vector<DType> accepted_dtypes(const SampleCall& call) {
  std::vector<DType> accepted;
  for (const DType dtype : all_dtypes) {
    if (accepts(call, [&] { return program_of(call, eye(4, {.dtype = dtype})).run(); })) accepted.push_back(dtype);
  }
  return accepted;
}

/// As "bool, integers, f32".
std::string summary_of(const std::vector<DType>& dtypes) {
  if (dtypes.size() == all_dtypes.size()) return "all";
  struct Kind {
    std::string_view name;
    bool (*has)(DType);
  };
  constexpr std::array kinds{Kind{"bool", [](DType dtype) { return dtype == bool_; }}, Kind{"integers", is_integer},
                             Kind{"floats", is_float}, Kind{"complex", is_complex}};
  std::vector<std::string_view> words;
  for (const Kind& kind : kinds) {
    if (std::ranges::count_if(dtypes, kind.has) == std::ranges::count_if(all_dtypes, kind.has)) {
      words.push_back(kind.name);
      continue;
    }
    for (const DType dtype : dtypes) {
      if (kind.has(dtype)) words.push_back(to_string(dtype));
    }
  }
  return join(words);
}

void collect_floats(const Value& value, Tensors& floats) {
  const auto* x = value.get_if<Tensor>();
  if (x != nullptr && (is_float(x->dtype()) || is_complex(x->dtype()))) floats.push_back(*x);
  if (const auto* items = value.get_if<List>()) {
    for (const Value& item : *items) collect_floats(item, floats);
  }
}

std::string_view gradient_of(const SampleCall& call, DType dtype) {
  if (!call.has_dense_operand || !is_float(dtype)) return "";
  Tensors results;
  const bool has_rule = accepts(call, [&] {
    Tape tape;
    const Tensor x = tape.watch(eye(4, {.dtype = dtype}));
    collect_floats(program_of(call, x).run(), results);
    for (const Tensor& result : results) static_cast<void>(tape.gradient(sum(real(result)), x));
  });
  return !has_rule ? "no" : results.empty() ? "" : "yes";
}

bool can_trace(const SampleCall& call, DType dtype) {
  Program program = program_of(call, eye(4, {.dtype = dtype}));
  const auto function = compile([&](const Tensors& inputs) { static_cast<void>(program.run(inputs)); });
  return accepts(call, [&] { return function.describe(program.inputs()); });
}

/// The dtypes, the gradient and the tracing.
std::array<std::string, 3> findings_for(const SampleCall& call) {
  const std::vector<DType> dtypes = accepted_dtypes(call);
  if (dtypes.empty()) fail(ErrorKind::dtype, "ops: ", call.expression, " takes no dtype");
  const DType typical = std::ranges::count(dtypes, f32) > 0 ? f32 : dtypes.back();
  return {call.has_dtype ? summary_of(dtypes) : "", std::string(gradient_of(call, typical)),
          can_trace(call, typical) ? "yes" : "no"};
}

}  // namespace

void print_support(std::ostream& out) {
  out << introduction;
  std::string_view family;
  for (const registry::Operation& operation : registry::operations()) {
    if (std::exchange(family, operation.family()) != operation.family()) {
      out << "\n## " << family
          << "\n\n| Operation | Dtypes | Gradient | Compile | On the host |\n|---|---|---|---|---|\n";
    }
    const std::optional<SampleCall> call = sample_call(operation);
    out << "| `" << operation.signature() << "` | "
        << join(call ? findings_for(*call) : std::array<std::string, 3>{}, " | ") << " | " << operation.host_step()
        << " |\n";
  }
}

}  // namespace numcore::tool
