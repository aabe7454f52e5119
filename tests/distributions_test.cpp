// The engines, and the distributions beyond uniform and normal. Each sample is seeded, and is compared with a formula.

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>

#include "support/support.hpp"

namespace numcore::test {
namespace {

using random::Engine;
using random::Generator;
using Words = std::vector<std::uint32_t>;
using Law = std::function<double(double)>;

constexpr std::array engines{Engine::philox, Engine::threefry, Engine::pcg64, Engine::xoshiro256};
constexpr int draws = 20001;

Words words(const Generator& generator, int count) {
  return random::bits(generator, {count}).to_vector<std::uint32_t>();
}

/// Kolmogorov and Smirnov's test, which a sound sample fails once in a million times.
bool follows(const Tensor& sample, const Law& below) {
  std::vector<double> sorted = content(sample).values;
  std::ranges::sort(sorted);
  const auto count = static_cast<double>(sorted.size());
  double rank = 0.5;
  return std::ranges::all_of(sorted,
                             [&](double x) { return std::abs(below(x) - rank++ / count) < 2.7 / std::sqrt(count); });
}

/// The chi-square test of the values that are expected 20 times or more, at five deviations.
bool counts_follow(const Tensor& sample, const Law& chance_of) {
  std::map<double, double> seen;
  for (const double k : content(sample).values) ++seen[k];
  double score = 0;
  double cells = 0;
  for (const auto& [k, times] : seen) {
    const double expected = chance_of(k) * static_cast<double>(sample.size());
    if (!(expected > 1e-6)) return false;
    score += expected >= 20 ? (times - expected) * (times - expected) / expected : 0;
    cells += expected >= 20 ? 1 : 0;
  }
  return cells > 0 && score < cells + 5 * std::sqrt(2 * cells) + 10;
}

double log_factorial(double k) {
  int sign = 0;
  return lgamma_r(k + 1, &sign);
}

Law poisson_law(double mean) {
  return [=](double k) { return std::exp(k * std::log(mean) - mean - log_factorial(k)); };
}

Law binomial_law(double n, double p) {
  return [=](double k) {
    return std::exp(log_factorial(n) - log_factorial(k) - log_factorial(n - k) + k * std::log(p) +
                    (n - k) * std::log1p(-p));
  };
}

double normal_law(double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; }
double exponential_law(double x) { return -std::expm1(-x); }

TEST_CASE("engines start with their known answers") {
  // Random123's for a zero key and counter, and NumPy's PCG64(seed).advance(2 * offset).random_raw(2).
  CHECK(words(Generator(0, {.engine = Engine::threefry}), 4) == Words{0x9C6CA96A, 0xE17EAE66, 0xFC10ECD4, 0x5256A7D8});
  CHECK(words(Generator(0, {.engine = Engine::pcg64}), 4) == Words{0xD9C2825F, 0xA30FEBCF, 0x82D9D721, 0x4510BDF8});
  CHECK(words(Generator((1ULL << 40) + 7, {.engine = Engine::pcg64}), 4) ==
        Words{0x34DE21AA, 0xD46E9E20, 0x9C087675, 0x415BADC9});
  CHECK(words(Generator({.seed = 5, .engine = Engine::pcg64, .offset = 3, .offset_high = 64}), 4) ==
        Words{0x48AE6B3A, 0x6501A933, 0xBB666FEB, 0x2F2E27C5});
  // The first two outputs of xoshiro256** from the state that SplitMix64 makes of 0.
  CHECK(words(Generator(0, {.engine = Engine::xoshiro256}), 4) ==
        Words{0xCB75F2B4, 0x99EC5F36, 0x4956452A, 0xBF6E1F78});
}

TEST_CASE("engines skip, save and restore their position") {
  for (const Engine engine : engines) {
    // The stream crosses into the upper half of the counter.
    const Generator generator(8, {.engine = engine, .offset = ~std::uint64_t{0} - 1000});
    const random::GeneratorState start = generator.state();
    const Words stream = words(generator, 40000);
    CHECK(generator.state().offset_high == 1);
    CHECK(words(Generator(start), 40000) == stream);
    generator.restore(start);
    generator.advance(9001);
    CHECK(words(generator, 3996) == Words(stream.begin() + 36004, stream.end()));
  }
  CHECK_ERROR(value, "another seed", Generator(1).restore(Generator(2).state()));
  CHECK_ERROR(value, "no engine", Generator({.engine = static_cast<Engine>(9)}));
}

TEST_CASE("distributions of floats have their laws") {
  for (const DType dtype : {f32, f64}) {
    const Generator g(dtype == f32 ? 1 : 2, {.engine = dtype == f32 ? Engine::philox : Engine::pcg64});
    CHECK(follows(random::exponential(g, {draws}, {.scale = 3, .dtype = dtype}) / 3, exponential_law));
    CHECK(follows(random::laplace(g, {draws}, {.loc = 1, .dtype = dtype}),
                  [](double x) { return x < 1 ? std::exp(x - 1) / 2 : 1 - std::exp(1 - x) / 2; }));
    CHECK(follows(random::gamma(g, {draws}, 1, {.dtype = dtype}), exponential_law));
    CHECK(follows(random::gamma(g, {draws}, 2, {.scale = 0.5, .dtype = dtype}),
                  [](double x) { return 1 - (1 + 2 * x) * std::exp(-2 * x); }));
    CHECK(
        follows(random::gamma(g, {draws}, 1e8, {.dtype = dtype}), [](double x) { return normal_law(x / 1e4 - 1e4); }));
    CHECK(follows(random::chisquare(g, {draws}, 1, {.dtype = dtype}),
                  [](double x) { return std::erf(std::sqrt(x / 2)); }));
    CHECK(follows(random::beta(g, {draws}, 0.1, 1, {.dtype = dtype}), [](double x) { return std::pow(x, 0.1); }));
    CHECK(follows(random::standard_t(g, {draws}, 1, {.dtype = dtype}),
                  [](double x) { return 0.5 + std::atan(x) / std::numbers::pi; }));
    CHECK(follows(random::f(g, {draws}, 2, 6, {.dtype = dtype}), [](double x) { return 1 - std::pow(1 + x / 3, -3); }));
  }
  // Both gamma draws underflow, and the mass still splits as the shapes do.
  CHECK(counts_follow(round(random::beta(Generator(3), {draws}, 1e-20, 3e-20)), binomial_law(1, 0.25)));
}

TEST_CASE("distributions of counts have their laws on both sides of each method") {
  const Generator g(4, {.engine = Engine::threefry});
  CHECK(counts_follow(random::bernoulli(g, {draws}, 0.2), binomial_law(1, 0.2)));
  for (const double mean : {0.1, 9.99, 10.0, 77.7, 1e4})
    CHECK_MESSAGE(counts_follow(random::poisson(g, {draws}, mean), poisson_law(mean)), mean);
  for (const auto& [n, p] : {std::pair(19, 0.5), {20, 0.5}, {500, 0.97}, {500, 0.99}, {100000, 0.2}}) {
    const std::string law = std::to_string(n) + " trials of " + std::to_string(p);
    CHECK_MESSAGE(counts_follow(random::binomial(g, {draws}, n, p), binomial_law(n, p)), law);
  }
  CHECK(follows(random::poisson(g, {draws}, 1e14), [](double k) { return normal_law((k - 1e14) / 1e7); }));
  CHECK(follows(random::binomial(g, {draws}, 400'000'000'000'000, 0.5),
                [](double k) { return normal_law((k - 2e14) / 1e7); }));
}

TEST_CASE("distributions consume a stretch of the stream that their parameters do not change") {
  const auto blocks = [](const std::function<Tensor(const Generator&)>& draw) {
    const Generator g(5);
    static_cast<void>(draw(g));
    return g.offset();
  };
  for (const double parameter : {0.01, 1.0, 500.0}) {
    CHECK(blocks([&](const Generator& g) { return random::gamma(g, {101}, parameter); }) == 51);
    CHECK(blocks([&](const Generator& g) { return random::poisson(g, {101}, parameter); }) == 101);
  }
  const Tensor whole = random::gamma(Generator(5), {3000}, 0.7);
  CHECK(content(random::gamma(Generator(5, {.offset = 1000}), {1000}, 0.7)) == content(whole(slice(2000, {}))));
}

TEST_CASE("distributions with tensor parameters have their marginal laws") {
  const Generator g(6);
  const Tensor chances = tensor({0.125, 0, 0.5, 0.25, 0.125});
  const Tensor counts = random::multinomial(g, {draws}, 200, chances);
  CHECK(all(equal(sum(counts, {.axis = 1}), 200)).item<bool>());
  CHECK_FALSE(any(counts(slice(), 1)).item<bool>());
  CHECK(counts_follow(counts(slice(), 4), binomial_law(200, 0.125)));
  CHECK(counts_follow(random::choice(g, {draws}, chances),
                      [&](double k) { return chances(static_cast<int>(k)).item<double>(); }));
  CHECK(content(sort(random::choice(g, {4}, chances, {.replace = false}))).values == std::vector<double>{0, 2, 3, 4});
  CHECK(follows(random::dirichlet(g, {draws}, tensor({0.25, 2, 0.75}))(slice(), 1), [](double x) { return x * x; }));

  // The third variable is the sum of the other two, so the covariance is singular.
  const Tensor cov = tensor({{4, 1, 5}, {1, 1, 2}, {5, 2, 7}}, {.dtype = f32});
  const Tensor x = random::multivariate_normal(g, {draws}, tensor({1.0, 2, 3}), cov);
  CHECK(follows((x(slice(), 0) - x(slice(), 1) + 1) / std::sqrt(3), normal_law));
  CHECK(max(abs(matmul(x, tensor({1.0, 1, -1})))).item<double>() < 1e-5);
  const Tensor scatter = random::wishart(g, {draws}, 2, cov(slice(0, 2), slice(0, 2)));
  CHECK(follows(sum(scatter, {.axis = {1, 2}}) / 14, exponential_law));
}

TEST_CASE("designs cover what they should") {
  std::vector<double> positions(1000);
  std::iota(positions.begin(), positions.end(), 0);
  const Tensor order = random::permutation(Generator(7), 1000);
  CHECK(content(sort(order)).values == positions);
  CHECK(content(order) == content(random::permutation(Generator(7), 1000, {.device = Device()})));
  const Tensor cube = random::latin_hypercube(Generator(7), 1000, 3, {.dtype = f64});
  CHECK(content(floor(sort(cube(slice(), 2)) * 1000)).values == positions);
  const Tensor fine = astype(sort(random::latin_hypercube(Generator(7), 20000, 1)(slice(), 0)), f64);
  CHECK(all(floor(fine * 20000) == arange(20000)).item<bool>());
  CHECK(content(random::halton(1, 4, {.skip = 1, .dtype = f64})).values ==
        std::vector{1 / 2.0, 1 / 3.0, 1 / 5.0, 1 / 7.0});
  // From scipy.stats.qmc.Sobol(21201, scramble=False).fast_forward(12345).
  CHECK(content(take(random::sobol(1, 21201, {.skip = 12345})(0), tensor({0, 1, 100, 21200})) * 16384).values ==
        std::vector<double>{10501, 13327, 8839, 803});
  CHECK(max(random::sobol(4096, 2, {.dtype = bf16})).item<double>() < 1);
}

TEST_CASE("distributions refuse parameters outside their domains, and leave the generator where it was") {
  const Generator g(8);
  const Tensor halves = tensor({0.5, 0.5});
  CHECK_ERROR(value, "random.gamma: k must be from 0", random::gamma(g, {2}, std::nan("")));
  CHECK_ERROR(value, "b must be positive", random::beta(g, {2}, 1, 0));
  CHECK_ERROR(dtype, "real float", random::f(g, {2}, 1, 1, {.dtype = i32}));
  CHECK_ERROR(value, "lam", random::poisson(g, {2}, 1e30));
  CHECK_ERROR(value, "p must be from 0 to 1", random::binomial(g, {2}, 3, 2));
  CHECK_ERROR(value, "add up to 1", random::choice(g, {2}, halves / 2));
  CHECK_ERROR(value, "without replacement", random::choice(g, {3}, halves, {.replace = false}));
  CHECK_ERROR(shape, "vector", random::dirichlet(g, {2}, ones({2, 2})));
  CHECK_ERROR(value, "not symmetric", random::multivariate_normal(g, {2}, halves, tril(ones({2, 2}))));
  CHECK_ERROR(value, "not positive semidefinite", random::wishart(g, {2}, 4, 2 - eye(2)));
  CHECK_ERROR(value, "df must be more than 1", random::wishart(g, {2}, 1, eye(2)));
  CHECK_ERROR(value, "at most 21201", random::sobol(1, 21202));
  CHECK_ERROR(value, "skip", random::halton(2, 1, {.skip = (1LL << 32) - 1}));
  CHECK(g.offset() == 0);
}

TEST_CASE("distributions give empty tensors for empty shapes") {
  const Generator g(9, {.engine = Engine::xoshiro256});
  CHECK(random::beta(g, {0}, 1, 1).shape() == Shape{0});
  CHECK(random::multinomial(g, {0}, 3, tensor({0.25, 0.25, 0.5})).shape() == Shape{0, 3});
  CHECK(random::wishart(g, {0}, 3, eye(2)).shape() == Shape{0, 2, 2});
  CHECK(random::multivariate_normal(g, {}, zeros({2}), eye(2)).shape() == Shape{2});
  CHECK(random::choice(g, {0}, tensor({1.0}), {.replace = false}).shape() == Shape{0});
  CHECK(random::latin_hypercube(g, 0, 2).shape() == Shape{0, 2});
}

}  // namespace
}  // namespace numcore::test
