#include "backend/fourier_primitives.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace numcore {
namespace {

/// Appends `count` factors of `n`, if there are such, each the least that leaves the rest no larger than itself.
bool append_factors(std::int64_t n, int count, std::int64_t limit, Dims& factors) {
  if (count == 0) return n == 1;
  const auto least = static_cast<std::int64_t>(std::pow(static_cast<double>(n), 1.0 / count));
  for (std::int64_t factor = least; factor <= std::min(n, limit); ++factor) {
    if (n % factor != 0) continue;
    factors.push_back(factor);
    if (append_factors(n / factor, count - 1, factor, factors)) return true;
    factors.erase(-1);
  }
  return false;
}

}  // namespace

int Fourier::fine_bits(std::int64_t length) noexcept {
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(length))) / 2;
}

Dims even_factors(std::int64_t n, std::int64_t limit) {
  Dims factors;
  for (int count = 1; count <= max_rank; ++count) {
    if (append_factors(n, count, limit, factors)) return factors;
  }
  fail(ErrorKind::unsupported, "{} is not a product of a few numbers up to {}", n, limit);
}

}  // namespace numcore
