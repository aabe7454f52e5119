// Random programs against a plain reference. doctest's --rand-seed=N gives other programs.

#include "support/random_program.hpp"

#include "support/support.hpp"

namespace numcore::test {
namespace {

void check_run(const RandomProgram& program, const std::function<Tensors(const Tensors&)>& run) {
  Tensors inputs;
  for (const PlainTensor& input : program.inputs) inputs.push_back(to_tensor(input));
  const Tensors results = run(inputs);
  REQUIRE(results.size() == program.kept.size());
  for (std::size_t i = 0; i < results.size(); ++i) {
    CHECK_MESSAGE(matches(results[i], program.values[program.kept[i]]), "v", program.kept[i], " is ", results[i]);
  }
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    CHECK_MESSAGE(matches(inputs[i], program.values[i]), "the input v", i, " ends as ", inputs[i]);
  }
}

TEST_CASE("random programs give the exact results, eagerly, when traced and when replayed") {
  // A GPU compiles kernels for most of them.
  const std::uint64_t count = current_device().kind() == DeviceKind::cpu ? 300 : 30;
  const std::uint64_t first = doctest::getContextOptions()->rand_seed * count;
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    const RandomProgram program(seed, supported_dtypes());
    INFO("program ", seed, ":\n", program.text);
    check_run(program, std::cref(program));
    const auto compiled = compile([&](const Tensors& inputs) { return program(inputs); });
    Tensors other_inputs;
    for (const PlainTensor& input : program.inputs) other_inputs.push_back(zeros_like(to_tensor(input)));
    // A replay is planned again on its tenth run. Between the checks, other inputs leave other numbers in its memory.
    for (int call = 0; call < (seed % 10 == 0 ? 7 : 2); ++call) {
      INFO("compiled call ", call);
      check_run(program, compiled);
      static_cast<void>(compiled(other_inputs));
    }
  }
}

}  // namespace
}  // namespace numcore::test
