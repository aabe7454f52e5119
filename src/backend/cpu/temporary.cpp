#include "backend/cpu/temporary.hpp"

#include <memory>

#include "backend/cpu/kernels.hpp"
#include "backend/cpu/memory.hpp"
#include "core/storage.hpp"

namespace numcore::cpu {

Tensor new_temporary(const Shape& shape, DType dtype) {
  const std::int64_t bytes = checked_size("working space", shape) * element_bytes(dtype);
  const auto space = std::make_shared<Scratch>(bytes);
  const Block block{Address{reinterpret_cast<std::uintptr_t>(space->data())}, static_cast<std::size_t>(bytes)};
  auto storage = std::make_shared<Storage>(Device(), block, nullptr);
  storage->set_deleter([space] {});
  return make_tensor(std::move(storage), block.address, dtype, shape, row_major_strides(shape));
}

Tensor dense_in(const Tensor& x, DType dtype) {
  if (x.dtype() == dtype && x.is_contiguous()) return x;
  Tensor copy = new_temporary(x.shape(), dtype);
  execute(Map{Function::identity, compute_type(dtype), {&x}, copy});
  return copy;
}

}  // namespace numcore::cpu
