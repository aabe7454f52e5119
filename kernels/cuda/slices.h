// How operands of the dtype INPUT reach the tensor cores: through shared memory, in slices of 128 bytes along k, which
// four warps copy together. An operand is contiguous along one axis, with rows aligned to 16 bytes; only 16-bit ones
// may be contiguous along their outer axis, since only those can be transposed as they are loaded.

#include "cuda/swizzle.h"
#include "cuda/tensor_core.h"

constexpr i32 threads = 128;
constexpr i32 input_bytes = INPUT == DTYPE_F32 ? 4 : INPUT == DTYPE_I8 ? 1 : 2;
constexpr i32 row_bytes = 128;
constexpr i32 slice_depth = row_bytes / input_bytes;

extern __shared__ __align__(1024) u8 shared_memory[];

FUNCTION u32 shared_start() { return u32(__cvta_generic_to_shared(shared_memory)); }

// One operand's part of the pipeline. With `AlongK`, a stored row is one outer position. Without, it is one k, and
// the outer axis is cut into panels of 64 that follow each other.
template <i32 Extent, bool AlongK>
class Stream {
 public:
  __device__ Stream(u64 corner, i64 row_stride, i32 outer)
      : row_stride_(row_stride), source_(corner + first_row() * row_stride_ + chunk() * 16), outer_(outer) {}

  // Starts copying the next slice, of which `depth` along k exists. A `Whole` slice has no edge to look out for.
  template <bool Whole>
  __device__ void fetch(u32 slice, i32 depth) {
    const u32 target = slice + chunk_offset(first_row(), chunk());
    UNROLL
    for (i32 stored = 0; stored < Extent; stored += threads / 8) {
      const i32 row = AlongK ? stored : stored % 64;
      const i32 panel = AlongK ? 0 : stored / 64;
      const i32 along = (AlongK ? min(depth, slice_depth) : outer_ - 64 * panel) * input_bytes - chunk() * 16;
      const i32 bytes = first_row() + row < (AlongK ? outer_ : depth) ? max(min(along, 16), 0) : 0;
      copy_chunk(target + stored * row_bytes, source_ + row * row_stride_ + panel * row_bytes, Whole ? 16 : bytes);
    }
    source_ += AlongK ? row_bytes : slice_depth * row_stride_;
  }

  // 16 outer positions from `outer`, and step number `step` of 32 bytes along k. The words of the left operand
  // alternate between the two halves of the outer positions; those of the right one between the halves of k.
  template <bool Left>
  __device__ static Fragment fragment(u32 slice, u32 outer, u32 step) {
    const u32 row = local_id & 7;
    const u32 outer_half = (local_id >> (Left ? 3 : 4)) & 1;
    const u32 k_half = (local_id >> (Left ? 4 : 3)) & 1;
    const u32 position = outer + 8 * outer_half;
    return load_fragment<!AlongK>(
        slice + (AlongK ? chunk_offset(position + row, 2 * step + k_half)
                        : chunk_offset(position / 64 * 64 + 16 * step + 8 * k_half + row, position / 8)));
  }

 private:
  __device__ static i32 chunk() { return local_id & 7; }
  __device__ static i32 first_row() { return local_id >> 3; }

  i64 row_stride_;
  u64 source_;
  i32 outer_;
};
