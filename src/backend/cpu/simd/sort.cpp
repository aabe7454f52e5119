// The two steps of a vectorised quicksort (Bramas, 2017): splitting keys around a pivot, and a bitonic network
// (Batcher, 1968) for as many as fit in the registers.

#include <cstring>

#include "backend/cpu/indexing_loops.hpp"
#include "backend/cpu/simd/target.hpp"

#ifdef __AVX2__
#include <immintrin.h>
#endif

namespace numcore::cpu::NUMCORE_ISA {
namespace {

template <class Key>
using Vector [[gnu::vector_size(vector_bytes)]] = Key;

template <class Key>
constexpr int lanes = vector_bytes / sizeof(Key);

constexpr int most_vectors = 16;

template <class Key>
Vector<Key> load(const Key* keys) {
  Vector<Key> vector;
  std::memcpy(&vector, keys, sizeof(vector));
  return vector;
}

// `split_vector` stores the keys that are below the pivot from `low` on, and the others before `high`. It may write
// anything between them, where there is room for a whole number of vectors. It returns how many were below.

#if defined(__AVX512F__)

int split_vector(const std::uint32_t* keys, std::uint32_t pivot, std::uint32_t* low, std::uint32_t* high) {
  const __m512i vector = _mm512_loadu_si512(keys);
  const __mmask16 below = _mm512_cmplt_epu32_mask(vector, _mm512_set1_epi32(static_cast<int>(pivot)));
  // Compressing straight to memory, and storing under a mask, are slow on some processors.
  const __m512i others = _mm512_maskz_compress_epi32(_knot_mask16(below), vector);
  const __m512i backward = _mm512_set_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  const __m512i ordered =
      _mm512_mask_compress_epi32(_mm512_maskz_permutexvar_epi32(0xFFFF, backward, others), below, vector);
  _mm512_storeu_si512(low, ordered);
  _mm512_storeu_si512(high - 16, ordered);
  return __builtin_popcount(below);
}

#endif

#ifdef __AVX2__

/// For each set of eight lanes, a byte a lane: those in the set, and then the others.
struct Orders {
  std::uint64_t of[256];  // NOLINT(*-avoid-c-arrays): std::array's members would be shared between instruction sets.
};

constexpr Orders orders = [] {
  Orders table{};
  for (unsigned set = 0; set < 256; ++set) {
    int place = 0;
    for (const unsigned wanted : {1U, 0U}) {
      for (std::uint64_t lane = 0; lane < 8; ++lane) {
        if ((set >> lane & 1) == wanted) table.of[set] |= lane << (8 * place++);
      }
    }
  }
  return table;
}();

template <class Key>
int split_vector(const Key* keys, Key pivot, Key* low, Key* high) {
  const auto order_for = [](int set) { return _mm_loadl_epi64(reinterpret_cast<const __m128i*>(&orders.of[set])); };
#ifdef __AVX512F__
  const __m512i vector = _mm512_loadu_si512(keys);
  const __mmask8 below = _mm512_cmplt_epu64_mask(vector, _mm512_set1_epi64(static_cast<long long>(pivot)));
  const __m512i ordered =
      _mm512_maskz_permutexvar_epi64(0xFF, _mm512_maskz_cvtepu8_epi64(0xFF, order_for(below)), vector);
#else
  const Vector<Key> vector = load(keys);
  const int below = _mm256_movemask_ps(reinterpret_cast<__m256>(vector < pivot));
  const __m256i ordered =
      _mm256_permutevar8x32_epi32(reinterpret_cast<__m256i>(vector), _mm256_cvtepu8_epi32(order_for(below)));
#endif
  std::memcpy(low, &ordered, sizeof(ordered));
  std::memcpy(high - lanes<Key>, &ordered, sizeof(ordered));
  return __builtin_popcount(below) / (8 / lanes<Key>);
}

#endif

template <class Key>
Index split(const Key* keys, Index count, Key pivot, Key* out) {
  Key* low = out;
  Key* high = out + count;
  const auto split_singly = [&](const Key* end) {
    for (; keys != end; ++keys) {
      const Key key = *keys;
      const Index below = key < pivot ? 1 : 0;
      *low = high[-1] = key;
      low += below;
      high += below - 1;
    }
  };
#ifdef __AVX2__
  split_singly(keys + count % lanes<Key>);
  for (Index left = count / lanes<Key>; left > 0; --left, keys += lanes<Key>) {
    const int below = split_vector(keys, pivot, low, high);
    low += below;
    high += below - lanes<Key>;
  }
#else
  split_singly(keys + count);
#endif
  return low - out;
}

/// Key number `i` is lane `i / Rows` of vector `i % Rows`. So the network's most frequent steps, those between near
/// neighbours, compare whole vectors and need no shuffle.
template <class Key, int Rows, class = std::make_integer_sequence<int, lanes<Key>>>
class Network;

template <class Key, int Rows, int... Lane>
class Network<Key, Rows, std::integer_sequence<int, Lane...>> {
 public:
  /// For at least one whole vector of keys.
  static void sort(const Key* keys, Index count, Key* out) {
    Network network;
    const Vector<Key> numbers{Lane...};
#pragma GCC unroll 16
    for (int row = 0; row < Rows; ++row) {
      // Past the end, a vector overlaps those before it, and the keys that they have become the greatest.
      const Index start = least<Index>(row * width, count - width);
      network.rows_[row] = load(keys + start);
      if (2 * row >= Rows) {
        network.rows_[row] |= reinterpret_cast<Vector<Key>>(numbers < static_cast<Key>(row * width - start));
      }
    }
    network.template merge_from<2>();
    for (int round = 1; round < Rows; round *= 2) network.interleave();
    const Network sorted = network;
    std::memcpy(out, sorted.rows_, static_cast<std::size_t>(count) * sizeof(Key));
  }

 private:
  static constexpr int width = lanes<Key>;

  /// Orders each key `i` against `i ^ Partner`, with the greater going where the bit `Top` is set.
  template <int Partner, int Top>
  [[gnu::always_inline]] void exchange() {
    const Network old = *this;
#pragma GCC unroll 16
    for (int row = 0; row < Rows; ++row) {
      const Vector<Key> own = old.rows_[row];
      const Vector<Key> across = old.rows_[row ^ (Partner % Rows)];
      const Vector<Key> other = __builtin_shufflevector(across, across, (Lane ^ (Partner / Rows))...);
      const Vector<Key> lesser = own < other ? own : other;
      const Vector<Key> greater = own < other ? other : own;
      rows_[row] = (row & Top) != 0 ? greater
                                    : __builtin_shufflevector(lesser, greater,
                                                              ((Lane & (Top / Rows)) != 0 ? Lane + width : Lane)...);
    }
  }

  template <int Distance>
  [[gnu::always_inline]] void settle() {
    if constexpr (Distance > 0) {
      exchange<Distance, Distance>();
      settle<Distance / 2>();
    }
  }

  /// Merges sorted halves into blocks of `Size`, and so on up.
  template <int Size>
  [[gnu::always_inline]] void merge_from() {
    exchange<Size - 1, Size / 2>();
    settle<Size / 4>();
    if constexpr (Size < Rows * width) merge_from<2 * Size>();
  }

  /// A perfect shuffle. One for each doubling of the rows brings the keys into the order of memory.
  [[gnu::always_inline]] void interleave() {
    const Network old = *this;
#pragma GCC unroll 16
    for (int row = 0; row < Rows / 2; ++row) {
      const Vector<Key> a = old.rows_[row];
      const Vector<Key> b = old.rows_[row + Rows / 2];
      rows_[2 * row] = __builtin_shufflevector(a, b, (Lane / 2 + Lane % 2 * width)...);
      rows_[2 * row + 1] = __builtin_shufflevector(a, b, (Lane / 2 + Lane % 2 * width + width / 2)...);
    }
  }

  Vector<Key> rows_[Rows];  // NOLINT(*-avoid-c-arrays): a template argument would lose the vector's attribute.
};

template <class Key, int Rows = 1>
void sort_few(const Key* keys, Index count, Key* out) {
  if (Rows == 1 && count < lanes<Key>) {
    Vector<Key> padded = ~Vector<Key>{};
    std::memcpy(&padded, keys, static_cast<std::size_t>(count) * sizeof(Key));
    auto* const all = reinterpret_cast<Key*>(&padded);
    Network<Key, 1>::sort(all, lanes<Key>, all);
    std::memcpy(out, all, static_cast<std::size_t>(count) * sizeof(Key));
  } else if (count <= Rows * lanes<Key>) {
    Network<Key, Rows>::sort(keys, count, out);
  } else if constexpr (Rows < most_vectors) {
    sort_few<Key, 2 * Rows>(keys, count, out);
  }
}

}  // namespace

extern const SortLoops<std::uint32_t> narrow_sort_loops;
extern const SortLoops<std::uint64_t> wide_sort_loops;
constinit const SortLoops<std::uint32_t> narrow_sort_loops{split, sort_few, Index{most_vectors} * lanes<std::uint32_t>};
constinit const SortLoops<std::uint64_t> wide_sort_loops{split, sort_few, Index{most_vectors} * lanes<std::uint64_t>};

}  // namespace numcore::cpu::NUMCORE_ISA
