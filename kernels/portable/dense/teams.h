// Teams of 16 to 256 threads, each of which walks along one line of a matrix. All of a workgroup must reach each sum.

struct Team {
  i64 matrix;
  i32 line;
  bool exists;
  i32 lane;
  i32 lanes;
  i32 number;  // In the workgroup.
};

FUNCTION Team team_of(Teams teams) {
  const i32 team_bits = 8 - teams.lane_bits;
  const i32 thread = i32(local_id);
  Team team;
  team.lanes = 1 << teams.lane_bits;
  team.lane = teams.goes_across != 0 ? thread >> team_bits : thread & (team.lanes - 1);
  team.number = teams.goes_across != 0 ? thread & ((1 << team_bits) - 1) : thread >> teams.lane_bits;
  const u32 wanted = (group_id << team_bits) + u32(team.number);
  const u32 number = at_most(wanted, teams.count - 1u);
  team.exists = wanted == number;
  team.matrix = i64(number / teams.lines);
  team.line = i32(number % teams.lines);
  return team;
}

// A lane takes a chunk of its elements at a time, and loads them all before it uses any. Indices stay below 2^31.
#define CHUNK (T_BYTES > 8 ? 4 : 8)
#define FOR_CHUNKS(start, begin, end) for (i32 start = (begin) + team.lane; start < (end); start += CHUNK * team.lanes)
#define FOR_CHUNK(held, index, start, end)                                     \
  UNROLL                                                                       \
  for (i32 held = 0, index = start; held < CHUNK; ++held, index += team.lanes) \
    if (index < (end))

SHARED T lane_values[TEAM_THREADS];
SHARED T part_values[TEAM_THREADS];
SHARED T team_heads[TEAM_THREADS / 16];

FUNCTION T team_sum(Team team, T value) {
  const i32 first = team.number * team.lanes;
  lane_values[first + team.lane] = value;
  barrier();
  if (team.lane < 16) {
    for (i32 i = team.lane + 16; i < team.lanes; i += 16) value = nc_add(value, lane_values[first + i]);
    part_values[first + team.lane] = value;
  }
  barrier();
  T halves[2] = {zero(), zero()};
  UNROLL
  for (i32 i = 0; i < 16; ++i) halves[i & 1] = nc_add(halves[i & 1], part_values[first + i]);
  return nc_add(halves[0], halves[1]);
}
