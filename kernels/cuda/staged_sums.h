// A tile's sums on their way out, through the shared memory that its operands have left.

// The padding keeps the four rows that half a warp writes in different banks.
constexpr i32 staged_pitch = TILE_N + 8;

FUNCTION f32* staged_sums(i32 row, i32 column) {
  return reinterpret_cast<f32*>(shared_memory) + row * staged_pitch + column;
}

// Puts the whole tile where `staged_sums` finds it, for any thread to read.
FUNCTION void stage_sums(const Sums& sums) {
  barrier();
  for_each_pair(sums, [](i32 row, i32 column, T first, T second) {
    *reinterpret_cast<float2*>(staged_sums(row, column)) = {f32(first), f32(second)};
  });
  barrier();
}

FUNCTION u32x4 staged_pack(i32 row, i32 column) { return *reinterpret_cast<const u32x4*>(staged_sums(row, column)); }
