// A few rows of INPUT, f16 or bf16, times packed weights on the tensor cores.
//
// The weights are the instruction's left operand, so 8 rows of x fill it. Each of four warps has 16 outputs. Slices of
// both stream through STAGES stages of shared memory, and the codes are unpacked in registers. Memory bounds it.

#define COMPUTE DTYPE_F32
#include "portable/elements.h"

#include "cuda/tensor_core.h"
#include "portable/lowbit/parameters.h"

#include "portable/lowbit/codes.h"

constexpr i32 threads = 128;
constexpr bool is_pruned = PACKING == PACKING_PRUNED;
constexpr i32 groups = PACKED_SLICE / 32;
constexpr i32 group_bytes = is_pruned ? 4 : 4 * GROUP_WORDS;
constexpr u32 kept_offset = PACKED_TILE * CODES_PITCH(PACKING);
constexpr u32 inputs_offset = kept_offset + PACKED_TILE * KEPT_PITCH(PACKING);
constexpr u32 stage_bytes = PACKED_STAGE_BYTES(PACKING, ROWS);
static_assert(STAGES * stage_bytes <= SHARED_BYTES);

extern __shared__ __align__(128) u8 shared_memory[];

typedef f32 Sums[ROWS / 8][4];

FUNCTION u32 shared_address(const u8* place) { return u32(__cvta_generic_to_shared(place)); }

// A thread supplies rows `own_row()` and 8 further of each block, and shares them with three `partner()`s.
FUNCTION u32 own_row() { return (local_id & 31) / 4; }
FUNCTION u32 partner() { return local_id & 3; }
FUNCTION u32 warp_row() { return 16 * (local_id / 32); }

// Starts copying `Chunks` chunks of each of `Rows` rows. Rows past the `last` repeat it, and bytes past `bytes` are
// zero.
template <i32 Rows, i32 Chunks, class Place>
FUNCTION void fetch_rows(const u8* target, i32 pitch, u64 source, i64 stride, i32 last, i32 bytes, Place place) {
  static_assert(Rows * Chunks % threads == 0);
  UNROLL
  for (i32 first = 0; first < Rows * Chunks; first += threads) {
    const i32 row = (first + local_id) / Chunks;
    const i32 chunk = (first + local_id) % Chunks;
    copy_chunk(shared_address(target) + row * pitch + 16 * place(row, chunk),
               source + min(row, last) * stride + 16 * chunk, max(min(bytes - 16 * chunk, 16), 0));
  }
}

#if PACKING == PACKING_PRUNED

FUNCTION i32 place_of_inputs(i32 /*row*/, i32 chunk) { return chunk; }

FUNCTION void multiply_slice(Sums& sums, const u8* stage, i32 depth) {
  const u32 lane = local_id & 31;
  const u32 kept =
      shared_address(stage) + kept_offset + (warp_row() + lane % 16) * KEPT_PITCH(PACKING) + lane / 16 * 16;
  const u32 inputs = shared_address(stage) + inputs_offset + lane % 8 * INPUTS_PITCH(PACKING) + lane / 8 * 16;
  const auto* places = reinterpret_cast<const u16*>(stage + (warp_row() + own_row()) * CODES_PITCH(PACKING)) + lane % 2;
  UNROLL
  for (i32 group = 0; group < groups; ++group) {
    if (32 * group >= depth) break;  // Zeros are not valid places.
    const Fragment a = load_fragment<false>(kept + 32 * group);
    const u32 both_rows = places[2 * group] | u32(places[4 * CODES_PITCH(PACKING) + 2 * group]) << 16;
    UNROLL
    for (i32 block = 0; block < ROWS / 8; ++block) {
      const Fragment b = load_fragment<false>(inputs + 8 * block * INPUTS_PITCH(PACKING) + 64 * group);
      multiply_accumulate_sparse(sums[block], a, both_rows, b);
    }
  }
}

#else

// Any order of the inputs will do if both operands have it, so a thread takes two whole groups of a slice.
FUNCTION i32 own_group(i32 turn) { return PACKING == PACKING_INT4 ? 2 * partner() + turn : 4 * turn + partner(); }

// The chunks that 8 threads read together lie in different banks. None leaves its line of 128 bytes, or each would be
// copied by a request of its own.
FUNCTION i32 place_of_inputs(i32 row, i32 chunk) {
  constexpr i32 lines = PACKING == PACKING_INT4 ? 4 : 2;
  return chunk ^ (chunk / 8 % lines + row % 2 * lines);
}

// An fp6 code is the high byte of an f16 that is 2^12 times smaller.
constexpr f32 unit = PACKING == PACKING_FP6 && INPUT == DTYPE_F16 ? 4096 : 1;

// Two of the four codes of a word, as INPUT. An integer goes into the low bits of a power of two, which is then taken
// off.
FUNCTION u32 pair_of(u32 codes, i32 half) {
  const u32 first = 2 * half;
  u32 pair;
  if constexpr (PACKING == PACKING_FP6) {
    pair = __byte_perm(codes, 0, 0x1404 + 0x1010 * first);
    if constexpr (INPUT == DTYPE_BF16) {
      pair = (pair & 0x80008000) | (pair >> 3 & 0x03E003E0);
      asm("fma.rn.bf16x2 %0, %0, %1, %2;" : "+r"(pair) : "r"(0x7D807D80), "r"(0));
    }
  } else if constexpr (INPUT == DTYPE_F16) {
    pair = __byte_perm(0x64, codes, 0x0504 + 0x0101 * first);
    asm("sub.f16x2 %0, %0, %1;" : "+r"(pair) : "r"((0x6400 + INTEGER_BIAS) * 0x10001));
  } else if constexpr (PACKING == PACKING_INT4) {
    pair = __byte_perm(0x43, codes, 0x0504 + 0x0101 * first);
    asm("fma.rn.bf16x2 %0, %0, %1, %2;" : "+r"(pair) : "r"(0x3F803F80), "r"((0xC300 + INTEGER_BIAS) * 0x10001u));
  } else {
    const auto level = [&](u32 byte) {
      return bits_of(from_bits(__byte_perm(0x4B000000, codes, 0x3004 + byte)) - f32(8388608 + INTEGER_BIAS));
    };
    pair = __byte_perm(level(first), level(first + 1), 0x7632);
  }
  return pair;
}

struct alignas(PACKING == PACKING_FP6 ? 8 : 16) Group {
  u32 words[GROUP_WORDS];

  __device__ u32 codes(i32 quad) const {
    const auto word = [&](i32 i) { return words[i]; };
    return CODES_OF(word, quad);
  }
};

FUNCTION void multiply_slice(Sums& sums, const u8* stage, i32 /*depth*/) {
  UNROLL
  for (i32 turn = 0; turn < groups / 4; ++turn) {
    const u8* codes = stage + (warp_row() + own_row()) * CODES_PITCH(PACKING) + own_group(turn) * group_bytes;
    const Group upper = *reinterpret_cast<const Group*>(codes);
    const Group lower = *reinterpret_cast<const Group*>(codes + 8 * CODES_PITCH(PACKING));
    const u8* inputs = stage + inputs_offset + own_row() * INPUTS_PITCH(PACKING);
    UNROLL
    for (i32 chunk = 0; chunk < 4; ++chunk) {
      Fragment a[2];
      UNROLL
      for (i32 i = 0; i < 2; ++i) {
        const u32 above = upper.codes(2 * chunk + i);
        const u32 below = lower.codes(2 * chunk + i);
        a[i] = {{pair_of(above, 0), pair_of(below, 0), pair_of(above, 1), pair_of(below, 1)}};
      }
      const i32 place = place_of_inputs(own_row(), 4 * own_group(turn) + chunk);
      UNROLL
      for (i32 block = 0; block < ROWS / 8; ++block) {
        const u32x4 x = *reinterpret_cast<const u32x4*>(inputs + 8 * block * INPUTS_PITCH(PACKING) + 16 * place);
        multiply_accumulate(sums[block], a[0], x.x, x.y);
        multiply_accumulate(sums[block], a[1], x.z, x.w);
      }
    }
  }
}

#endif

PARAMS_FROM(PackedParameters)

KERNEL(threads) {
  const u32 row_tiles = (p.rows + ROWS - 1) / ROWS;
  const u32 output_tiles = (p.outputs + PACKED_TILE - 1) / PACKED_TILE;
  const i32 first_row = group_id % row_tiles * ROWS;
  const i32 first_output = group_id / row_tiles % output_tiles * PACKED_TILE;
  const i32 split = group_id / row_tiles / output_tiles;
  const i32 begin = split * p.chunk;
  const i32 end = min(p.inputs, begin + p.chunk);

  const auto stage_of = [&](i32 first) {
    return shared_memory + u32(first - begin) / PACKED_SLICE % STAGES * stage_bytes;
  };
  const auto fetch = [&](i32 first) {
    if (first < end) {
      const auto in_order = [](i32 /*row*/, i32 chunk) { return chunk; };
      const i32 last = p.outputs - 1 - first_output;
      const i32 depth = min(end - first, PACKED_SLICE);
      const i32 padded_groups = (depth + 127) / 128 * 4;
      const Weights& w = p.weights;
      fetch_rows<PACKED_TILE, groups * group_bytes / 16>(
          stage_of(first), CODES_PITCH(PACKING), w.codes + first_output * w.codes_stride + first / 32 * group_bytes,
          w.codes_stride, last, padded_groups * group_bytes, in_order);
      if constexpr (is_pruned) {
        fetch_rows<PACKED_TILE, groups * 2>(stage_of(first) + kept_offset, KEPT_PITCH(PACKING),
                                            w.numbers + first_output * w.numbers_stride + first, w.numbers_stride, last,
                                            padded_groups * 32, in_order);
      }
      fetch_rows<ROWS, groups * 4>(stage_of(first) + inputs_offset, INPUTS_PITCH(PACKING),
                                   p.x + first_row * p.x_stride + 2 * i64(first), p.x_stride, p.rows - 1 - first_row,
                                   2 * depth, place_of_inputs);
    }
    commit_copies();
  };

  Sums sums = {};
  NO_UNROLL
  for (i32 ahead = 0; ahead < STAGES - 1; ++ahead) fetch(begin + ahead * PACKED_SLICE);
  NO_UNROLL
  for (i32 first = begin; first < end; first += PACKED_SLICE) {
    // After the barrier this slice has arrived, and every warp has read the one before, whose stage is refilled.
    wait_for_copies<STAGES - 2>();
    barrier();
    fetch(first + (STAGES - 1) * PACKED_SLICE);
    multiply_slice(sums, stage_of(first), end - first);
  }

  UNROLL
  for (i32 i = 0; i < ROWS / 2; ++i) {
    const i32 row = first_row + 8 * (i / 4) + 2 * partner() + i % 2;
    const i32 column = first_output + warp_row() + own_row() + 4 * (i & 2);
    if (row >= p.rows || column >= p.outputs) continue;
    f32 sum = sums[i / 4][i % 4];
#if PACKING != PACKING_PRUNED
    sum = sum * unit * AT(f32, p.weights.numbers, column);
#endif
    const i64 element = (i64(split) * p.rows + row) * p.outputs + column;
    if (p.out_dtype == DTYPE_F32) {
      AT(f32, p.target, element) = sum;
    } else {
      AT(u16, p.target, element) = u16(encode_part(sum, INPUT).x);
    }
  }
}
