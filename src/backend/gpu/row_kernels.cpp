// Launches for Normalize.

#include <bit>

#include "backend/gpu/gpu_backend.hpp"
#include "backend/gpu/lines.hpp"

namespace numcore::gpu {

namespace block {
#include "portable/normalize_parameters.h"
}  // namespace block

namespace {

constexpr Kernel normalize_kernel = kernels::describe<block::NormalizeParameters>(
    "normalize", Primitive::normalize, "portable/normalize.h", NORMALIZE_THREADS);

constexpr std::array row_kernels{&normalize_kernel};
const KernelFamily row_family(row_kernels);

std::uint64_t address_or_zero(const Tensor* x) { return x != nullptr ? bits(address_of(*x)) : 0; }
std::int64_t row_bytes(const Tensor* x) { return x != nullptr ? x->strides()[0] * element_bytes(x->dtype()) : 0; }

/// Whether every row of every operand is whole, aligned packs. A vector's pack may be twice as wide.
bool moves_in_packs(const Normalize& normalize, std::int64_t pack, DType vector_dtype) {
  bool aligned = normalize.source.shape()[1] % pack == 0 && pack * element_bytes(vector_dtype) <= 2 * pack_bytes;
  for (const Tensor* matrix : {&normalize.source, normalize.residual}) {
    aligned = aligned && (address_or_zero(matrix) | static_cast<std::uint64_t>(row_bytes(matrix))) % pack_bytes == 0;
  }
  return aligned && (address_or_zero(normalize.weight) | address_or_zero(normalize.bias)) % pack_bytes == 0;
}

}  // namespace

void GpuBackend::run(const Normalize& normalize) {
  const Tensor& source = normalize.source;
  const DType compute = compute_type(source.dtype());
  const std::int64_t length = source.shape()[1];
  const std::int64_t pack = pack_bytes / element_bytes(source.dtype());
  // The split depends on the length alone. Threads take 16 elements each until a row has the whole workgroup.
  const std::int64_t lanes = LinePlan::power_of_two_from(ceil_div(length, 16), NORMALIZE_THREADS);
  const std::int64_t items = std::min<std::int64_t>(NORMALIZE_ITEMS, round_up(ceil_div(length, lanes), pack));
  const Tensor* vector = normalize.weight != nullptr ? normalize.weight : normalize.bias;
  const DType vector_dtype = (vector != nullptr ? *vector : source).dtype();

  const block::NormalizeParameters parameters{.target = address_or_zero(&normalize.out),
                                              .source = address_or_zero(&source),
                                              .residual = address_or_zero(normalize.residual),
                                              .sum = address_or_zero(normalize.sum),
                                              .weight = address_or_zero(normalize.weight),
                                              .bias = address_or_zero(normalize.bias),
                                              .epsilon = encode("normalize", normalize.epsilon, compute).words[0],
                                              .rows = source.shape()[0],
                                              .source_stride = row_bytes(&source),
                                              .residual_stride = row_bytes(normalize.residual),
                                              .row_length = static_cast<std::int32_t>(length),
                                              .normalizer = static_cast<std::int32_t>(normalize.normalizer),
                                              .parts = (normalize.weight != nullptr ? WITH_WEIGHT : 0) |
                                                       (normalize.bias != nullptr ? WITH_BIAS : 0) |
                                                       (normalize.residual != nullptr ? WITH_RESIDUAL : 0),
                                              .dtype = code_of(source.dtype()),
                                              .vector_dtype = code_of(vector_dtype),
                                              .lane_bits = std::countr_zero(static_cast<std::uint64_t>(lanes)),
                                              .items = static_cast<std::int32_t>(items),
                                              .rounds = static_cast<std::int32_t>(ceil_div(length, lanes * items))};

  const bool packed = moves_in_packs(normalize, pack, vector_dtype);
  Variant variant(normalize_kernel);
  variant.require("COMPUTE", compute).hint("NORMALIZER", parameters.normalizer).hint("PARTS", parameters.parts);
  variant.hint("DTYPE", source.dtype()).hint("VECTOR_DTYPE", vector_dtype);
  variant.hint("LANE_BITS", parameters.lane_bits).hint("ITEMS", items).hint("IN_ROUNDS", parameters.rounds > 1);
  variant.hint("VECTOR", packed ? pack : 1).hint("ACCESS", token_of(packed_if(packed)));
  launch(choose(variant, source.size()), ceil_div(parameters.rows, NORMALIZE_THREADS / lanes), parameters,
         {&source, normalize.residual, normalize.weight, normalize.bias}, {&normalize.out, normalize.sum});
}

void list_row_kernels(const Capabilities& /*device*/, std::vector<diagnostics::KernelInfo>& list) {
  list.push_back({normalize_kernel.name, normalize_kernel.primitive});
}

}  // namespace numcore::gpu
