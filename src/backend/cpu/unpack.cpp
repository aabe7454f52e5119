// The loops are written for the compiler to vectorise. docs/lowbit.md has the layouts.

#include "backend/cpu/unpack.hpp"

#include <algorithm>
#include <bit>

#include "backend/cpu/matrix.hpp"
#include "backend/cpu/word.hpp"

namespace numcore::cpu {
namespace {

using Code = std::uint8_t;
constexpr Index group = PackedWeights::group;

float fp6_level(std::uint32_t code) {
  // Without its leading one, a subnormal would be twice what its exponent says.
  const auto normal = std::bit_cast<float>(((code & 31) << 21) + (124 << 23));
  const float subnormal = 2 * normal - 0.25F;
  const float size = subnormal < normal ? subnormal : normal;
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(size) | (code & 128) << 24);
}

void unpack_levels(Packing packing, const Code* __restrict codes, Index count, float* __restrict levels) {
  if (packing == Packing::int8) {
    for (Index i = 0; i < count; ++i) levels[i] = static_cast<float>(codes[i] - 128);
  } else if (packing == Packing::int4) {
    for (Index first = 0; first < count; first += group, codes += group / 2) {
#pragma GCC unroll 1
      for (Index i = 0; i < group / 2; ++i) {
        levels[first + i] = static_cast<float>((codes[i] & 15) - 8);
        levels[first + group / 2 + i] = static_cast<float>((codes[i] >> 4) - 8);
      }
    }
  } else {
    for (Index first = 0; first < count; first += group, codes += 24) {
      std::array<Code, group> whole{};
      std::copy_n(codes, 24, whole.begin());
#pragma GCC unroll 1
      for (Index i = 0; i < 8; ++i) {
        whole[24 + i] = static_cast<Code>((codes[i] >> 5 & 3) | (codes[8 + i] >> 3 & 12) | (codes[16 + i] >> 1 & 16) |
                                          (codes[16 + i] << 1 & 128));
      }
      for (Index i = 0; i < group; ++i) levels[first + i] = fp6_level(whole[i]);
    }
  }
}

template <class Word>
void spread(const Code* places, const Word* kept, Index count, Word* out) {
  std::fill_n(out, count, Word{});
  for (Index i = 0; i < count / 2; ++i) out[i / 2 * 4 + (places[i / 4] >> (i % 4 * 2) & 3)] = kept[i];
}

}  // namespace

void unpack_rows(const PackedWeights& weights, Index first, const Tensor& out) {
  const Index width = out.shape()[1];
  const Index row_bytes = weights.codes.shape()[1];
  const auto* codes = reinterpret_cast<const Code*>(elements_of(weights.codes).data) + first * row_bytes;
  const Elements target = elements_of(out);
  if (weights.is_pruned()) {
    const std::byte* kept = (elements_of(weights.numbers) + first * (width / 2)).data;
    return with_word_of(out.dtype(), [&]<class Word>(Word) {
      spread(codes, reinterpret_cast<const Word*>(kept), out.size(), reinterpret_cast<Word*>(target.data));
    });
  }
  if (out.dtype() == f32)
    return unpack_levels(weights.packing, codes, out.size(), reinterpret_cast<float*>(target.data));
  Scratch levels(width * element_bytes(f32));
  for (Index row = 0; row < out.shape()[0]; ++row) {
    unpack_levels(weights.packing, codes + row * row_bytes, width, reinterpret_cast<float*>(levels.data()));
    convert_matrix(Matrix::dense({levels.data(), f32}, 1, width), Matrix::dense(target + row * width, 1, width));
  }
}

}  // namespace numcore::cpu
