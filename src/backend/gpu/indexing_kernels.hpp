// The kernels that scatter, sort, compact and search, and what their planners share.
#pragma once

#include "backend/gpu/gpu_backend.hpp"
#include "backend/gpu/planning.hpp"

namespace numcore::gpu {

namespace block {
#include "portable/indexing_parameters.h"
}  // namespace block

namespace kernels {

inline constexpr Kernel scatter_keys =
    describe<block::ScatterParameters>("scatter_keys", Primitive::scatter, "portable/scatter.h");
inline constexpr Kernel scatter_store =
    describe<block::ScatterParameters>("scatter_store", Primitive::scatter, "portable/scatter.h");
inline constexpr Kernel scatter_add =
    describe<block::ScatterParameters>("scatter_add", Primitive::scatter, "portable/scatter.h");
inline constexpr Kernel scatter_extreme =
    describe<block::ScatterParameters>("scatter_extreme", Primitive::scatter, "portable/scatter.h");
inline constexpr Kernel scatter_fold =
    describe<block::FoldParameters>("scatter_fold", Primitive::scatter, "portable/fold.h");
inline constexpr Kernel sort_tiny =
    describe<block::SortParameters>("sort_tiny", Primitive::sort, "portable/sort_tiny.h");
inline constexpr Kernel sort_short =
    describe<block::SortParameters>("sort_short", Primitive::sort, "portable/sort_short.h");
inline constexpr Kernel radix_count =
    describe<block::RadixParameters>("radix_count", Primitive::sort, "portable/radix_count.h");
inline constexpr Kernel radix_move =
    describe<block::RadixParameters>("radix_move", Primitive::sort, "portable/radix_move.h");
inline constexpr Kernel select = describe<block::SelectParameters>("select", Primitive::sort, "portable/select.h");
inline constexpr Kernel tally = describe<block::CompactParameters>("tally", Primitive::compact, "portable/compact.h");
inline constexpr Kernel compact =
    describe<block::CompactParameters>("compact", Primitive::compact, "portable/compact.h");
inline constexpr Kernel search = describe<block::SearchParameters>("search", Primitive::search, "portable/search.h");

inline constexpr std::array indexing{&scatter_keys, &scatter_store, &scatter_add, &scatter_extreme, &scatter_fold,
                                     &sort_tiny,    &sort_short,    &radix_count, &radix_move,      &select,
                                     &tally,        &compact,       &search};

}  // namespace kernels

/// The workgroups of a kernel that follows this many indices.
[[nodiscard]] inline std::int64_t groups_for_indices(std::int64_t count) {
  return ceil_div(count, std::int64_t{INDEXING_THREADS} * INDEX_STEPS);
}

/// Zero for a null tensor.
[[nodiscard]] block::KeyCode key_code(DType dtype, bool descending);
/// The variant of a kernel that reads elements of `dtype` as keys.
[[nodiscard]] Variant keyed(const Kernel& kernel, DType dtype);

/// A stable sort of the rows of a row-major matrix.
struct SortPlan {
  const Tensor& source;
  bool descending;
  int key_bits;  ///< Any higher ones are the same in all keys.
  /// Either may be null. Rows of up to a tile may be cut short in them.
  const Tensor* values;
  const Tensor* positions;
};

void sort_rows(GpuBackend& backend, const SortPlan& plan);

}  // namespace numcore::gpu
