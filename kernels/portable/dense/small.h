// Factorises or solves with a batch of small matrices; OPERATION says how, and math/dense/small.h does it.
//
// A team of 2 to 32 threads takes a matrix through shared memory, whose bandwidth bounds it. A workgroup is one warp's
// worth of threads, so that its barriers cost next to nothing.

#include "portable/dense/numbers.h"

#define ROOM_FUNCTION FUNCTION
#define ROOM_THREADS SMALL_THREADS
#ifdef EXACT
#define ROOM_EXTENT EXTENT
#else
#define ROOM_EXTENT SMALL_ORDER(T_BYTES)
#endif
#include "math/dense/small.h"

PARAMS_FROM(SmallBatchParameters)

KERNEL(SMALL_THREADS) {
  SmallParameters block = p.block;
#ifdef EXACT
  block.rows = ROWS;
  block.columns = COLUMNS;
  block.second_columns = SECOND_COLUMNS;
  block.extent = EXTENT;
#endif
  const i32 lane_bits = 32 - leading_zeros(u32(block.extent - 1) | 1u);
  const i64 wanted = i64(global_id >> lane_bits);
  Team team;
  team.exists = wanted < p.count;
  team.matrix = team.exists ? wanted : p.count - i64(1);
  team.lanes = 1 << lane_bits;
  team.lane = i32(local_id) & (team.lanes - 1);
  team.first = i32(local_id) - team.lane;
  team.pitch = ROOM_PITCH(block.extent);

#if OPERATION == SMALL_LU
  small_lu(team, block);
#elif OPERATION == SMALL_QR
  small_qr(team, block);
#elif OPERATION == SMALL_EIGEN
  small_eigen(team, block);
#elif OPERATION == SMALL_SVD
  small_svd(team, block);
#else
#if OPERATION == SMALL_SOLVE
  const i32 pivot = small_solve(team, block);
#else
  const i32 pivot = small_cholesky(team, block);
#endif
  if (pivot >= 0 && team.lane == 0 && p.report.operation != u64(0)) {
    report_pivot(p.report, OPERATION == SMALL_CHOLESKY, team.matrix, p.count, pivot);
  }
#endif
}
