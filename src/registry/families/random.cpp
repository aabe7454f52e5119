// The names of random.hpp.

#include "numcore/random.hpp"

#include "registry/family.hpp"

namespace numcore::registry {

template <>
random::GeneratorOptions Arguments::next() {
  return {.engine = next_choice<random::Engine>({{"philox", random::Engine::philox},
                                                 {"threefry", random::Engine::threefry},
                                                 {"pcg64", random::Engine::pcg64},
                                                 {"xoshiro256", random::Engine::xoshiro256}}),
          .offset = next<std::uint64_t>()};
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

template <>
random::ExponentialOptions Arguments::next() {
  return {.scale = next<double>(), .dtype = next<DType>()};
}

template <>
random::LaplaceOptions Arguments::next() {
  return {.loc = next<double>(), .scale = next<double>(), .dtype = next<DType>()};
}

template <>
random::GammaOptions Arguments::next() {
  return {.scale = next<double>(), .dtype = next<DType>()};
}

template <>
random::FloatOptions Arguments::next() {
  return {.dtype = next<DType>()};
}

template <>
random::DrawOptions Arguments::next() {
  return {};
}

template <>
random::ChoiceOptions Arguments::next() {
  return {.replace = next<bool>()};
}

template <>
random::SequenceOptions Arguments::next() {
  return {.skip = next<Int>(), .dtype = next<DType>()};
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
  family.add("random.bernoulli(g, shape, p)", random::bernoulli);
  family.add("random.exponential(g, shape, scale=1, dtype='f32')", random::exponential);
  family.add("random.laplace(g, shape, loc=0, scale=1, dtype='f32')", random::laplace);
  family.add("random.gamma(g, shape, k, scale=1, dtype='f32')", random::gamma);
  family.add("random.beta(g, shape, a, b, dtype='f32')", random::beta);
  family.add("random.chisquare(g, shape, df, dtype='f32')", random::chisquare);
  family.add("random.standard_t(g, shape, df, dtype='f32')", random::standard_t);
  family.add("random.f(g, shape, df1, df2, dtype='f32')", random::f);
  family.add("random.poisson(g, shape, lam)", random::poisson);
  family.add("random.binomial(g, shape, n, p)", random::binomial);
  family.add("random.multinomial(g, shape, n, probs)", random::multinomial, "checks and sums the chances");
  family.add("random.multivariate_normal(g, shape, mean, cov)", random::multivariate_normal,
             "factorises the covariance");
  family.add("random.dirichlet(g, shape, alpha)", random::dirichlet, "checks alpha");
  family.add("random.wishart(g, shape, df, scale)", random::wishart, "factorises the scale");
  family.add("random.choice(g, shape, probs, replace=True)", random::choice, "checks and sums the chances");
  family.add("random.permutation(g, n)", random::permutation);
  family.add("random.latin_hypercube(g, n, d, dtype='f32')", random::latin_hypercube);
  family.add("random.sobol(n, d, skip=0, dtype='f32')", random::sobol, "expands the direction numbers");
  family.add("random.halton(n, d, skip=0, dtype='f32')", random::halton, "finds the primes");
}

}  // namespace numcore::registry
