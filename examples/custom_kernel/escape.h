// The kernel of escape.cu in numcore's dialect, which runs on Vulkan too.

PARAMS(u64 re; u64 im; u64 steps; u64 count; i32 limit;)

KERNEL(256) {
  if (global_id >= p.count) return;
  f32 x = f32(0);
  f32 y = f32(0);
  i32 taken = 0;
  for (; taken < p.limit && x * x + y * y <= f32(4); ++taken) {
    const f32 next_x = x * x - y * y + AT(f32, p.re, global_id);
    y = f32(2) * x * y + AT(f32, p.im, global_id);
    x = next_x;
  }
  AT(i32, p.steps, global_id) = taken;
}
