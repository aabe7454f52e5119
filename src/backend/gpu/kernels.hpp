// The GPU kernels, and their parameter blocks as the host sees them.
#pragma once

#include <array>
#include <cstdint>

#include "backend/gpu/variant.hpp"

namespace numcore::gpu {

namespace block {

using i32 = std::int32_t;
using u32 = std::uint32_t;
using i64 = std::int64_t;
using u64 = std::uint64_t;

#include "portable/parameters.h"

#include "portable/gemm_parameters.h"

}  // namespace block

namespace kernels {

template <class Parameters>
constexpr Kernel describe(const char* name, Primitive primitive, const char* file, std::uint32_t threads = 256) {
  if constexpr (requires(Parameters p) { p.loops; }) {
    return {name, primitive, file, threads, sizeof(Parameters), sizeof(Parameters::loops) / LOOP_LIMIT};
  } else {
    return {name, primitive, file, threads, sizeof(Parameters), 0};
  }
}

inline constexpr Kernel map = describe<block::MapParameters>("map", Primitive::map, "portable/map.h");
inline constexpr Kernel copy = describe<block::MapParameters>("copy", Primitive::copy, "portable/map.h");
inline constexpr Kernel copy_transposed =
    describe<block::TransposeParameters>("copy_transposed", Primitive::copy, "portable/transpose.h");
inline constexpr Kernel gather = describe<block::GatherParameters>("gather", Primitive::gather, "portable/gather.h");
inline constexpr Kernel reduce = describe<block::ReduceParameters>("reduce", Primitive::reduce, "portable/reduce.h");
inline constexpr Kernel scan = describe<block::ScanParameters>("scan", Primitive::scan, "portable/scan.h");
inline constexpr Kernel dot = describe<block::ReduceParameters>("dot", Primitive::matmul, "portable/reduce.h");
inline constexpr Kernel gemm = describe<block::GemmParameters>("gemm", Primitive::matmul, "portable/gemm.h");
inline constexpr Kernel gemm_tensor_core =
    describe<block::GemmParameters>("gemm_tensor_core", Primitive::matmul, "cuda/gemm_tensor_core.cu", 128);
inline constexpr Kernel gemm_cooperative =
    describe<block::GemmParameters>("gemm_cooperative", Primitive::matmul, "vulkan/gemm_cooperative.comp", 128);

// These are generated for each program. Their sizes are those of the members that come before the program's own.
inline constexpr Kernel fused{"fused", Primitive::map, "portable/fused.h", 256, 16, 0};
inline constexpr Kernel fused_reduce{
    "fused_reduce", Primitive::reduce, "portable/fused_reduce.h", LINE_THREADS, 24 + sizeof(block::LineSplit), 0};

inline constexpr std::array generated{&fused, &fused_reduce};

/// Those that every GPU runs.
inline constexpr std::array portable{&map, &copy, &copy_transposed, &gather, &reduce, &scan, &dot, &gemm};

}  // namespace kernels
}  // namespace numcore::gpu
