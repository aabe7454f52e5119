// Launches for Random.

#include "backend/gpu/gpu_backend.hpp"
#include "backend/gpu/planning.hpp"

namespace numcore::gpu {

void GpuBackend::run(const Random& random) {
  const bool is_normal = random.distribution == Distribution::normal;
  block::RandomParameters parameters{};
  parameters.target = bits(address_of(random.out));
  parameters.count = random.out.size();
  parameters.key = random.key;
  parameters.counter_low = random.counter.low;
  parameters.counter_high = random.counter.high;
  for (std::size_t i = 0; i < random.parameters.size(); ++i) parameters.parameter[i] = random.parameters[i].words[0];
  parameters.is_normal = is_normal ? 1 : 0;
  parameters.out_dtype = code_of(random.out.dtype());

  Variant variant(kernels::random);
  variant.require("COMPUTE", random.compute()).require("VECTOR", random.elements_per_block());
  variant.hint("IS_NORMAL", is_normal).hint("OUT_DTYPE", random.out.dtype());
  launch(choose(variant, random.out.size()),
         ceil_div(random.out.size(), random.elements_per_block() * kernels::random.threads * RANDOM_STEPS), parameters,
         {}, {&random.out});
}

}  // namespace numcore::gpu
