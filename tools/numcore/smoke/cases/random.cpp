// Random draws, each recomputed from the Philox stream.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "smoke/catalogue.hpp"
#include "text.hpp"

namespace numcore::tool::smoke {
namespace {

__extension__ using Unsigned = unsigned __int128;
using Block = std::array<std::uint32_t, 4>;

constexpr std::uint64_t seed = 0x9E3779B97F4A7C15;

/// Philox4x32-10, from Salmon, Moraes, Dror and Shaw (2011).
Block philox(Unsigned counter) {
  const auto low = [](auto bits) { return static_cast<std::uint32_t>(bits); };
  Block x{low(counter), low(counter >> 32), low(counter >> 64), low(counter >> 96)};
  for (std::uint32_t round = 0; round < 10; ++round) {
    const std::uint64_t first = std::uint64_t{0xD2511F53} * x[0];
    const std::uint64_t second = std::uint64_t{0xCD9E8D57} * x[2];
    x = {low(second >> 32) ^ x[1] ^ (low(seed) + round * 0x9E3779B9), low(second),
         low(first >> 32) ^ x[3] ^ (low(seed >> 32) + round * 0xBB67AE85), low(first)};
  }
  return x;
}

std::uint64_t joined(std::uint32_t low, std::uint32_t high) { return std::uint64_t{high} << 32 | low; }

struct Draw {
  std::int64_t length;
  std::uint64_t offset = 0;
};

/// The value at `slot` of those that a block gives.
using Sampler = std::function<Real(const Block&, std::int64_t slot)>;

Case random_case(std::string_view name, const std::string& parameters, Draw draw, DType dtype, std::int64_t per_block,
                 const Sampler& sampler, Real scale = 0, double epsilons = 0) {
  return {.expression = text("random.", name, "(random.generator(", seed, ", offset=", draw.offset, "), [", draw.length,
                             "]", parameters, ")"),
          .inputs = {},
          .result = dtype,
          .reference =
              [=](Arrays) {
                const auto element = [&](std::int64_t i) {
                  return sampler(philox(Unsigned{draw.offset} + i / per_block), i % per_block);
                };
                return Expected{tabulate({draw.length}, element), std::vector(draw.length, scale)};
              },
          .epsilons = epsilons};
}

Case bits_case(Draw draw) {
  return random_case("bits", "", draw, u32, 4, [](const Block& block, std::int64_t slot) { return block[slot]; });
}

std::int64_t floats_per_block(DType dtype) { return dtype == f64 ? 2 : 4; }

Real unit(const Block& block, std::int64_t slot, DType dtype) {
  return dtype == f64 ? (joined(block[2 * slot], block[2 * slot + 1]) >> 11) * 0x1p-53L : (block[slot] >> 8) * 0x1p-24L;
}

/// `high` is a power of two, so the value below it is half an epsilon away. The unit interval must match bit for bit.
Case uniform_case(Draw draw, DType dtype, Real low, Real high) {
  const Real highest = high * (1 - format_of(dtype).epsilon() / 2);
  const auto sampler = [=](const Block& block, std::int64_t slot) {
    return std::min(low + (high - low) * unit(block, slot, dtype), highest);
  };
  return random_case("uniform", text(", ", low, ", ", high, ", '", dtype, "'"), draw, dtype, floats_per_block(dtype),
                     sampler, high - low, low == 0 ? 0 : 1);
}

/// Box and Muller's pairs: the radius from a number in (0, 1], which the dtype rounds, and the angle from a fraction.
Real standard_normal(const Block& block, std::int64_t slot, DType dtype) {
  const std::int64_t pair = slot / 2 * 2;
  const Real size =
      dtype == f64 ? unit(block, 0, f64) + 0x1p-53L : (static_cast<float>(block[pair] >> 1) + 0.5F) * 0x1p-31L;
  const Real turns = dtype == f64 ? joined(block[2], block[3]) * 0x1p-64L : (block[pair + 1] + 0.5L) * 0x1p-32L;
  const Real angle = 2 * std::numbers::pi_v<Real> * turns;
  return std::sqrt(-2 * std::log(size)) * (slot % 2 == 0 ? std::cos(angle) : std::sin(angle));
}

Case normal_case(Draw draw, DType dtype, Real mean, Real stddev) {
  const auto sampler = [=](const Block& block, std::int64_t slot) {
    return mean + stddev * standard_normal(block, slot, dtype);
  };
  return random_case("normal", text(", ", mean, ", ", stddev, ", '", dtype, "'"), draw, dtype, floats_per_block(dtype),
                     sampler, std::abs(mean) + stddev, 8);
}

/// A block is a 128-bit fraction of the range.
Case integers_case(Draw draw, DType dtype, std::int64_t low, std::uint64_t high) {
  const auto count = static_cast<Unsigned>(Wide{high} - low);
  const auto sampler = [=](const Block& block, std::int64_t) {
    const Unsigned scaled = count * joined(block[2], block[3]) + (count * joined(block[0], block[1]) >> 64);
    return static_cast<Real>(low + static_cast<Wide>(scaled >> 64));
  };
  return random_case("integers", text(", ", low, ", ", high, ", '", dtype, "'"), draw, dtype, 1, sampler);
}

}  // namespace

void add_random_cases(Cases& cases) {
  for (const std::int64_t length : threshold_lengths) {
    const bool representative = length == 4097;
    cases.add(bits_case({length}), representative);
    cases.add(uniform_case({length}, f32, 0, 1), representative);
    cases.add(normal_case({length}, f32, 0, 1), representative);
    if (length > 5000) continue;
    cases.add(uniform_case({length}, f64, 0, 1));
    cases.add(normal_case({length}, bf16, 0, 1));
    cases.add(integers_case({length}, i32, -3, 1000), representative);
  }
  // The counter carries into its second word, and then into its third.
  for (const std::uint64_t offset : {0xFFFFFFF0UL, 0xFFFFFFFFFFFFFFF0UL}) cases.add(bits_case({1027, offset}));
  cases.add(bits_case({(1 << 20) + 3}));

  const Draw draw{4099, 7};
  for (const DType dtype : all_dtypes) {
    if (is_float(dtype)) {
      cases.add(uniform_case(draw, dtype, 0, 1));
      cases.add(uniform_case(draw, dtype, -3, 4));
      cases.add(normal_case(draw, dtype, -2, 3), dtype == f64);
    } else if (is_integer(dtype)) {
      const auto lowest = static_cast<std::int64_t>(lowest_of(dtype));
      const auto highest = static_cast<std::uint64_t>(highest_of(dtype));
      cases.add(integers_case(draw, dtype, 2, 9));
      cases.add(integers_case(draw, dtype, lowest, dtype == u64 ? highest : highest + 1));
    }
  }
}

}  // namespace numcore::tool::smoke
