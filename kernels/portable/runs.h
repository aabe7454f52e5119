// Runs of 8 adjacent sums, in which results leave the kernels of the matrix units. INPUT is f16 or bf16, and VECTOR 8.

struct Run {
  f32 sum[8];
};

FUNCTION Run run_of(u32x4 low, u32x4 high) {
  Run run = {{from_bits(low.x), from_bits(low.y), from_bits(low.z), from_bits(low.w), from_bits(high.x),
              from_bits(high.y), from_bits(high.z), from_bits(high.w)}};
  return run;
}

// `pack` holds elements of INPUT.
FUNCTION Run plus(Run run, u32x4 pack) {
  UNROLL
  for (i32 i = 0; i < 8; ++i) run.sum[i] += decode_part(element_of(pack, 2, i), INPUT);
  return run;
}

FUNCTION i32 access_at(u64 address) { return (address & u64(15)) == u64(0) ? ACCESS_PACKED : ACCESS_STRIDED; }

// Stores the first `valid` sums from element number `element` of `target` on, as f32 or as INPUT.
FUNCTION void store_run(Run run, u64 target, i32 dtype, u64 element, i32 valid) {
  if (dtype == DTYPE_F32) {
    UNROLL
    for (i32 i = 0; i < 8; ++i) {
      if (i < valid) AT(f32, target, element + u64(i)) = run.sum[i];
    }
    return;
  }
  u32x4 results = bits32(0u);
  UNROLL
  for (i32 i = 0; i < 8; ++i) results = with_element(results, 2, i, encode_part(run.sum[i], INPUT));
  const u64 address = target + u64(2) * element;
  store_pack(address, i64(2), 2, access_at(address), valid, results);
}
