// A convolution whose filters each read one channel.
//
// A thread computes ROWS results, one above the other, and its neighbours the next columns, so that loads are
// coalesced. The taps of those results overlap, and each value is loaded once for them all. Memory bandwidth bounds it.

#include "portable/elements.h"

#include "portable/convolution_parameters.h"

#ifndef EXACT
#define ROWS 1
#define TAPS_DOWN p.down.taps
#define TAPS_ACROSS p.across.taps
#define DTYPE p.dtype
#endif

#define THREADS 256

// With several ROWS the dilation down is 1, and these many rows of the source lie under them.
#define SPAN ((ROWS - 1) * STRIDE_DOWN + TAPS_DOWN)

PARAMS_FROM(ConvolutionParameters)

KERNEL(THREADS) {
  const u64 strips = u64((u32(p.down.outputs) + u32(ROWS - 1)) / u32(ROWS));
  const u64 planes = u64(p.groups) * u64(p.filters);
  const u64 strip = quotient(global_id, u64(p.across.outputs));
  const u64 plane = quotient(strip, strips);
  const u64 image = quotient(plane, planes);
  if (image >= u64(p.images)) return;
  const i32 column = i32(global_id - strip * u64(p.across.outputs));
  const i32 row = i32(strip - plane * strips) * ROWS;
  const u32 number = u32(plane - image * planes);
  const u32 group = p.filters == 1 ? number : number / u32(p.filters);

  const i32 bytes = bytes_of(DTYPE);
  const i32 top = row * p.down.stride - p.down.padding;
  const u64 source = p.source + u64(i64(image) * p.source_image_stride + i64(group) * p.source_group_stride +
                                    i64(top) * p.down.source_stride);
  const u64 weights = p.weights + u64(number) * u64(TAPS_DOWN * TAPS_ACROSS * bytes);

  T sums[ROWS];
  UNROLL
  for (i32 i = 0; i < ROWS; ++i) sums[i] = T(0);
  UNROLL_IF_EXACT
  for (i32 across = 0; across < TAPS_ACROSS; ++across) {
    const i32 x = column * p.across.stride + across * p.across.dilation - p.across.padding;
    const u64 line = source + u64(i64(x) * p.across.source_stride);
    const u32 height = u32(x) < u32(p.across.extent) ? u32(p.down.extent) : 0u;
#if ROWS > 1
    T values[SPAN];
    UNROLL
    for (i32 y = 0; y < SPAN; ++y) {
      values[y] = T(0);
      if (u32(top + y) < height) values[y] = load(line + u64(i64(y) * p.down.source_stride), DTYPE);
    }
#endif
    UNROLL_IF_EXACT
    for (i32 down = 0; down < TAPS_DOWN; ++down) {
      const T weight = load(weights + u64((down * TAPS_ACROSS + across) * bytes), DTYPE);
#if ROWS > 1
      UNROLL
      for (i32 i = 0; i < ROWS; ++i) sums[i] = multiply_add(weight, values[i * STRIDE_DOWN + down], sums[i]);
#else
      const i32 y = down * p.down.dilation;
      T value = T(0);
      if (u32(top + y) < height) value = load(line + u64(i64(y) * p.down.source_stride), DTYPE);
      sums[0] = multiply_add(weight, value, sums[0]);
#endif
    }
  }

  T bias = T(0);
  if (p.bias != u64(0)) bias = load(p.bias + u64(number) * u64(bytes), DTYPE);
  const u64 target = p.target + u64(i64(image) * p.out_image_stride + i64(number) * p.out_filter_stride +
                                    i64(row) * p.down.out_stride + i64(column) * p.across.out_stride);
  UNROLL
  for (i32 i = 0; i < ROWS; ++i) {
    if (row + i < p.down.outputs) store(target + u64(i64(i) * p.down.out_stride), DTYPE, sums[i] + bias);
  }
}
