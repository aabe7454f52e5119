// Launches for Gather.

#include <bit>

#include "backend/gpu/gpu_backend.hpp"
#include "backend/gpu/planning.hpp"

namespace numcore::gpu {

void GpuBackend::run(const Gather& gather) {
  // The loops see the source as broadcast along the axis; the kernel adds the step along it.
  const Tensor first_slice = narrow(gather.source, gather.axis, 0, 1);
  const std::array tensors{&gather.out, &first_slice, &gather.indices};
  const LoopNest<3> nest(gather.out.shape(), tensors);
  const std::int64_t bytes = element_bytes(gather.out.dtype());
  const Tensor fault = fault_record();

  block::GatherParameters parameters{};
  parameters.target = bits(address_of(gather.out));
  parameters.source = bits(address_of(gather.source));
  parameters.indices = bits(address_of(gather.indices));
  parameters.fault = bits(address_of(fault));
  parameters.operation = std::bit_cast<std::uint64_t>(gather.operation);
  parameters.count = static_cast<std::uint64_t>(gather.out.size());
  parameters.axis_extent = gather.source.shape()[gather.axis];
  parameters.axis_stride = gather.source.strides()[gather.axis] * bytes;
  parameters.bytes = static_cast<std::int32_t>(bytes);
  parameters.index_dtype = code_of(gather.indices.dtype());
  parameters.rank = write_loops(parameters.loops, nest, tensors);

  Variant variant(kernels::gather);
  variant.hint("BYTES", bytes).hint("INDEX_DTYPE", gather.indices.dtype()).loops(nest.rank());
  launch(choose(variant, gather.out.size()), ceil_div(gather.out.size(), kernels::gather.threads), parameters,
         {&gather.source, &gather.indices}, {&gather.out, &fault});
}

}  // namespace numcore::gpu
