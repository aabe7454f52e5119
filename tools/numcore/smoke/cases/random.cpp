// Random draws, each recomputed from its engine's stream.

#include <algorithm>
#include <bit>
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
Block philox(Unsigned counter, std::uint64_t key = seed) {
  const auto low = [](auto bits) { return static_cast<std::uint32_t>(bits); };
  Block x{low(counter), low(counter >> 32), low(counter >> 64), low(counter >> 96)};
  for (std::uint32_t round = 0; round < 10; ++round) {
    const std::uint64_t first = std::uint64_t{0xD2511F53} * x[0];
    const std::uint64_t second = std::uint64_t{0xCD9E8D57} * x[2];
    x = {low(second >> 32) ^ x[1] ^ (low(key) + round * 0x9E3779B9), low(second),
         low(first >> 32) ^ x[3] ^ (low(key >> 32) + round * 0xBB67AE85), low(first)};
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

Real positive_unit(const Block& block, std::int64_t slot, DType dtype) {
  return dtype == f64 ? unit(block, slot, f64) + 0x1p-53L : (static_cast<float>(block[slot] >> 1) + 0.5F) * 0x1p-31L;
}

Case laplace_case(Draw draw, DType dtype) {
  const auto sampler = [=](const Block& block, std::int64_t slot) {
    const bool is_below = block[dtype == f64 ? 2 * slot : slot] % 2 == 1;
    return 1 + (is_below ? 2 : -2) * std::log(positive_unit(block, slot, dtype));
  };
  return random_case("laplace", text(", 1, 2, '", dtype, "'"), draw, dtype, floats_per_block(dtype), sampler, 1, 4);
}

Case exponential_case(Draw draw, DType dtype) {
  const auto sampler = [=](const Block& block, std::int64_t slot) {
    return -3 * std::log(positive_unit(block, slot, dtype));
  };
  return random_case("exponential", text(", 3, '", dtype, "'"), draw, dtype, floats_per_block(dtype), sampler, 0, 4);
}

Case bernoulli_case(Draw draw) {
  return random_case("bernoulli", ", 0.375", draw, bool_, 2,
                     [](const Block& block, std::int64_t slot) { return unit(block, slot, f64) < 0.375L ? 1 : 0; });
}

/// Attempts after the first are keyed by its block.
Block retry(const Block& origin, std::uint64_t attempt) {
  return attempt == 0 ? origin
                      : philox(Unsigned{joined(origin[2], origin[3])} << 64 | attempt, joined(origin[0], origin[1]));
}

/// Marsaglia and Tsang's method.
Case gamma_case(Draw draw, DType dtype) {
  const auto sampler = [=](const Block& origin, std::int64_t slot) {
    const Real d = 2.5L - 1 / 3.0L;
    for (std::uint64_t attempt = 0;; ++attempt) {
      const Block block = retry(origin, attempt);
      const Real z = standard_normal(block, slot, dtype);
      const Real u = dtype == f64 ? positive_unit(retry(block, 100), slot, f64) : positive_unit(block, 2 + slot, f32);
      const Real v = std::pow(1 + z / std::sqrt(9 * d), 3);
      if (v > 0 && std::log(u) < z * z / 2 + d * (1 - v + std::log(v))) return d * v;
    }
  };
  return random_case("gamma", text(", 2.5, dtype='", dtype, "'"), draw, dtype, 2, sampler, 1, 12);
}

/// A count with a small mean is the quantile of its block's first fraction.
Case count_case(std::string_view name, const std::string& parameters, Draw draw, Real (*chance_of)(Real)) {
  return random_case(name, parameters, draw, i64, 1, [=](const Block& block, std::int64_t) {
    Real k = 0;
    Real below = chance_of(k);
    while (below <= unit(block, 0, f64)) below += chance_of(++k);
    return k;
  });
}

/// The 64-bit outputs of an engine, one after the other.
using Outputs = std::function<std::uint64_t()>;

/// From the state that NumPy gives `PCG64(0)`.
Outputs pcg64() {
  const auto wide = [](std::uint64_t high, std::uint64_t low) { return Unsigned{high} << 64 | low; };
  return [=, state = wide(0x1AA1B5345996452D, 0x09585EB7A69561E3)]() mutable {
    state = state * wide(0x2360ED051FC65DA4, 0x4385DF649FCCF645) + wide(0x418DDADB3AF71A82, 0x588133BC447873A9);
    return std::rotr(static_cast<std::uint64_t>(state >> 64 ^ state), static_cast<int>(state >> 122));
  };
}

Outputs xoshiro256() {
  Dice split_mix(0);
  return [s = std::array{split_mix.bits(), split_mix.bits(), split_mix.bits(), split_mix.bits()}]() mutable {
    const std::uint64_t result = std::rotl(s[1] * 5, 7) * 9;
    s = {s[0] ^ s[1] ^ s[3], s[0] ^ s[1] ^ s[2], s[0] ^ s[2] ^ s[1] << 17, std::rotl(s[1] ^ s[3], 45)};
    return result;
  };
}

Outputs threefry() {
  return [output = std::uint32_t{0}]() mutable {
    constexpr std::array rotations{10, 26, 11, 21, 13, 27, 23, 5, 6, 20, 17, 11, 25, 10, 18, 20};
    constexpr std::array<std::uint32_t, 5> keys{0, 0, 0, 0, 0x1BD11BDA};
    Block x{output / 2, 0, 0, 0};
    for (std::uint32_t round = 1; round <= 20; ++round) {
      const std::size_t turn = (round - 1) % 8 * 2;
      x = {x[0] + x[1], std::rotl(x[3], rotations[turn + 1]) ^ (x[2] + x[3]), x[2] + x[3],
           std::rotl(x[1], rotations[turn]) ^ (x[0] + x[1])};
      for (std::uint32_t i = 0; i < 4 && round % 4 == 0; ++i)
        x[i] += keys[(round / 4 + i) % 5] + (i == 3 ? round / 4 : 0);
    }
    return output++ % 2 == 0 ? joined(x[0], x[1]) : joined(x[2], x[3]);
  };
}

/// The reference steps through the stream, where the backends jump.
Case engine_case(std::string_view engine, const Outputs& start, Draw draw) {
  return {
      .expression = text("random.bits(random.generator(0, '", engine, "', ", draw.offset, "), [", draw.length, "])"),
      .inputs = {},
      .result = u32,
      .reference = [=](Arrays) {
        const Outputs next = start;
        for (std::uint64_t i = 0; i < 2 * draw.offset; ++i) next();
        std::uint64_t output = 0;
        return Expected{tabulate({draw.length}, [&](std::int64_t i) {
          output = i % 2 == 0 ? next() : output >> 32;
          return static_cast<Real>(output & 0xFFFFFFFF);
        })};
      }};
}

Real halton(std::int64_t index, std::int64_t dimension) {
  const std::int64_t base = std::array{2, 3}[dimension];
  return index == 0 ? 0 : (index % base + halton(index / base, dimension)) / base;
}

/// The direction numbers of the first two dimensions are the powers of 2, and Pascal's triangle modulo 2.
Real sobol(std::int64_t index, std::int64_t dimension) {
  std::uint32_t digits = 0;
  std::uint32_t direction = 1U << 31;
  for (std::int64_t gray = index ^ index >> 1; gray != 0; gray >>= 1) {
    digits ^= gray % 2 == 1 ? direction : 0;
    direction = direction >> 1 ^ (dimension == 1 ? direction : 0);
  }
  return digits * 0x1p-32L;
}

Case sequence_case(std::string_view name, Real (*point)(std::int64_t, std::int64_t), std::int64_t skip, DType dtype) {
  const Real highest = 1 - format_of(dtype).epsilon() / 2;
  return {.expression = text("random.", name, "(4099, 2, ", skip, ", '", dtype, "')"),
          .inputs = {},
          .result = dtype,
          .reference =
              [=](Arrays) {
                return Expected{
                    tabulate({4099, 2}, [&](std::int64_t i) { return std::min(point(skip + i / 2, i % 2), highest); })};
              },
          .epsilons = 4};
}

void add_further_draws(Cases& cases) {
  for (const std::int64_t length : {1, 255, 2049, 4099}) {
    const Draw draw{length, 11};
    const bool representative = length == 4099;
    for (const DType dtype : {f16, f32, f64}) {
      cases.add(exponential_case(draw, dtype));
      cases.add(laplace_case(draw, dtype), representative && dtype == f32);
      cases.add(gamma_case(draw, dtype), representative && dtype == f32);
    }
    cases.add(bernoulli_case(draw), representative);
    cases.add(count_case("poisson", ", 3", draw,
                         [](Real k) { return std::pow(3, k) / std::exp(3.0L) / std::tgamma(k + 1); }));
    cases.add(count_case("binomial", ", 5, 0.5", draw,
                         [](Real k) { return 3.75L / std::tgamma(k + 1) / std::tgamma(6 - k); }));
  }
  for (const Draw draw : {Draw{3}, Draw{1027, 5}, Draw{65537, 100003}}) {
    cases.add(engine_case("threefry", threefry(), draw));
    cases.add(engine_case("pcg64", pcg64(), draw), draw.offset == 5);
    cases.add(engine_case("xoshiro256", xoshiro256(), draw));
  }
  for (const DType dtype : {bf16, f32, f64}) {
    for (const std::int64_t skip : {0L, 0xFFFFEFFDL}) {
      cases.add(sequence_case("sobol", sobol, skip, dtype));
      cases.add(sequence_case("halton", halton, skip, dtype));
    }
  }
}

}  // namespace

void add_random_cases(Cases& cases) {
  add_further_draws(cases);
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
