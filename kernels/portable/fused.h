// out = a program of scalar functions, for each element.
//
// A thread takes STEPS packs. With ROW_LANES, they lie in one row, which that many neighbouring threads share, so a
// thread works out its place only once; otherwise the work is split as in map.h. Memory bandwidth bounds it.

#include "portable/program.h"

#define THREADS 256

// Operand 0 is the output.
struct FusedParameters {
  u64 row_shares;  // How many packs a row has; with ROW_LANES, how many pieces of STEPS * ROW_LANES packs.
  u64 shares;      // The same for all rows.
  u64 address[OPERANDS];
  FusedLoop loops[RANK];
#if CONSTANT_WORDS > 0
  u64 constants[CONSTANT_WORDS];
#endif
};

#define RESULT(name) results = with_element(results, bytes_of(OUT_DTYPE), i, name);

// Sets `address` to where the operands of a share are, `offset` elements in, and `left` to the rest of their row.
#define LOCATE(share, length, offset)                                                                         \
  {                                                                                                           \
    const u64 row = RANK > 1 ? quotient(share, p.row_shares) : u64(0);                                        \
    const u64 column = (share - row * p.row_shares) * u64(length) + u64(offset);                              \
    UNROLL                                                                                                    \
    for (i32 i = 0; i < OPERANDS; ++i) address[i] = p.address[i] + column * u64(p.loops[RANK - 1].stride[i]); \
    ADVANCE(address, OPERANDS, 0, RANK - 1, row)                                                              \
    left = share < p.shares ? how_many(p.loops[RANK - 1].extent - i64(column), length) : 0;                   \
  }

PARAMS_FROM(FusedParameters)

KERNEL(THREADS) {
  u32x4 fetched[STEPS][OPERANDS];
  u64 target[STEPS];
  i32 valid[STEPS];
  u64 address[OPERANDS];
  i32 left;
#if ROW_LANES > 0
  const u64 piece = global_id / u64(ROW_LANES);
  LOCATE(piece, STEPS * ROW_LANES * VECTOR, (local_id & u32(ROW_LANES - 1)) * u32(VECTOR))
#endif

  UNROLL
  for (i32 step = 0; step < STEPS; ++step) {
#if ROW_LANES > 0
    if (step > 0) {
      UNROLL
      for (i32 i = 0; i < OPERANDS; ++i) address[i] += u64(ROW_LANES * VECTOR) * u64(p.loops[RANK - 1].stride[i]);
      left -= ROW_LANES * VECTOR;
    }
#else
    const u64 pack = u64(group_id) * u64(STEPS * THREADS) + u64(u32(step * THREADS) + local_id);
    LOCATE(pack, VECTOR, 0)
#endif
    target[step] = address[0];
    valid[step] = smaller(left, VECTOR);
    FETCHES
  }

  UNROLL
  for (i32 step = 0; step < STEPS; ++step) {
    if (valid[step] > 0) {
      u32x4 results = bits32(0u);
      UNROLL
      for (i32 i = 0; i < VECTOR; ++i) {
        PROGRAM
      }
      store_pack(target[step], p.loops[RANK - 1].stride[0], bytes_of(OUT_DTYPE), OUT_ACCESS, valid[step], results);
    }
  }
}
