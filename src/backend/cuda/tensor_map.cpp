// Describing matrices to Hopper's copy engine.

#include <bit>

#include "backend/cuda/driver.hpp"

namespace numcore::cuda {
namespace {

/// The engine only moves bits, unless it is to round them.
CUtensorMapDataType element_type_of(const gpu::BoxedMatrices& matrices) {
  switch (size_of(matrices.dtype)) {
    case 1: return CU_TENSOR_MAP_DATA_TYPE_UINT8;
    case 2: return CU_TENSOR_MAP_DATA_TYPE_UINT16;
    case 4: return matrices.rounds_to_tf32 ? CU_TENSOR_MAP_DATA_TYPE_TFLOAT32 : CU_TENSOR_MAP_DATA_TYPE_UINT32;
    default: return CU_TENSOR_MAP_DATA_TYPE_UINT64;
  }
}

}  // namespace

gpu::TensorMap CudaDriver::map_of(const gpu::BoxedMatrices& matrices) const {
  const auto extents = std::bit_cast<std::array<cuuint64_t, 3>>(matrices.extents);
  const auto strides = std::bit_cast<std::array<cuuint64_t, 2>>(matrices.strides);
  const std::array<cuuint32_t, 3> box{static_cast<cuuint32_t>(128 / size_of(matrices.dtype)),
                                      static_cast<cuuint32_t>(matrices.box_rows), 1};
  const std::array<cuuint32_t, 3> steps{1, 1, 1};
  const CurrentContext current(context_);
  CUtensorMap map{};
  api_.check(api_.cuTensorMapEncodeTiled(
                 &map, element_type_of(matrices), 3, std::bit_cast<void*>(bits(matrices.address)), extents.data(),
                 strides.data(), box.data(), steps.data(), CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
                 CU_TENSOR_MAP_L2_PROMOTION_L2_256B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE),
             "cuTensorMapEncodeTiled");
  return std::bit_cast<gpu::TensorMap>(map);
}

}  // namespace numcore::cuda
