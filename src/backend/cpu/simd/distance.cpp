// Distances and the products of semirings in register tiles, as for a matrix product: a few points against two vectors
// of others.

#include <cstring>
#include <limits>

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
    if constexpr (Kind < Term::min_plus) {
      if (!block.square_root) return;
      NUMCORE_INDEPENDENT
      for (Index i = 0; i < block.count * width; ++i) out[i] = math::nc_sqrt(out[i]);
    }
  }

 private:
  using Vector [[gnu::vector_size(vector_bytes)]] = T;
  using Bits [[gnu::vector_size(vector_bytes)]] = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;

  static constexpr Index lanes = vector_bytes / sizeof(T);
  static constexpr Index width = panel_vectors * lanes;
  static constexpr Index rows = DistanceBlock::tile_rows;

  static constexpr bool takes_least = Kind == Term::min_plus || Kind == Term::min_max;
  static constexpr bool takes_greatest = Kind == Term::max_plus || Kind == Term::max_min;
  using Limits = std::numeric_limits<T>;
  static constexpr T highest = Limits::has_infinity ? Limits::infinity() : Limits::max();
  static constexpr T neutral = takes_least ? highest : takes_greatest ? -highest - 1 : 0;

  static auto is_nan(Vector a) { return a != a; }  // NOLINT(misc-redundant-expression)
  static Vector lesser(Vector a, Vector b) { return ((a < b) | is_nan(a)) ? a : b; }
  static Vector greater(Vector a, Vector b) { return ((a > b) | is_nan(a)) ? a : b; }

  static Vector sum_of(Vector a, Vector b) {
    if constexpr (std::is_floating_point_v<T>) return a + b;
    using Wrapping [[gnu::vector_size(vector_bytes)]] =
        std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    return reinterpret_cast<Vector>(reinterpret_cast<Wrapping>(a) + reinterpret_cast<Wrapping>(b));
  }

  static Vector term(T x, Vector y, T /*exponent*/) requires(Kind >= Term::min_plus) {
    const Vector all = x - Vector{};
    if constexpr (Kind == Term::min_plus || Kind == Term::max_plus) return sum_of(all, y);
    return Kind == Term::max_min ? lesser(all, y) : greater(all, y);
  }

  static Vector term(T x, Vector y, T exponent) requires(Kind < Term::min_plus) {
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
    return takes_least ? lesser(a, b) : takes_greatest ? greater(a, b) : sum_of(a, b);
  }

  static void totals(const DistanceBlock& block, Index first, T* out) {
    const T* points[rows];
    for (Index i = 0; i < rows; ++i) {
      points[i] = static_cast<const T*>(block.points) + least(first + i, block.count - 1) * block.depth;
    }
    const auto exponent = static_cast<T>(block.exponent);
    Vector total[rows * panel_vectors];
    for (Vector& sum : total) sum = Vector{} + neutral;
    for (Index start = 0; start < block.depth; start += run) {
      Vector part[rows * panel_vectors];
      for (Vector& sum : part) sum = Vector{} + neutral;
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
  if constexpr (is_one_of<Type, f32, f64> || (Kind >= Term::min_plus && is_one_of<Type, i32, i64>))
    return Tile<Stored<Type>, Kind>::fill;
  return nullptr;
});

}  // namespace

constinit const DistanceLoops distance_loops{
    {loops_of<Term::square>, loops_of<Term::absolute>, loops_of<Term::greatest>, loops_of<Term::power>,
     loops_of<Term::unequal>, loops_of<Term::min_plus>, loops_of<Term::max_plus>, loops_of<Term::max_min>,
     loops_of<Term::min_max>, loops_of<Term::plus_max>},
    Index{vector_bytes} * panel_vectors};

}  // namespace numcore::cpu::NUMCORE_ISA
