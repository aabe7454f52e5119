// Draws among categories with given chances.

#include <algorithm>
#include <bit>
#include <cmath>

#include "numcore/create.hpp"
#include "numcore/elementwise.hpp"
#include "numcore/shape.hpp"
#include "numcore/sort.hpp"
#include "numcore/subscript.hpp"
#include "ops/random/common.hpp"
#include "ops/random/parameters.hpp"

namespace numcore::random {
namespace {

/// For each level of a binary tree over the categories, from the root down, each left branch's share of its node.
std::vector<std::vector<double>> left_shares(std::vector<double> weights) {
  weights.resize(std::bit_ceil(weights.size()));
  std::vector<std::vector<double>> levels;
  for (std::size_t nodes = weights.size() / 2; nodes > 0; nodes /= 2) {
    std::vector<double> shares(nodes);
    for (std::size_t i = 0; i < nodes; ++i) {
      const double left = weights[2 * i];
      weights[i] = left + weights[2 * i + 1];
      shares[i] = left > 0 ? left / weights[i] : 0;
    }
    levels.insert(levels.begin(), std::move(shares));
  }
  return levels;
}

/// The chances become whole numbers, so that every backend picks alike.
Tensor choose_freely(const Generator& generator, const Shape& shape, const std::vector<double>& chances,
                     Device device) {
  std::vector<std::int64_t> ends;
  ends.reserve(chances.size());
  std::int64_t total = 0;
  for (const double chance : chances) ends.push_back(total += std::llround(std::ldexp(chance, 62)));
  return searchsorted(tensor(ends, {-1}, {.device = device}), integers(generator, shape, 0, total, {.device = device}),
                      {.side = SearchSide::right});
}

/// Each category waits an exponential time at the rate of its chance, and the first to arrive are chosen (Efraimidis
/// and Spirakis, 2006). One with no chance gets infinity or NaN, which both come last.
Tensor choose_distinct(const Generator& generator, std::int64_t count, const Tensor& probs) {
  const DType dtype = supports(probs.device(), f64) ? f64 : f32;
  const Tensor times = exponential(generator, probs.shape(), {.dtype = dtype, .device = probs.device()});
  return topk(subtract(log(times), log(astype(probs, dtype))), count, {.largest = false}).indices;
}

}  // namespace

// The trials are split in two by a binomial draw, and each part again, so the launches grow with the logarithm of the
// number of categories.
Tensor multinomial(const Generator& generator, const Shape& shape, Int n, const Tensor& probs) {
  constexpr std::string_view operation = "random.multinomial";
  const Device device = probs.device();
  require_within(operation, "n", static_cast<double>(std::int64_t{n}), 0, largest_count);
  const std::vector<double> chances = read_chances(operation, probs);
  require_f64(operation, device);
  Tensor out = new_tensor(operation, extended(operation, shape, probs.shape()), i64, device);
  const std::int64_t rows = out.size() / probs.size();

  Tensor counts = new_filled(operation, {rows, 1}, std::int64_t{n}, f64, device);
  for (const std::vector<double>& level : left_shares(chances)) {
    const Tensor shares = tensor(level, {-1}, {.device = device});
    const Tensor left = sample(generator, Sampler::binomial, {.tensor = &counts}, {.tensor = &shares},
                               new_tensor(operation, counts.shape(), f64, device));
    counts = reshape(stack({left, subtract(counts, left)}, {.axis = 2}), {rows, 2 * shares.size()});
  }
  convert_into(operation, reshape(out, {rows, probs.size()}), counts(slice(), slice(0, probs.size())));
  return out;
}

Tensor choice(const Generator& generator, const Shape& shape, const Tensor& probs, const ChoiceOptions& options) {
  constexpr std::string_view operation = "random.choice";
  const std::vector<double> chances = read_chances(operation, probs);
  const std::int64_t count = checked_size(operation, shape);
  if (options.replace) return choose_freely(generator, shape, chances, probs.device());
  const std::int64_t possible = std::ranges::count_if(chances, [](double chance) { return chance > 0; });
  if (count > possible) {
    fail(ErrorKind::value, "{}: cannot draw {} without replacement from the {} that have a chance", operation, count,
         possible);
  }
  return reshape(choose_distinct(generator, count, probs), shape);
}

}  // namespace numcore::random
