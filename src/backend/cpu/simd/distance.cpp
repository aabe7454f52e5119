// Distances in register tiles, as for a matrix product: a few points against two vectors of others.

#include <cstring>

#include "backend/cpu/distance_loops.hpp"
#include "backend/cpu/simd/target.hpp"

namespace numcore::cpu::NUMCORE_ISA {
namespace {

constexpr Index panel_vectors = 2;
/// Terms are added in runs of this many, which keeps a long sum accurate.
constexpr Index run = 128;

template <class T, Term Kind>
class Tile {
 public:
  static void fill(const DistanceBlock& block) {
    auto* const out = static_cast<T*>(block.out);
    for (Index row = 0; row < block.count; row += rows) totals(block, row, out + row * width);
    if (!block.square_root) return;
    NUMCORE_INDEPENDENT
    for (Index i = 0; i < block.count * width; ++i) out[i] = math::nc_sqrt(out[i]);
  }

 private:
  using Vector [[gnu::vector_size(vector_bytes)]] = T;
  using Bits [[gnu::vector_size(vector_bytes)]] = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;

  static constexpr Index lanes = vector_bytes / sizeof(T);
  static constexpr Index width = panel_vectors * lanes;
  static constexpr Index rows = DistanceBlock::tile_rows;

  static Vector term(T x, Vector y, T exponent) {
    if constexpr (Kind == Term::unequal) return x != y ? Vector{} + 1 : Vector{};
    const Vector difference = x - y;
    if constexpr (Kind == Term::square) return difference * difference;
    auto size = reinterpret_cast<Vector>(reinterpret_cast<Bits>(difference) & ~reinterpret_cast<Bits>(-Vector{}));
    if constexpr (Kind == Term::power) raise(size, exponent);
    return size;
  }

  [[gnu::noinline]] static void raise(Vector& bases, T exponent) {
    NUMCORE_INDEPENDENT
    for (Index i = 0; i < lanes; ++i) reinterpret_cast<T*>(&bases)[i] = math::nc_pow(bases[i], exponent);
  }

  static Vector combine(Vector a, Vector b) {
    // With no sign, floats are in the order of their bits, and NaN is above all.
    if constexpr (Kind == Term::greatest) return reinterpret_cast<Bits>(a) > reinterpret_cast<Bits>(b) ? a : b;
    return a + b;
  }

  static void totals(const DistanceBlock& block, Index first, T* out) {
    const T* points[rows];
    for (Index i = 0; i < rows; ++i) {
      points[i] = static_cast<const T*>(block.points) + least(first + i, block.count - 1) * block.depth;
    }
    const auto exponent = static_cast<T>(block.exponent);
    Vector total[rows * panel_vectors] = {};
    for (Index start = 0; start < block.depth; start += run) {
      Vector part[rows * panel_vectors] = {};
      for (Index k = start; k < least(start + run, block.depth); ++k) {
        for (Index j = 0; j < panel_vectors; ++j) {
          Vector others;
          std::memcpy(&others, static_cast<const T*>(block.panel) + k * width + j * lanes, sizeof others);
          for (Index i = 0; i < rows; ++i) {
            Vector& sum = part[i * panel_vectors + j];
            sum = combine(sum, term(points[i][k], others, exponent));
          }
        }
      }
      for (Index i = 0; i < rows * panel_vectors; ++i) total[i] = combine(total[i], part[i]);
    }
    std::memcpy(out, total, sizeof total);
  }
};

template <Term Kind>
constexpr auto loops_of = for_each_dtype<DistanceLoop>([]<DType Type>() -> DistanceLoop {
  if constexpr (is_one_of<Type, f32, f64>) return Tile<Stored<Type>, Kind>::fill;
  return nullptr;
});

}  // namespace

constinit const DistanceLoops distance_loops{{loops_of<Term::square>, loops_of<Term::absolute>,
                                              loops_of<Term::greatest>, loops_of<Term::power>, loops_of<Term::unequal>},
                                             Index{vector_bytes} * panel_vectors};

}  // namespace numcore::cpu::NUMCORE_ISA
