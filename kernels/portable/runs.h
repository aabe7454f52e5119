// Runs of 8 adjacent sums, in which results leave the kernels of the matrix units. INPUT is f16 or bf16, and VECTOR 8.
// The target gives `rounded_pair` first.

struct Run {
  f32 sum[8];
};

FUNCTION Run run_of(u32x4 low, u32x4 high) {
  Run run = {{from_bits(low.x), from_bits(low.y), from_bits(low.z), from_bits(low.w), from_bits(high.x),
              from_bits(high.y), from_bits(high.z), from_bits(high.w)}};
  return run;
}

// As elements of INPUT.
FUNCTION u32x4 narrowed(Run run) {
  return make_u32x4(rounded_pair(run.sum[0], run.sum[1]), rounded_pair(run.sum[2], run.sum[3]),
                    rounded_pair(run.sum[4], run.sum[5]), rounded_pair(run.sum[6], run.sum[7]));
}

FUNCTION i32 access_at(u64 address) { return (address & u64(15)) == u64(0) ? ACCESS_PACKED : ACCESS_STRIDED; }

// The first `valid` elements from number `element` of `source` on, which is f32 or INPUT, and zeros after them.
FUNCTION Run load_run(u64 source, i32 dtype, u64 element, i32 valid) {
  Run run = run_of(bits32(0u), bits32(0u));
  if (valid <= 0) return run;
  if (dtype == DTYPE_F32) {
    UNROLL
    for (i32 i = 0; i < 8; ++i) {
      if (i < valid) run.sum[i] = AT(f32, source, element + u64(i));
    }
    return run;
  }
  const u64 address = source + u64(2) * element;
  const u32x4 pack = load_pack(address, i64(2), 2, access_at(address), valid);
  UNROLL
  for (i32 i = 0; i < 8; ++i) run.sum[i] = decode_part(element_of(pack, 2, i), INPUT);
  return run;
}

// Stores the first `valid` sums from element number `element` of `target` on, as f32 or as INPUT.
FUNCTION void store_run(Run run, u64 target, i32 dtype, u64 element, i32 valid) {
  if (dtype == DTYPE_F32) {
    UNROLL
    for (i32 i = 0; i < 8; ++i) {
      if (i < valid) AT(f32, target, element + u64(i)) = run.sum[i];
    }
    return;
  }
  const u64 address = target + u64(2) * element;
  store_pack(address, i64(2), 2, access_at(address), valid, narrowed(run));
}
