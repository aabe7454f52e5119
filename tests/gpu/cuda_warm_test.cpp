// Warming up, with the real NVRTC and a double of the driver. Each case runs in a process of its own.

#include "fake_cuda.hpp"
#include "warm_cache.hpp"

namespace numcore::test {
namespace {

const Device cuda0(DeviceKind::cuda);

}  // namespace

TEST_CASE("with a warm cache NVRTC compiles nothing") {
  static_cast<void>(fake_cuda());
  static_cast<void>(check_warm_cache_compiles_nothing(cuda0));
}

TEST_CASE("warming the embedded kernels loads each once and needs no compiler") {
  set_environment("NUMCORE_KERNELS", "embedded");
  const std::size_t listed = cache::listed_variants(cuda0).size();
  CHECK(listed > 100);
  CHECK(cache::warm({.device = cuda0, .threads = 1}).loaded == listed);
  const Tensor x = ones({64, 64}, {.dtype = f16, .device = cuda0});
  static_cast<void>(sum(matmul(x, tanh(x))));
  CHECK(fake_cuda().images.size() == listed);
  CHECK(cache::activity().misses == 0);
}

}  // namespace numcore::test
