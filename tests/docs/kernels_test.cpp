// The samples of the pages on functions and kernels of one's own.

#include "samples.hpp"

#if __has_include("scale.cu.hpp")
#include "scale.cu.hpp"
#endif

namespace numcore::test {
namespace {

Kernel portable_sample(const char* name, const ModuleOptions& options = {}) {
  return Module::from_portable(std::filesystem::path(NUMCORE_SAMPLES) / name, options).kernel();
}

TEST_CASE_FIXTURE(Sample, "an elementwise function") {
  const Tensor predictions = tensor({0.5, 3.0});
  const Tensor targets = zeros({2});
#include "extending-1.inc"
  CHECK(near(loss, tensor({0.125, 2.5})));
}

TEST_CASE_FIXTURE(Sample, "a CUDA kernel") {
  if (!is_on_cuda()) return;
  const Tensor x = any({1000});
  const Tensor y = empty_like(x);
#include "extending-2.inc"
  CHECK(near(y, 2 * x));
}

TEST_CASE_FIXTURE(Sample, "portable kernels") {
  if (current_device() == Device()) return;
  const Tensor x = any({1000});
  const Tensor y = empty_like(x);
  const auto count = static_cast<std::uint64_t>(x.size());
  portable_sample("extending-3.inc", {.definitions = {{"T", "f32"}}})
      .launch({.threads = count}, in(x), out(y), 2.F, count);
  CHECK(near(y, tanh(2 * x)));
  portable_sample("kernels-1.inc").launch({.threads = count}, in(x), in(x), out(y), count);
  CHECK(near(y, 2 * x));
}

#if __has_include("scale.cu.hpp")
TEST_CASE("an embedded kernel") {
#include "extending-4.inc"
  CHECK(module.kernel().signature().name == "scale");
}
#endif

}  // namespace
}  // namespace numcore::test
