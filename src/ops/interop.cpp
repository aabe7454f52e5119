// Tensors on foreign memory, and pointers to numcore's.

#include "numcore/interop.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>

#include "core/dtype.hpp"
#include "ops/apply.hpp"

namespace numcore {
namespace {

void require_pointers(std::string_view operation, Device device) {
  if (device.kind() != DeviceKind::vulkan) return;
  fail(ErrorKind::unsupported, "{}: the memory of {} has no pointers that other code can use; copy through the cpu",
       operation, device);
}

Strides checked_strides(const Shape& shape, const Strides& strides) {
  if (strides.empty()) return row_major_strides(shape);
  if (strides.size() != shape.size()) {
    fail(ErrorKind::shape, "from_blob: each axis needs one stride: shape {}, strides {}", shape, strides);
  }
  // As for the size of any tensor, so that a byte offset fits 63 bits.
  std::int64_t room = std::int64_t{1} << 58;
  for (int axis = 0; axis < shape.size(); ++axis) {
    const std::int64_t steps = std::max<std::int64_t>(shape[axis] - 1, 1);
    if (strides[axis] > room / steps || strides[axis] < -room / steps) {
      fail(ErrorKind::shape, "from_blob: the offsets overflow: shape {}, strides {}", shape, strides);
    }
    room -= std::abs(strides[axis]) * steps;
  }
  return strides;
}

/// The bytes from the lowest element to the end of the highest.
Block checked_block(Address first, const Shape& shape, const Strides& strides, DType dtype, Device device) {
  if (first == Address{})
    fail(ErrorKind::value, "from_blob: the pointer is null, and the shape {} is not empty", shape);
  // A GPU moves a c128 in one access, and the CPU in two.
  const std::size_t alignment = std::min<std::size_t>(size_of(dtype), device == Device() ? 8 : 16);
  if (bits(first) % alignment != 0) {
    fail(ErrorKind::value, "from_blob: {} on {} must be aligned to {} bytes: {:#x}; pass an aligned copy", dtype,
         device, alignment, bits(first));
  }
  const auto [lowest, highest] = offset_range(shape, strides);
  const Address begin = first + lowest * element_bytes(dtype);
  const Address end = first + (highest + 1) * element_bytes(dtype);
  if (begin > first || end < first) {
    fail(ErrorKind::value, "from_blob: shape {} and strides {} from {:#x} leave the address space", shape, strides,
         bits(first));
  }
  return {begin, bits(end) - bits(begin)};
}

/// Has the kernel read both ends, which gives an error where the process would crash. A GPU's pointers are found out
/// this way with no need to load its driver.
void require_host_memory(Block block) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) return;
  const auto faults = [&](std::uint64_t address) {
    return ::write(ends[1], std::bit_cast<const void*>(address), 1) < 0 && errno == EFAULT;
  };
  const bool unreadable = faults(bits(block.address)) || faults(bits(block.address) + block.size - 1);
  for (const int end : ends) ::close(end);
  if (unreadable) {
    fail(ErrorKind::value, "from_blob: the cpu cannot read the {} at {:#x}; for a GPU's pointer, name its device",
         format_bytes(block.size), bits(block.address));
  }
}

}  // namespace

Tensor from_blob(void* data, const Shape& shape, DType dtype, const BlobOptions& options) {
  require_valid("from_blob", dtype);
  require_pointers("from_blob", options.device);
  const bool is_empty = checked_size("from_blob", shape) == 0;
  const Strides strides = checked_strides(shape, options.strides);
  Backend& backend = backend_of(options.device);
  const auto first = std::bit_cast<Address>(data);
  const Block block = is_empty ? Block{} : checked_block(first, shape, strides, dtype, options.device);
  if (!is_empty)
    backend.sharing() != nullptr ? backend.sharing()->require_own_memory(block) : require_host_memory(block);

  std::function<void()> deleter = options.deleter;
  const auto storage = std::make_shared<Storage>(options.device, block, backend.allocator().tracker());
  if (storage->tracker() != nullptr) storage->tracker()->borrow(*storage);
  Tensor result = make_tensor(storage, first, dtype, shape, strides);
  storage->set_deleter(std::move(deleter));  // Last, since nothing can throw from here on.
  return result;
}

void* data_pointer(const Tensor& x) {
  require_pointers("data_pointer", x.device());
  Storage& storage = *state_of(x).storage;
  if (x.device() != Device()) storage.tracker()->lend(storage);
  return std::bit_cast<void*>(address_of(x));
}

void* data_pointer(const Tensor& x, DType dtype) {
  require_valid("data_pointer", dtype);
  if (x.dtype() != dtype) {
    fail(ErrorKind::dtype, "data_pointer: the tensor is {}, not {}; use astype first", x.dtype(), dtype);
  }
  return data_pointer(x);
}

}  // namespace numcore
