// The parameter blocks of the convolutions. What parameters.h says of blocks holds here.

// No position in a padded image reaches this.
#define POSITION_LIMIT 0x40000000

// Tap k of output o reads position o * stride + k * dilation - padding, or a zero if that is outside the image.
struct WindowAxis {
  i64 source_stride;
  i64 out_stride;
  i32 extent;
  i32 outputs;
  i32 taps;
  i32 stride;
  i32 dilation;
  i32 padding;
};

// The weights are row-major [group][filter][tap down][tap across][channel], and the source has its channels adjacent.
struct ConvolutionParameters {
  WindowAxis down;
  WindowAxis across;
  u64 source;
  u64 weights;
  u64 bias;  // 0 if there is none.
  u64 target;
  i64 source_image_stride;
  i64 source_group_stride;
  i64 out_image_stride;
  i64 out_filter_stride;
  i64 out_split_stride;  // Each split sums over `chunk` of a filter's weights.
  i64 images;
  i32 groups;
  i32 filters;   // In each group,
  i32 channels;  // and likewise.
  i32 chunk;
  i32 splits;
  i32 dtype;
  i32 out_dtype;
  i32 out_is_packed;  // Whether each 8 pixels of the output are adjacent and aligned.
};

#define CHANNEL_RUN_PACKS 4  // The packs of 16 bytes that one thread gathers.

// The source is [image][group][channel][y][x], and the target row-major [image][group][y][x][pack].
struct PackChannelsParameters {
  u64 target;
  u64 source;
  i64 extent[5];
  i64 stride[5];
};

#define FILTER_DOTS 9  // The weights whose gradients one workgroup sums, if they are dot products.

// An axis's `source_stride` is that of the positions, and its `outputs` and `out_stride` are those of the steps. The
// target is row-major [split][group][filter][channel][tap down][tap across].
struct FilterGradientParameters {
  WindowAxis down;
  WindowAxis across;
  u64 positions;
  u64 steps;
  u64 target;
  i64 position_stride[3];  // Of images, groups and channels,
  i64 step_stride[3];      // and of images, groups and filters.
  i64 depth;               // The steps of all images. Each split sums over `chunk` of them.
  i32 groups;
  i32 filters;  // In each group.
  i32 weights;  // In each filter.
  i32 chunk;
  i32 dtype;
  i32 out_dtype;
};
