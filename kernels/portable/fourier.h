// One pass of a Fourier transform; `Fourier` in src/backend/fourier_primitives.hpp says what that is.
//
// A workgroup holds a tile of whole pieces in shared memory, so it reads and writes device memory once, and the
// bandwidth of that bounds it. A stage cuts each block of a piece into `radix` blocks (decimation in frequency): a
// thread takes a butterfly into its registers, and puts it back where it was. So a stage needs one barrier, and the
// terms end up in digit-reversed slots. A filter's second transform runs the same stages backward, which undoes that.
//
// In an exact variant the outermost stages read and write device memory themselves, wherever that is coalesced.
// With NARROW_GROUPS, that many small workgroups share a multiprocessor, and a thread has one butterfly in each stage.

#include "portable/dtypes.h"
#include "portable/fourier_parameters.h"

#if COMPUTE == DTYPE_F32
#define real f32
#define Bits u32x2
#define POINT_BYTES 8
#define BANK_BITS 4  // Shared memory serves 2^4 points at once.
#else
#define real f64
#define Bits u32x4
#define POINT_BYTES 16
#define BANK_BITS 3
#endif
#define Part real
#ifdef EXACT
#define IS_RADIX_OF(stage, n) (((RADICES >> (4 * stage)) & 15) + 1 == n)
#define MAY_BE_RADIX(n) \
  (IS_RADIX_OF(0, n) || IS_RADIX_OF(1, n) || IS_RADIX_OF(2, n) || IS_RADIX_OF(3, n) || IS_RADIX_OF(4, n))
#endif
#include "math/butterflies.h"

#ifdef NARROW_GROUPS
#define TILE_POINTS ((TILE_PIECES * (POINTS | 1) + 15) / 16 * 16)
#define THREADS FOURIER_NARROW_THREADS
#else
#define TILE_POINTS (FOURIER_TILE_BYTES / POINT_BYTES)
#define THREADS (TILE_POINTS / FOURIER_THREAD_POINTS)
#endif
#define Pass FourierParameters
#define HAS(part) ((pass.parts & u32(FOURIER_##part)) != 0u)

SHARED Bits tile[TILE_POINTS];

#if COMPUTE == DTYPE_F32
FUNCTION real real_of(u64 bits) { return from_bits(u32(bits)); }
FUNCTION Point point_of(Bits bits) { return point(from_bits(bits.x), from_bits(bits.y)); }
FUNCTION Bits bits_of_point(Point z) { return make_u32x2(bits_of(z.re), bits_of(z.im)); }
FUNCTION Point load_point(u64 address) { return point_of(AT(u32x2, address, 0)); }
// As one word, since CUDA's optimiser splits the store of a pair.
FUNCTION void store_point(u64 address, Point z) {
  AT(u64, address, 0) = u64(bits_of(z.re)) | (u64(bits_of(z.im)) << 32);
}
#else
FUNCTION real real_of(u64 bits) { return from_bits(bits); }
FUNCTION Point point_of(Bits bits) { return point(from_bits(low_half(bits)), from_bits(high_half(bits))); }
FUNCTION Bits bits_of_point(Point z) { return bits128(bits_of(z.re), bits_of(z.im)); }
FUNCTION Point load_point(u64 address) { return point_of(load_wide(address)); }
FUNCTION void store_point(u64 address, Point z) { store_wide(address, bits_of_point(z)); }
#endif

FUNCTION Point entry_of(u64 table, u32 index) { return load_point(table + u64(index) * u64(POINT_BYTES)); }

// Shared memory.

// Every higher bit of an index takes part in choosing the bank, so any stride that is a power of two meets them all.
FUNCTION u32 swizzled(u32 index) {
  const u32 folded = (index >> BANK_BITS) ^ (index >> (2 * BANK_BITS)) ^ (index >> (3 * BANK_BITS));
  return index ^ (folded & ((1u << BANK_BITS) - 1u));
}

// Where the tile has position `place + offset` of a piece.
FUNCTION u32 slot_of(Pass pass, u32 piece, u32 place, u32 offset) {
  if (!HAS(SWIZZLES)) return piece * (pass.points | 1u) + place + offset;
#ifdef EXACT
  // The offset is then a constant that shares no bit with the rest.
  if ((POINTS & (POINTS - 1)) == 0) return swizzled(piece * pass.points + place) ^ swizzled(offset);
#endif
  return swizzled(piece * pass.points + place + offset);
}

// It is 1 after the last stage.
FUNCTION u32 radix_of(Pass pass, i32 stage) { return ((pass.radices >> (4 * stage)) & 15u) + 1u; }

// The length of a block after a stage, which is also the distance between the points of its butterflies.
FUNCTION u32 span_of(Pass pass, i32 stage) {
  u32 span = 1u;
  UNROLL
  for (i32 later = 1; later < FOURIER_MOST_STAGES; ++later) span *= later > stage ? radix_of(pass, later) : 1u;
  return span;
}

// Where term `k` is after the last stage.
FUNCTION u32 place_of_term(Pass pass, u32 k) {
  u32 place = 0u;
  UNROLL
  for (i32 stage = 0; stage < FOURIER_MOST_STAGES; ++stage) {
    if (stage >= pass.stages) continue;
    const u32 radix = radix_of(pass, stage);
    place = place * radix + k % radix;
    k /= radix;
  }
  return place;
}

// Device memory.

// One of the `count` things that there are to do in each piece of the tile.
struct Task {
  u32 piece;
  u32 item;
  u64 source;  // Of the piece's line.
  u64 target;
  u32 source_position;  // Of the piece's first number,
  u32 target_position;  // and of its first term.
  u32 exponent;         // Of the twiddle of its second term.
  bool exists;          // A piece beyond the last repeats that one, and is not stored.
};

FUNCTION Task task_of(Pass pass, u32 number, u32 count, bool across) {
  Task task;
  task.piece = pass.tile_pieces == 1u ? 0u : across ? number % pass.tile_pieces : number / count;
  task.item = across ? number / pass.tile_pieces : number - task.piece * count;

  const u32 wanted = group_id * pass.tile_pieces + task.piece;
  const u32 piece = at_most(wanted, pass.pieces - 1u);
  const u32 inners = HAS(HAS_INNER) ? pass.inner : 1u;
  const u32 rest = piece / (HAS(INTERLEAVES) ? inners : pass.line_pieces);
  const u32 outer = rest / (HAS(INTERLEAVES) ? pass.line_pieces : inners);
  const u32 inner = HAS(INTERLEAVES) ? piece - rest * inners : rest - outer * inners;
  const u32 in_line = HAS(INTERLEAVES) ? rest - outer * pass.line_pieces : piece - rest * pass.line_pieces;
  task.exists = wanted == piece;
  task.source =
      pass.source.address + u64(i64(outer) * pass.source.outer_stride + i64(inner) * pass.source.inner_stride);
  task.target =
      pass.target.address + u64(i64(outer) * pass.target.outer_stride + i64(inner) * pass.target.inner_stride);
  task.source_position = in_line;
  task.exponent = in_line / pass.done * pass.done;
  task.target_position = in_line + task.exponent * (pass.points - 1u);
  return task;
}

// Padding is read from the last position and then dropped. With no branch, a thread's loads are all in flight at once.
FUNCTION Point read_position(Pass pass, Task task, u32 start, u32 offset) {
  const u32 position = start + offset;
  const u32 read = HAS(PADS) ? at_most(position, pass.source_length - 1u) : position;
  const i64 stride = HAS(DENSE_SOURCE) ? i64(POINT_BYTES) : pass.source.stride;
  // A constant offset that is added in 64 bits goes into the instruction, so the loads share one address's registers.
  const u64 address = task.source + u64(HAS(PADS) ? i64(read) * stride : i64(start) * stride + i64(offset) * stride);
  Point z = point(real(0), real(0));
  if (HAS(READS_REALS) || HAS(READS_PAIRS)) {
    z.re = AT(real, address, 0);
    if (HAS(READS_PAIRS)) z.im = AT(real, address + u64(pass.gap), 0);
  } else {
    z = load_point(address);
  }
  if (HAS(CONJUGATES_SOURCE)) z = conjugate(z);
  if (HAS(HAS_BEFORE)) z = times(z, entry_of(pass.before, read));
  return point(read == position ? z.re : real(0), read == position ? z.im : real(0));
}

// Number `task.item + offset` of a piece.
FUNCTION Point read_number(Pass pass, Task task, u32 offset) {
  Point z = read_position(pass, task, task.source_position + task.item * pass.line_pieces, offset * pass.line_pieces);
  if (HAS(FOLDS_SOURCE)) {
    const u32 j = task.item + offset;
    Point mirror = read_position(pass, task, pass.points - j, 0u);
    z.im = j == 0u ? real(0) : z.im;
    mirror.im = j == 0u ? real(0) : mirror.im;
    fold_terms(z, mirror, entry_of(pass.folds, j));
  }
  return z;
}

FUNCTION Point finished_term(Pass pass, Task task, u32 k, Point z) {
  if (HAS(HAS_AFTER)) {
    z = times(z,
              conjugate(entry_of(pass.after, at_most(task.target_position + k * pass.done, pass.target_length - 1u))));
  }
  z = scaled(z, real_of(pass.scale));
  if (HAS(CONJUGATES_TARGET)) z = conjugate(z);
  return z;
}

FUNCTION void write_term(Pass pass, Task task, u32 k, Point z) {
  const u32 position = task.target_position + k * pass.done;
  if (!task.exists || (HAS(TRUNCATES) && position >= pass.target_length)) return;
  const u64 address = task.target + u64(i64(position) * (HAS(DENSE_TARGET) ? i64(POINT_BYTES) : pass.target.stride));
  if (HAS(WRITES_REALS) || HAS(WRITES_PAIRS)) {
    AT(real, address, 0) = z.re;
    if (HAS(WRITES_PAIRS)) AT(real, address + u64(pass.gap), 0) = z.im;
  } else {
    store_point(address, z);
  }
}

// Twiddles. A butterfly's are powers of one root, of which it reads only the first, second, fourth and eighth. The
// others are products of those: a load for each would cost more than the transform.

// Multiplies point r by the r-th power, and by `powers.at[0]` too if that `has_base`.
FUNCTION void twist(INOUT(Points) v, i32 radix, Points powers, bool has_base) {
  Points factors = powers;
  if (has_base) v.at[0] = times(v.at[0], powers.at[0]);
  UNROLL
  for (i32 bit = 0; bit < 4; ++bit) {
    const i32 high = 1 << bit;
    UNROLL
    for (i32 low = 0; low < 8; ++low) {
      const i32 r = high + low;
      if (low < high && r < radix) {
        if (has_base || low != 0) factors.at[r] = times(factors.at[low], powers.at[high]);
        v.at[r] = times(v.at[r], factors.at[r]);
      }
    }
  }
}

FUNCTION void twist_in_piece(Pass pass, INOUT(Points) v, i32 radix, u32 exponent) {
  Points powers = v;
  UNROLL
  for (i32 bit = 0; bit < 4; ++bit) {
    if ((1 << bit) < radix) powers.at[1 << bit] = entry_of(pass.roots, exponent << bit);
  }
  twist(v, radix, powers, false);
}

FUNCTION Point line_root(Pass pass, u32 exponent) {
  const u32 fine_count = 1u << pass.fine_bits;
  const Point coarse = entry_of(pass.twiddles, fine_count + (exponent >> pass.fine_bits));
  return plus(coarse, times(coarse, entry_of(pass.twiddles, exponent & (fine_count - 1u))));
}

FUNCTION void twist_in_line(Pass pass, INOUT(Points) v, i32 radix, u32 first_exponent, u32 exponent_step) {
  Points powers = v;
  powers.at[0] = line_root(pass, first_exponent);
  UNROLL
  for (i32 bit = 0; bit < 4; ++bit) {
    if ((1 << bit) < radix) powers.at[1 << bit] = line_root(pass, exponent_step << bit);
  }
  twist(v, radix, powers, true);
}

// The steps.

// Runs the statement that follows for each `number` below `total` that is this thread's.
#define FOR_EACH(number, total)                                                                           \
  UNROLL_IF_EXACT                                                                                         \
  for (u32 start = 0u, number = local_id; start < (total); start += u32(THREADS), number += u32(THREADS)) \
    if (start + u32(THREADS) <= (total) || number < (total))

#define FOR_EACH_POINT(r)      \
  UNROLL                       \
  for (i32 r = 0; r < 16; ++r) \
    if (r < radix)

#ifdef NARROW_GROUPS
#define RESIDENT_GROUPS NARROW_GROUPS
#elif defined(EXACT)
#define RESIDENT_GROUPS 4
#else
#define RESIDENT_GROUPS 2
#endif

#ifdef EXACT
#define SKIPS_READ_TILE HAS(READS_DIRECTLY)
#define SKIPS_WRITE_TILE HAS(WRITES_DIRECTLY)
#else
#define SKIPS_READ_TILE false
#define SKIPS_WRITE_TILE false
#endif

FUNCTION i32 steps_of(Pass pass) { return HAS(HAS_FILTER) ? 2 * pass.stages : pass.stages; }

FUNCTION void read_tile(Pass pass) {
  FOR_EACH(number, pass.tile_pieces * pass.points) {
    const Task task = task_of(pass, number, pass.points, HAS(READS_ACROSS));
    tile[slot_of(pass, task.piece, task.item, 0u)] = bits_of_point(read_number(pass, task, 0u));
  }
  barrier();
}

// A stage, on the way out or, after the filter, on the way back.
FUNCTION void run_step(Pass pass, i32 step) {
  const bool is_back = step >= pass.stages;
  const bool is_last = step == steps_of(pass) - 1;
  const i32 stage = is_back ? steps_of(pass) - 1 - step : step;
  const bool is_innermost = stage == pass.stages - 1;
  const i32 radix = i32(radix_of(pass, stage));
  const u32 span = span_of(pass, stage);
  const u32 count = pass.points / u32(radix);

  FOR_EACH(number, pass.tile_pieces * count) {
    // In the first, the innermost and the last step, point r is number or term `item + r * count` of its piece.
    const Task task = task_of(pass, number, count, is_last ? HAS(WRITES_ACROSS) : HAS(READS_ACROSS));
    const u32 within = stage == 0 ? task.item : task.item % span;
    const u32 place = is_innermost ? place_of_term(pass, task.item) : (task.item - within) * u32(radix) + within;
    const u32 exponent = within * (count / span);

    Points v;
    UNROLL
    for (i32 r = 0; r < 16; ++r) v.at[r] = point(real(0), real(0));
    if (SKIPS_READ_TILE && step == 0) {
      FOR_EACH_POINT(r) v.at[r] = read_number(pass, task, u32(r) * count);
    } else {
      FOR_EACH_POINT(r) v.at[r] = point_of(tile[slot_of(pass, task.piece, place, u32(r) * span)]);
    }

    if (is_back && !is_innermost) twist_in_piece(pass, v, radix, exponent);
    butterfly(v, radix);
    if (!is_back && !is_innermost) twist_in_piece(pass, v, radix, exponent);
    if (!is_back && is_innermost && HAS(HAS_FILTER)) {
      FOR_EACH_POINT(r) {
        const u32 position = task.source_position + (task.item + u32(r) * count) * pass.line_pieces;
        v.at[r] = conjugate(times(v.at[r], entry_of(pass.filter_terms, position)));
      }
    }
    if (is_last && HAS(HAS_TWIDDLES)) twist_in_line(pass, v, radix, task.exponent * task.item, task.exponent * count);

    if (SKIPS_WRITE_TILE && is_last) {
      FOR_EACH_POINT(r) v.at[r] = finished_term(pass, task, task.item + u32(r) * count, v.at[r]);
      FOR_EACH_POINT(r) write_term(pass, task, task.item + u32(r) * count, v.at[r]);
    } else {
      FOR_EACH_POINT(r) tile[slot_of(pass, task.piece, place, u32(r) * span)] = bits_of_point(v.at[r]);
    }
  }
  if (!(SKIPS_WRITE_TILE && is_last)) barrier();
}

FUNCTION Point term_of(Pass pass, Task task, u32 k) {
  return point_of(tile[slot_of(pass, task.piece, HAS(HAS_FILTER) ? k : place_of_term(pass, k), 0u)]);
}

FUNCTION void write_tile(Pass pass) {
  const u32 count = HAS(FOLDS_TARGET) ? pass.points / 2u + 1u : pass.points;
  FOR_EACH(number, pass.tile_pieces * count) {
    const Task task = task_of(pass, number, count, HAS(WRITES_ACROSS));
    const u32 k = task.item;
    Point z = term_of(pass, task, k);
    if (HAS(FOLDS_TARGET)) {
      const u32 mirrored = pass.points - k;
      Point mirror = term_of(pass, task, k == 0u ? 0u : mirrored);
      fold_terms(z, mirror, entry_of(pass.folds, k));
      if (mirrored != k) write_term(pass, task, mirrored, finished_term(pass, task, mirrored, mirror));
    }
    write_term(pass, task, k, finished_term(pass, task, k, z));
  }
}

// An exact variant's steps are written out, since a compiler may decline to unroll so long a loop.
#define RUN_1 run_step(pass, 0);
#define RUN_2 RUN_1 run_step(pass, 1);
#define RUN_3 RUN_2 run_step(pass, 2);
#define RUN_4 RUN_3 run_step(pass, 3);
#define RUN_5 RUN_4 run_step(pass, 4);
#define RUN_6 RUN_5 run_step(pass, 5);
#define RUN_7 RUN_6 run_step(pass, 6);
#define RUN_8 RUN_7 run_step(pass, 7);
#define RUN_9 RUN_8 run_step(pass, 8);
#define RUN_10 RUN_9 run_step(pass, 9);
#define RUN_EXPANDED(count) RUN_##count
#define RUN_STEPS(count) RUN_EXPANDED(count)

PARAMS_FROM(FourierParameters)

RESIDENT_KERNEL(THREADS, RESIDENT_GROUPS) {
  Pass pass = p;
#ifdef EXACT
  pass.parts = u32(PARTS);
  pass.points = u32(POINTS);
  pass.line_pieces = u32(LINE_PIECES);
  pass.tile_pieces = u32(TILE_PIECES);
  pass.done = u32(DONE);
  pass.radices = u32(RADICES);
  pass.stages = HAS(HAS_FILTER) ? STEPS / 2 : STEPS;
#endif

  if (!SKIPS_READ_TILE) read_tile(pass);
#ifdef EXACT
  RUN_STEPS(STEPS)
#else
  NO_UNROLL
  for (i32 step = 0; step < steps_of(pass); ++step) run_step(pass, step);
#endif
  if (!SKIPS_WRITE_TILE) write_tile(pass);
}
