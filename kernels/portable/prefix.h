// Running sums across a workgroup, of one number a thread.

SHARED u32 prefix_terms[INDEXING_THREADS];
SHARED u32 prefix_teams[INDEXING_THREADS / TEAM];

// The sum over the threads before this one. Two calls need a barrier between them.
FUNCTION u32 sum_before(u32 term, OUT(u32) total) {
  const u32 team = local_id / u32(TEAM);
  const u32 lane = local_id % u32(TEAM);
  prefix_terms[local_id] = term;
  team_barrier();
  u32 before = 0u;
  UNROLL
  for (u32 i = 0u; i < u32(TEAM); ++i) {
    const u32 other = prefix_terms[team * u32(TEAM) + i];
    before += i < lane ? other : 0u;
  }
  if (lane == u32(TEAM - 1)) prefix_teams[team] = before + term;
  barrier();
  total = 0u;
  UNROLL
  for (u32 i = 0u; i < u32(INDEXING_THREADS / TEAM); ++i) {
    const u32 other = prefix_teams[i];
    before += i < team ? other : 0u;
    total += other;
  }
  return before;
}
