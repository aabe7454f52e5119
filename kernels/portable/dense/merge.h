// One stage of math/dense/merge.h, with a thread for each slot. The latency of its divisions bounds it, so workgroups
// are small, and spread over all the multiprocessors.

#include "portable/dense/numbers.h"

#define STRAND_LOOP UNROLL
#include "math/dense/merge.h"

PARAMS_FROM(MergeBatchParameters)

KERNEL(MERGE_THREADS) {
  if (global_id >= u64(p.slots)) return;
  const u64 matrix = quotient(global_id, u64(p.block.order));
  run_merge_stage(p.block, i64(matrix), i32(global_id - matrix * u64(p.block.order)));
}
