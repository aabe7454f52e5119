// An interpreter whose running value is eight vectors, which is enough work to hide the cost of choosing each action.
// A loop for each step would store every intermediate result, and would leave memory idle while it read only those.

#include <cstring>

#include "backend/cpu/chain_loops.hpp"
#include "backend/cpu/simd/target.hpp"

namespace numcore::cpu::NUMCORE_ISA {
namespace {

/// Runs the chain on strips of `Count` vectors of `Bytes`, from byte `at` on, and returns where the last whole one
/// ends.
template <class T, int Bytes, int Count>
Index run_strips(const Link* links, std::size_t length, std::byte* const* operands, Index at, Index end) {
  using Vector [[gnu::vector_size(Bytes)]] = T;
  using Word = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  using Bits [[gnu::vector_size(Bytes)]] = Word;
  constexpr Word sign = Word{1} << (8 * sizeof(T) - 1);

  for (; at + Count * Bytes <= end; at += Count * Bytes) {
    Vector values[Count] = {};
    for (const Link* link = links; link != links + length; ++link) {
      std::byte* const row = operands[link->operand] + at;
      const auto each = [&]<int... I>(std::integer_sequence<int, I...>, auto update) {
        (update(values[I], row + I * Bytes), ...);
      };
      constexpr std::make_integer_sequence<int, Count> all;
      const auto read = [](const std::byte* from) {
        Vector loaded;
        std::memcpy(&loaded, from, Bytes);
        return loaded;
      };
      switch (link->action) {
        using enum Link::Action;
        case load: each(all, [&](Vector& x, std::byte* y) { x = read(y); }); break;
        case store:
          each(all, [](Vector& x, std::byte* y) {
            const Vector stored = x;
            std::memcpy(y, &stored, Bytes);
          });
          break;
        case add: each(all, [&](Vector& x, std::byte* y) { x = x + read(y); }); break;
        case subtract: each(all, [&](Vector& x, std::byte* y) { x = x - read(y); }); break;
        case subtract_from: each(all, [&](Vector& x, std::byte* y) { x = read(y) - x; }); break;
        case multiply: each(all, [&](Vector& x, std::byte* y) { x = x * read(y); }); break;
        case divide: each(all, [&](Vector& x, std::byte* y) { x = x / read(y); }); break;
        case divide_into: each(all, [&](Vector& x, std::byte* y) { x = read(y) / x; }); break;
        case square: each(all, [](Vector& x, std::byte*) { x = x * x; }); break;
        case negative:
          each(all, [](Vector& x, std::byte*) { x = __builtin_bit_cast(Vector, __builtin_bit_cast(Bits, x) ^ sign); });
          break;
        case abs:
          each(all, [](Vector& x, std::byte*) { x = __builtin_bit_cast(Vector, __builtin_bit_cast(Bits, x) & ~sign); });
          break;
      }
    }
  }
  return at;
}

template <class T>
[[gnu::flatten]] void run_chain(const Link* links, std::size_t length, std::byte* const* operands, Index count) {
  const Index end = count * Index{sizeof(T)};
  Index at = run_strips<T, vector_bytes, 8>(links, length, operands, 0, end);
  at = run_strips<T, vector_bytes, 1>(links, length, operands, at, end);
  run_strips<T, sizeof(T), 1>(links, length, operands, at, end);
}

}  // namespace

constinit const ChainLoops chain_loops{for_each_dtype<ChainLoops::Loop>([]<DType Compute>() -> ChainLoops::Loop {
  if constexpr (is_one_of<Compute, f32, f64>) return run_chain<Stored<Compute>>;
  return nullptr;
})};

}  // namespace numcore::cpu::NUMCORE_ISA
