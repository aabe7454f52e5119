#include "smoke/case.hpp"

#include <algorithm>

#include "expression/parser.hpp"
#include "numcore/result.hpp"
#include "numcore/vendor.hpp"
#include "text.hpp"

namespace numcore::tool::smoke {
namespace {

std::string input_name(std::size_t position) { return {static_cast<char>('a' + position)}; }

/// From the title, so that a case keeps its inputs when others are added or left out. The hash is FNV-1a.
std::uint64_t seed_of(const Case& test) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const char letter : test.title()) hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001B3;
  return hash;
}

Tensor evaluate(const Case& test, const Variables& variables) {
  if (!test.call) return *parse(test.expression, variables).run().get_if<Tensor>();
  Tensors tensors;
  for (const auto& [name, value] : variables) tensors.push_back(*value.get_if<Tensor>());
  return test.call(tensors);
}

Array download(const Tensor& x) {
  std::vector<std::byte> bytes(x.size() * size_of(x.dtype()));
  x.copy_to(bytes, x.dtype());
  return {x.shape(), decode(bytes, x.dtype())};
}

Comparison run_and_compare(const Case& test, Tolerance tolerance) {
  Dice dice(seed_of(test));
  Variables variables;
  std::vector<Array> arrays;
  for (const Input& input : test.inputs) {
    MadeInput made = make_input(input, dice);
    variables.emplace(input_name(arrays.size()), std::move(made.value));
    arrays.push_back(std::move(made.array));
  }

  diagnostics::MemoryGuard guard;
  const Result<Tensor> result = attempt([&] { return evaluate(test, variables); });
  if (const std::vector<std::string> strays = guard.check(); !strays.empty()) return {.fault = join(strays, "; ")};
  if (!result && result.error().kind() == test.error) return {};
  const Tensor& got = result.value();
  if (test.error) return {.fault = text("there is no ", to_string(*test.error), " error")};
  if (got.dtype() != test.result) return {.fault = text("the dtype is ", got.dtype(), ", not ", test.result)};
  return compare(download(got), test.result, test.reference(arrays), tolerance);
}

}  // namespace

std::string_view Case::operation() const { return std::string_view(expression).substr(0, expression.find('(')); }

std::vector<DType> Case::dtypes() const {
  std::vector<DType> all{result};
  for (const Input& input : inputs) all.push_back(input.dtype);
  return all;
}

std::string Case::title() const {
  std::string title = expression;
  for (std::size_t i = 0; i < inputs.size(); ++i) title += text("; ", input_name(i), " = ", inputs[i]);
  return title + (specialized ? "; specialized" : "") + (by_vendor ? "; by a vendor's library" : "");
}

Outcome run_case(const Case& test) {
  using diagnostics::Specialize;
  const Device device = current_device();
  const Tolerance tolerance{
      .epsilons = std::max(test.epsilons, device.kind() == DeviceKind::vulkan ? test.vulkan_epsilons : 0),
      .flushes_subnormals = may_flush_subnormals(device)};
  const diagnostics::SpecializeScope policy(test.specialized ? Specialize::always : Specialize::never);
  const VendorScope vendors(test.by_vendor ? UseVendors::always : UseVendors::never);
  const diagnostics::LaunchLog log;
  const Result<Comparison> result = attempt([&] { return run_and_compare(test, tolerance); });
  return {.comparison =
              result ? result.value()
                     : Comparison{.fault = text(to_string(result.error().kind()), " error: ", result.error().what())},
          .allowed_epsilons = tolerance.epsilons,
          .launches = log.launches()};
}

}  // namespace numcore::tool::smoke
