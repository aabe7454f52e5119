// A convolution as a matrix product whose right operand is never built: a row is a filter, a column is a pixel of the
// output, and k counts through the taps and, fastest, the channels. Tiles are TILE_M by TILE_N.

#include "portable/convolution_parameters.h"

struct Tile {
  u64 weights;        // The first that it reads,
  i64 weight_stride;  // and the step from filter to filter.
  u64 source;         // Its group's channels, in the first image.
  u64 bias;           // That of its first filter, or 0 if it has none to add.
  u64 target;         // Its first filter's results, in the first image.
  u64 first_pixel;
  i32 rows;
  i32 columns;
  i32 first_k;
  i32 depth;
};

// Neighbouring workgroups take the same pixels, which they share through the L2 cache.
FUNCTION Tile tile_of(ConvolutionParameters c, u32 number, i32 bytes) {
  const i64 pixels = c.images * i64(c.down.outputs) * i64(c.across.outputs);
  const i32 depth = c.down.taps * c.across.taps * c.channels;
  const u32 tile_rows = (u32(c.filters) + u32(TILE_M - 1)) / u32(TILE_M);
  const u32 tile_columns = u32((pixels + i64(TILE_N - 1)) / i64(TILE_N));
  const i32 row = i32(number % tile_rows) * TILE_M;
  const u32 layer = number / tile_rows / tile_columns;
  const i64 group = i64(layer % u32(c.groups));
  const i32 split = i32(layer / u32(c.groups));
  const i64 first_filter = group * i64(c.filters) + i64(row);

  Tile tile;
  tile.first_k = split * c.chunk;
  tile.depth = smaller(depth - tile.first_k, c.chunk);
  tile.first_pixel = u64(number / tile_rows % tile_columns) * u64(TILE_N);
  tile.rows = smaller(c.filters - row, TILE_M);
  tile.columns = how_many(pixels - i64(tile.first_pixel), TILE_N);
  tile.weight_stride = i64(depth) * i64(bytes);
  tile.weights = c.weights + u64(first_filter * tile.weight_stride + i64(tile.first_k) * i64(bytes));
  tile.source = c.source + u64(group * c.source_group_stride);
  tile.bias = c.bias != u64(0) && split == 0 ? c.bias + u64(first_filter * i64(bytes)) : u64(0);
  tile.target = c.target + u64(first_filter * c.out_filter_stride + i64(split) * c.out_split_stride);
  return tile;
}

struct Pixel {
  i64 image;
  i32 y;
  i32 x;
};

FUNCTION Pixel pixel_of(ConvolutionParameters c, Tile tile, i32 column) {
  const u64 number = tile.first_pixel + u64(column);
  const u64 line = quotient(number, u64(c.across.outputs));
  const u64 image = quotient(line, u64(c.down.outputs));
  Pixel pixel = {i64(image), i32(line - image * u64(c.down.outputs)), i32(number - line * u64(c.across.outputs))};
  return pixel;
}

// Where a column's result for the tile's first filter goes.
FUNCTION u64 target_of(ConvolutionParameters c, Tile tile, i32 column) {
  const Pixel pixel = pixel_of(c, tile, column);
  return tile.target +
         u64(pixel.image * c.out_image_stride + i64(pixel.y) * c.down.out_stride + i64(pixel.x) * c.across.out_stride);
}

FUNCTION T bias_of(Tile tile, i32 row, i32 dtype) {
  if (tile.bias == u64(0)) return T(0);
  return decode_part(load_bits(tile.bias + u64(row * bytes_of(dtype)), bytes_of(dtype)), dtype);
}

// A place in the source, or a step from one place to another. Positions wrap, so one comparison tests both edges.
struct Position {
  u64 address;
  u32 y;
  u32 x;
};

// Where a column's first tap lies. For a column past the end, no tap is inside the image.
FUNCTION Position window_of(ConvolutionParameters c, Tile tile, i32 column) {
  const Pixel pixel = pixel_of(c, tile, column);
  const i32 y = pixel.y * c.down.stride - c.down.padding;
  const i32 x = pixel.x * c.across.stride - c.across.padding;
  Position window = {tile.source + u64(pixel.image * c.source_image_stride + i64(y) * c.down.source_stride +
                                       i64(x) * c.across.source_stride),
                     column < tile.columns ? u32(y) : u32(POSITION_LIMIT), u32(x)};
  return window;
}

// A value of k, in digits.
struct Tap {
  i32 y;
  i32 x;
  i32 channel;
};

FUNCTION Tap tap_of(ConvolutionParameters c, i32 k) {
  const u32 number = u32(k) / u32(c.channels);
  Tap tap = {i32(number / u32(c.across.taps)), i32(number % u32(c.across.taps)), i32(u32(k) % u32(c.channels))};
  return tap;
}

// Adding with carries spares each slice the divisions.
FUNCTION Tap advanced(ConvolutionParameters c, Tap tap, Tap step) {
  const bool next_tap = tap.channel + step.channel >= c.channels;
  tap.channel += step.channel - (next_tap ? c.channels : 0);
  tap.x += step.x + (next_tap ? 1 : 0);
  const bool next_line = tap.x >= c.across.taps;
  tap.x -= next_line ? c.across.taps : 0;
  tap.y += step.y + (next_line ? 1 : 0);
  return tap;
}

// The step from a window's first tap to this one. From a tap past the last, it leads outside the image.
FUNCTION Position reach_of(ConvolutionParameters c, Tap tap, i32 bytes) {
  const u32 y = u32(tap.y) * u32(c.down.dilation);
  const u32 x = u32(tap.x) * u32(c.across.dilation);
  Position reach = {
      u64(y) * u64(c.down.source_stride) + u64(x) * u64(c.across.source_stride) + u64(tap.channel) * u64(bytes),
      tap.y < c.down.taps ? y : 2u * u32(POSITION_LIMIT), x};
  return reach;
}

FUNCTION bool is_inside(ConvolutionParameters c, Position window, Position reach) {
  return both(window.y + reach.y < u32(c.down.extent), window.x + reach.x < u32(c.across.extent));
}

#ifdef INPUT

// `target` is that of the column; the output is f32 or INPUT.
FUNCTION void store_pixel(ConvolutionParameters c, Tile tile, u64 target, i32 row, f32 sum) {
  const u64 address = target + u64(i64(row) * c.out_filter_stride);
  sum += bias_of(tile, row, INPUT);
  if (c.out_dtype == DTYPE_F32) {
    AT(f32, address, 0) = sum;
  } else {
    AT(u16, address, 0) = u16(rounded_pair(sum, sum));
  }
}

// The same for 8 pixels of a packed output.
FUNCTION void store_pixels(ConvolutionParameters c, Tile tile, u64 target, i32 row, Run run) {
  const f32 bias = bias_of(tile, row, INPUT);
  UNROLL
  for (i32 i = 0; i < 8; ++i) run.sum[i] += bias;
  store_wide(target + u64(i64(row) * c.out_filter_stride), narrowed(run));
}

#endif
