// The names of random.hpp.

#include "numcore/random.hpp"

#include "registry/family.hpp"

namespace numcore::registry {

template <>
random::GeneratorOptions Arguments::next() {
  return {.engine = next_choice<random::Engine>({{"philox", random::Engine::philox}}), .offset = next<std::uint64_t>()};
}

template <>
random::BitsOptions Arguments::next() {
  return {};
}

template <>
random::UniformOptions Arguments::next() {
  return {.low = next<double>(), .high = next<double>(), .dtype = next<DType>()};
}

template <>
random::NormalOptions Arguments::next() {
  return {.mean = next<double>(), .stddev = next<double>(), .dtype = next<DType>()};
}

template <>
random::IntegersOptions Arguments::next() {
  return {.dtype = next<DType>()};
}

namespace {

random::Generator make_generator(std::uint64_t seed, const random::GeneratorOptions& options) {
  return random::Generator(seed, options);
}

}  // namespace

void add_random(Family family) {
  family.add("random.generator(seed, engine='philox', offset=0)", make_generator);
  family.add("random.bits(g, shape)", random::bits);
  family.add("random.uniform(g, shape, low=0, high=1, dtype='f32')", random::uniform);
  family.add("random.normal(g, shape, mean=0, stddev=1, dtype='f32')", random::normal);
  family.add("random.integers(g, shape, low, high, dtype='i64')", random::integers);
}

}  // namespace numcore::registry
