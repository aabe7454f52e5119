#include "backend/gpu/indexing_kernels.hpp"

#include "backend/ordering.hpp"

namespace numcore::gpu {
namespace {

const KernelFamily indexing_family(kernels::indexing);

}  // namespace

block::KeyCode key_code(DType dtype, bool descending) {
  const Ordering ordering = Ordering::of(dtype, descending);
  return {ordering.sign_bit, ordering.greatest, ordering.flip, static_cast<std::int32_t>(size_of(dtype)),
          ordering.is_float ? 1 : 0};
}

Variant keyed(const Kernel& kernel, DType dtype) {
  Variant variant(kernel);
  variant.require("KEY_BYTES", size_of(dtype) == 8 ? 8 : 4);
  variant.hint("BYTES", element_bytes(dtype)).hint("IS_FLOAT", is_float(dtype));
  return variant;
}

}  // namespace numcore::gpu
