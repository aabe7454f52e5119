// A thread's place in a LineSplit, for the kernels that work along lines of elements.

struct Place {
  u64 line;       // The line to read; the last one, for a thread past the end.
  bool has_line;  // Whether the thread is not past the end.
  i32 part;
  i64 begin;  // Where the part starts along the line,
  i32 count;  // and how many elements it has.
  i32 lane;
  i32 lanes;
  u32 lane_step;  // How far apart in the workgroup the threads of one line are.
};

// The workgroups that each part takes.
FUNCTION u32 line_blocks_of(LineSplit split) {
  const i32 line_bits = 8 - split.lane_bits;
  return u32((split.lines + i64((1 << line_bits) - 1)) >> line_bits);
}

// Neighbouring workgroups read neighbouring memory: the next part of a row, or the next block of columns.
FUNCTION Place place_of(LineSplit split, u32 group, u32 thread) {
  const i32 line_bits = 8 - split.lane_bits;
  const bool adjacent = split.lanes_adjacent != 0;
  const u32 faster = adjacent ? u32(split.parts) : line_blocks_of(split);
  const u32 slow_index = group / faster;
  const u32 fast_index = group - slow_index * faster;
  const u32 line_in_block = adjacent ? thread >> split.lane_bits : thread & ((1u << line_bits) - 1u);
  const u64 line = (u64(adjacent ? slow_index : fast_index) << line_bits) + u64(line_in_block);

  Place place;
  place.has_line = line < u64(split.lines);
  place.line = place.has_line ? line : u64(split.lines) - u64(1);
  place.part = i32(adjacent ? fast_index : slow_index);
  place.begin = i64(place.part) * i64(split.chunk);
  place.count = place.has_line ? how_many(split.line_length - place.begin, split.chunk) : 0;
  place.lanes = 1 << split.lane_bits;
  place.lane = i32(adjacent ? thread & u32(place.lanes - 1) : thread >> line_bits);
  place.lane_step = adjacent ? 1u : 1u << line_bits;
  return place;
}
