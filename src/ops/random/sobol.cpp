#include "ops/random/sobol.hpp"

#include <array>
#include <bit>

// scripts/pack_sobol.py writes this file, and describes it. The assembler finds it on the include path.
asm(".pushsection .rodata\n.hidden numcore_sobol_table\nnumcore_sobol_table:\n"
    ".incbin \"ops/random/sobol.bin\"\n.popsection");
extern "C" [[gnu::visibility("hidden")]] const unsigned char numcore_sobol_table[];

namespace numcore::random {
namespace {

class TableReader {
 public:
  std::uint32_t take(std::size_t bits) {
    for (; held_bits_ < bits; held_bits_ += 8) held_ |= std::uint32_t{*next_++} << held_bits_;
    const std::uint32_t value = held_ & ((1U << bits) - 1);
    held_ >>= bits;
    held_bits_ -= bits;
    return value;
  }

 private:
  const unsigned char* next_ = numcore_sobol_table;
  std::uint32_t held_ = 0;
  std::size_t held_bits_ = 0;
};

using Directions = std::array<std::uint32_t, 32>;

/// The first few are in the table, and the others follow from them by the dimension's primitive polynomial.
Directions next_dimension(TableReader& table, std::size_t bits) {
  constexpr std::size_t polynomial_bits = 19;
  const std::uint32_t polynomial = table.take(polynomial_bits);
  const auto degree = static_cast<std::size_t>(std::bit_width(polynomial >> 1));
  Directions directions{};
  for (std::size_t k = 0; k < degree; ++k) directions[k] = (2 * table.take(k) + 1) << (31 - k);
  for (std::size_t k = degree; k < bits; ++k) {
    directions[k] = degree == 0 ? 1U << (31 - k) : directions[k - degree] >> degree;
    for (std::size_t back = 1; back <= degree; ++back)
      directions[k] ^= (polynomial >> (degree - back) & 1) * directions[k - back];
  }
  return directions;
}

}  // namespace

std::vector<std::uint32_t> sobol_directions(std::size_t dimensions, std::size_t bits) {
  std::vector<std::uint32_t> rows(bits * dimensions);
  TableReader table;
  for (std::size_t dimension = 0; dimension < dimensions; ++dimension) {
    const Directions directions = next_dimension(table, bits);
    for (std::size_t k = 0; k < bits; ++k) rows[k * dimensions + dimension] = directions[k];
  }
  return rows;
}

}  // namespace numcore::random
