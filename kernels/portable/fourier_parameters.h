// The parameter block of fourier.h. The host includes this file too.

#define FOURIER_TILE_BYTES 32768
#define FOURIER_THREAD_POINTS 16  // A workgroup has a thread for this many numbers of a full tile.
#define FOURIER_NARROW_THREADS 128
#define FOURIER_MOST_STAGES 5

// The bits of `parts`: what the pass computes,
#define FOURIER_READS_REALS 0x1
#define FOURIER_READS_PAIRS 0x2  // The two parts of a number are `gap` bytes apart.
#define FOURIER_WRITES_REALS 0x4
#define FOURIER_WRITES_PAIRS 0x8
#define FOURIER_CONJUGATES_SOURCE 0x10
#define FOURIER_CONJUGATES_TARGET 0x20
#define FOURIER_FOLDS_SOURCE 0x40
#define FOURIER_FOLDS_TARGET 0x80
#define FOURIER_HAS_BEFORE 0x100
#define FOURIER_HAS_FILTER 0x200
#define FOURIER_HAS_AFTER 0x400
#define FOURIER_HAS_TWIDDLES 0x800
#define FOURIER_PADS 0x1000
#define FOURIER_TRUNCATES 0x2000
// and how it moves its numbers, which changes no bit of them.
#define FOURIER_INTERLEAVES 0x4000    // Pieces are numbered by the inner batch axis first, and then along the line.
#define FOURIER_HAS_INNER 0x8000      // That axis has more than one line.
#define FOURIER_DENSE_SOURCE 0x10000  // The numbers of a line are adjacent.
#define FOURIER_DENSE_TARGET 0x20000
#define FOURIER_READS_ACROSS 0x40000  // Neighbouring threads take neighbouring pieces.
#define FOURIER_WRITES_ACROSS 0x80000
#define FOURIER_READS_DIRECTLY 0x100000  // The first stage of an exact variant reads device memory itself.
#define FOURIER_WRITES_DIRECTLY 0x200000
#define FOURIER_SWIZZLES 0x400000  // Otherwise, pieces lie an odd number of slots apart in shared memory.

// The lines of a source or a target.
struct FourierLines {
  u64 address;
  i64 outer_stride;
  i64 inner_stride;
  i64 stride;
};

struct FourierParameters {
  FourierLines source;
  FourierLines target;
  i64 gap;
  u64 roots;
  u64 twiddles;
  u64 before;
  u64 filter_terms;
  u64 after;
  u64 folds;
  u64 scale;  // In the compute type.
  u32 source_length;
  u32 target_length;
  u32 inner;  // The extent of the inner batch axis.
  u32 pieces;
  u32 fine_bits;
  // An exact variant has these as constants.
  u32 parts;
  u32 points;       // Of a piece.
  u32 line_pieces;  // In a line,
  u32 tile_pieces;  // and in a workgroup's tile.
  u32 done;
  u32 radices;  // One less than each, in four bits, the first lowest.
  i32 stages;
};
