// The gradient of a convolution's weights as a matrix product whose right operand is never built: a row is a filter, a
// column is one of its weights, and k counts through the images and, faster, their steps. Tiles are TILE_M by TILE_N.

#include "portable/convolution_parameters.h"

struct Tile {
  u64 positions;  // Its group's channels, in the first image,
  u64 steps;      // and likewise its first filter.
  i64 out_index;  // The number of its first element in the target.
  i64 first_k;
  i32 first_weight;
  i32 rows;
  i32 columns;
  i32 depth;
};

// Neighbouring workgroups take the same steps, which they share through the L2 cache.
FUNCTION Tile tile_of(FilterGradientParameters c, u32 number) {
  const u32 tile_rows = (u32(c.filters) + u32(TILE_M - 1)) / u32(TILE_M);
  const u32 tile_columns = (u32(c.weights) + u32(TILE_N - 1)) / u32(TILE_N);
  const i32 filter_number = i32(number % tile_rows) * TILE_M;
  const u32 layer = number / tile_rows / tile_columns;
  const i64 group = i64(layer % u32(c.groups));

  Tile tile;
  tile.positions = c.positions + u64(group * c.position_stride[1]);
  tile.steps = c.steps + u64(group * c.step_stride[1] + i64(filter_number) * c.step_stride[2]);
  tile.first_weight = i32(number / tile_rows % tile_columns) * TILE_N;
  tile.out_index = (i64(layer) * i64(c.filters) + i64(filter_number)) * i64(c.weights) + i64(tile.first_weight);
  tile.first_k = i64(layer / u32(c.groups)) * i64(c.chunk);
  tile.rows = smaller(c.filters - filter_number, TILE_M);
  tile.columns = smaller(c.weights - tile.first_weight, TILE_N);
  tile.depth = how_many(c.depth - tile.first_k, c.chunk);
  return tile;
}

// A value of k, in digits.
struct Step {
  i32 image;
  i32 y;
  i32 x;
};

FUNCTION Step step_of(FilterGradientParameters c, i64 k) {
  const u64 line = quotient(u64(k), u64(c.across.outputs));
  const u64 image = quotient(line, u64(c.down.outputs));
  Step at = {i32(image), i32(line - image * u64(c.down.outputs)), i32(u64(k) - line * u64(c.across.outputs))};
  return at;
}

// Adding with carries spares each round the divisions.
FUNCTION Step advanced(FilterGradientParameters c, Step at, Step by) {
  const bool next_line = at.x + by.x >= c.across.outputs;
  at.x += by.x - (next_line ? c.across.outputs : 0);
  at.y += by.y + (next_line ? 1 : 0);
  const bool next_image = at.y >= c.down.outputs;
  at.y -= next_image ? c.down.outputs : 0;
  at.image += by.image + (next_image ? 1 : 0);
  return at;
}

// Where the tile's first filter has this step.
FUNCTION u64 address_of(FilterGradientParameters c, Tile tile, Step at) {
  return tile.steps +
         u64(i64(at.image) * c.step_stride[0] + i64(at.y) * c.down.out_stride + i64(at.x) * c.across.out_stride);
}

// A position, or the way from one to another. Coordinates wrap, so one comparison tests both edges.
struct Position {
  u64 address;
  u32 y;
  u32 x;
};

FUNCTION Position position_of(FilterGradientParameters c, u64 plane, i32 y, i32 x) {
  Position position = {plane + u64(i64(y) * c.down.source_stride + i64(x) * c.across.source_stride), u32(y), u32(x)};
  return position;
}

// Where a step's first tap lies in the first channel.
FUNCTION Position window_of(FilterGradientParameters c, Tile tile, Step at) {
  return position_of(c, tile.positions + u64(i64(at.image) * c.position_stride[0]),
                     at.y * c.down.stride - c.down.padding, at.x * c.across.stride - c.across.padding);
}

// The way from there to a column's channel and tap. For a column past the end, it leads outside the image.
FUNCTION Position reach_of(FilterGradientParameters c, Tile tile, i32 column) {
  const u32 weight = u32(tile.first_weight + column);
  const u32 line = weight / u32(c.across.taps);
  Position reach =
      position_of(c, u64(i64(line / u32(c.down.taps)) * c.position_stride[2]),
                  i32(line % u32(c.down.taps)) * c.down.dilation, i32(weight % u32(c.across.taps)) * c.across.dilation);
  if (column >= tile.columns) reach.y = 2u * u32(POSITION_LIMIT);
  return reach;
}

FUNCTION bool is_inside(FilterGradientParameters c, Position window, Position reach) {
  return both(window.y + reach.y < u32(c.down.extent), window.x + reach.x < u32(c.across.extent));
}
