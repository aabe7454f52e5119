// Launches for Gather.

#include <bit>

#include "backend/gpu/indexing_kernels.hpp"

namespace numcore::gpu {
namespace {

enum Operand : std::size_t { out_operand, source_operand, indices_operand };

/// How many elements can move as one, which is more than one only where an index chooses a dense, aligned row.
std::int64_t elements_in_pack(const Gather& gather, const LoopNest<3>& nest) {
  if (nest.inner().strides[indices_operand] != 0) return 1;
  std::int64_t vector = pack_bytes / element_bytes(gather.out.dtype());
  const auto fits = [&] {
    return nest.inner().extent % vector == 0 && gather.source.strides()[gather.axis] % vector == 0 &&
           is_packable(gather.out, nest, out_operand, vector) &&
           is_packable(gather.source, nest, source_operand, vector);
  };
  while (vector > 1 && !fits()) vector /= 2;
  return vector;
}

}  // namespace

void GpuBackend::run(const Gather& gather) {
  // The loops see the source as broadcast along the axis; the kernel adds the step along it.
  const Tensor first_slice = narrow(gather.source, gather.axis, 0, 1);
  const std::array tensors{&gather.out, &first_slice, &gather.indices};
  LoopNest<3> nest(gather.out.shape(), tensors);
  const std::int64_t vector = elements_in_pack(gather, nest);
  nest.inner().extent /= vector;
  for (std::int64_t& stride : nest.inner().strides) stride *= vector;
  const std::int64_t bytes = element_bytes(gather.out.dtype());
  const Tensor fault = fault_record();

  block::GatherParameters parameters{};
  parameters.target = bits(address_of(gather.out));
  parameters.source = bits(address_of(gather.source));
  parameters.indices = bits(address_of(gather.indices));
  parameters.fault = bits(address_of(fault));
  parameters.operation = std::bit_cast<std::uint64_t>(gather.operation);
  parameters.count = static_cast<std::uint64_t>(nest.size());
  parameters.axis_extent = gather.source.shape()[gather.axis];
  parameters.axis_stride = gather.source.strides()[gather.axis] * bytes;
  parameters.bytes = static_cast<std::int32_t>(bytes * vector);
  parameters.index_dtype = code_of(gather.indices.dtype());
  parameters.rank = write_loops(parameters.loops, nest, tensors);

  Variant variant(kernels::gather);
  variant.hint("BYTES", bytes * vector).hint("INDEX_DTYPE", gather.indices.dtype()).loops(nest.rank());
  launch(choose(variant, gather.out.size()), groups_for_indices(nest.size()), parameters,
         {&gather.source, &gather.indices}, {&gather.out, &fault});
}

}  // namespace numcore::gpu
