// The parameter blocks of order_statistic.h and distances.h. As indexing_parameters.h, which comes first.

#define MOST_RANKS 6
#define TALLY_SLOTS 257  // A count for each digit, and one of the NaNs.

struct OrderStatisticParameters {
  u64 source;
  u64 target;
  u64 tallies;  // i64 [row][rank][pass][TALLY_SLOTS], zero at first. Null if a workgroup takes a whole row.
  KeyCode code;
  u32 ranks[MOST_RANKS];
  u32 rank_count;
  u32 rows;
  u32 size;
  u32 share;    // The elements of a row that a workgroup counts,
  u32 shares;   // and the workgroups for a row.
  i32 counted;  // The passes that earlier launches have tallied.
};

// In the order of numcore::Term.
#define TERM_SQUARE 0
#define TERM_ABSOLUTE 1
#define TERM_GREATEST 2
#define TERM_POWER 3
#define TERM_UNEQUAL 4
#define TERM_MIN_PLUS 5
#define TERM_MAX_PLUS 6
#define TERM_MAX_MIN 7
#define TERM_MIN_MAX 8
#define TERM_PLUS_MAX 9

#define DISTANCE_LANES 16  // A workgroup is a square of threads with this side.

struct DistanceParameters {
  u64 target;
  u64 a;
  u64 b;
  u64 exponent;  // In the compute type.
  i64 rows;
  i64 columns;
  i32 depth;
  u32 tiles_across;
  i32 square_root;
  i32 is_condensed;
};
