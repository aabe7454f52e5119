// Moving elements between the host and devices.

#include <algorithm>
#include <cstring>
#include <vector>

#include "numcore/create.hpp"
#include "ops/apply.hpp"

namespace numcore {
namespace {

Tensor upload(std::string_view operation, std::span<const std::byte> bytes, DType dtype, const Shape& shape,
              Device device) {
  Tensor out = new_tensor(operation, shape, dtype, device);
  if (!bytes.empty()) backend_of(device).upload(bytes, out);
  return out;
}

}  // namespace

Tensor from_bytes(std::span<const std::byte> bytes, DType source, const Shape& shape, const CreateOptions& options) {
  if (transforms.tracer != nullptr) {
    // The function may write to the tensor or return it, so each replay starts from a copy.
    return [&] {
      const Untraced constant;
      return from_bytes(bytes, source, shape, options);
    }()
               .clone();
  }
  require_valid("tensor", source);

  if (bytes.size() % size_of(source) != 0) {
    fail(ErrorKind::shape, "tensor: {} bytes are not a whole number of {} elements", bytes.size(), source);
  }
  const Shape extents = infer_shape("tensor", shape, static_cast<std::int64_t>(bytes.size() / size_of(source)));
  const Device device = device_or_current(options.device);
  const DType dtype = options.dtype.value_or(source);
  // Kernels rely on a bool being 0 or 1, which raw bytes need not be.
  if (source == bool_ && std::ranges::any_of(bytes, [](std::byte byte) { return byte > std::byte{1}; })) {
    const Tensor flags = converted("tensor", upload("tensor", bytes, u8, extents, device), bool_);
    return dtype == bool_ ? flags : converted("tensor", flags, dtype);
  }
  if (dtype == source) return upload("tensor", bytes, source, extents, device);
  const Device converter = supports(device, source) ? device : Device();
  return converted("tensor", upload("tensor", bytes, source, extents, converter), dtype).to(device);
}

Tensor tensor(std::span<const Scalar> values, const Shape& shape, const CreateOptions& options) {
  DType natural = values.empty() ? f32 : bool_;
  for (const Scalar& value : values) natural = std::max(natural, value.dtype());
  const DType dtype = options.dtype.value_or(natural);
  require_valid("tensor", dtype);
  std::vector<std::byte> bytes(values.size() * size_of(dtype));
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::memcpy(&bytes[i * size_of(dtype)], encode("tensor", values[i], dtype).words.data(), size_of(dtype));
  }
  return from_bytes(bytes, dtype, shape, {.device = options.device});
}

Tensor tensor(std::initializer_list<std::initializer_list<Scalar>> rows, const CreateOptions& options) {
  const std::size_t columns = rows.size() > 0 ? rows.begin()->size() : 0;
  std::vector<Scalar> values;
  for (const auto& row : rows) {
    if (row.size() != columns) fail(ErrorKind::shape, "tensor: rows differ in length: {} and {}", columns, row.size());
    values.insert(values.end(), row);
  }
  return tensor(std::span<const Scalar>(values), {rows.size(), columns}, options);
}

Tensor Tensor::clone() const { return converted("clone", *this, dtype()); }

void Tensor::copy_to(std::span<std::byte> destination, DType dtype) const {
  require_untraced("a read of a tensor (item, to_vector, copy_to, printing)");
  if (destination.size() != static_cast<std::size_t>(size()) * size_of(dtype)) {
    fail(ErrorKind::shape, "copy_to: the tensor has {} elements, and the destination room for {}", size(),
         destination.size() / size_of(dtype));
  }
  Backend& backend = backend_of(device());
  if (!backend.supports(dtype)) return to(Device()).copy_to(destination, dtype);
  const Tensor staged = dtype == this->dtype() && is_contiguous() ? *this : converted("copy_to", *this, dtype);
  if (destination.empty()) return backend.synchronize();
  backend.download(staged, destination);
}

std::size_t Tensor::host_size(DType dtype) const {
  const auto count = static_cast<std::size_t>(size());
  static const std::size_t host_memory = backend_info(DeviceKind::cpu).devices.front().memory_bytes;
  if (count > host_memory / size_of(dtype)) {
    fail(ErrorKind::memory, "to_vector: {} elements of {} exceed the host's {}", count, dtype,
         format_bytes(host_memory));
  }
  return count;
}

void Tensor::require_one_element() const {
  if (size() != 1) fail(ErrorKind::shape, "item: the tensor must have one element, and its shape is {}", shape());
}

}  // namespace numcore
