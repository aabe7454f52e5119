// The reduction kernel, for the other planners.
#pragma once

#include "backend/gpu/gpu_backend.hpp"
#include "backend/gpu/lines.hpp"

namespace numcore::gpu {

/// A reduction as portable/reducers.h takes it.
struct ReducerSettings {
  const char* reducer;
  bool option;
  std::uint64_t divisor;
};

[[nodiscard]] ReducerSettings settings_of(Reducer reducer, DType compute, std::int64_t terms, double divisor,
                                          bool square_root);

/// All that decides in which order a reduction combines its terms.
struct ReduceOrder {
  LinePlan plan;
  std::int64_t pack;  ///< How many adjacent terms go to one thread.
};

/// That of a `Reduce` of a row-major tensor.
[[nodiscard]] ReduceOrder order_of_row_major(const Shape& shape, DType dtype, AxisSet axes);

/// One launch of a reduction. Each but the last leaves partial results for the next.
struct ReducePass {
  const LinePlan& plan;
  const Tensor* partials;  ///< What it merges; null in the first.
  const Tensor& target;
};

void for_each_pass(GpuBackend& backend, std::string_view operation, LinePlan plan, const Tensor& out,
                   FunctionRef<void(const ReducePass&)> launch);

/// A matrix product as one dot product for each result: the fastest way when there are few rows or columns.
void launch_dots(GpuBackend& backend, const Matmul& matmul);

/// Adds up the sums, [matrix][split][m * n], that the splits of a product's k have left, and completes the product.
void launch_split_sums(GpuBackend& backend, const Tensor& sums, const Matmul& matmul);

}  // namespace numcore::gpu
