// The loops are written for the compiler to vectorise. docs/lowbit.md has the layouts.

#include "backend/cpu/unpack.hpp"

#include <algorithm>
#include <array>

#include "backend/cpu/matrix.hpp"
#include "backend/cpu/word.hpp"
#include "core/math.hpp"

namespace numcore::math {
#include "math/fp6.h"
}  // namespace numcore::math

namespace numcore::cpu {
namespace {

using Code = std::uint8_t;
constexpr Index group = PackedWeights::group;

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
        whole[24 + i] = static_cast<Code>(math::fp6_from_spare_bits(codes[i], codes[8 + i], codes[16 + i]));
      }
      for (Index i = 0; i < group; ++i) levels[first + i] = math::fp6_level(whole[i]);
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
  const auto* codes = data_of<const Code>(weights.codes) + first * row_bytes;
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
