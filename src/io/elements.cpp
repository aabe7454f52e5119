#include "io/elements.hpp"

#include <algorithm>

#include "core/dtype.hpp"
#include "core/format.hpp"
#include "core/layout.hpp"
#include "core/tensor.hpp"
#include "numcore/create.hpp"

namespace numcore::io {
namespace {

/// The most that passes through a buffer at once.
constexpr std::int64_t slab_bytes = std::int64_t{16} << 20;

void read_on_host(ByteReader& reader, const StoredArray& array, const Tensor& target) {
  const std::span<std::byte> bytes = host_bytes(target);
  reader.read(bytes, to_string(array));
  if (array.dtype == bool_) {
    for (std::byte& flag : bytes) flag = flag == std::byte{0} ? std::byte{0} : std::byte{1};
  } else if (array.big_endian) {
    const std::size_t width = size_of(part_type(array.dtype));
    for (std::size_t start = 0; start < bytes.size(); start += width) std::ranges::reverse(bytes.subspan(start, width));
  }
}

/// Fills any view, on any device, in its own row-major order.
void read_into(ByteReader& reader, const StoredArray& array, const Tensor& target) {
  if (target.device() == Device() && target.is_contiguous()) return read_on_host(reader, array, target);
  const std::int64_t bytes = target.size() * element_bytes(array.dtype);
  if (bytes <= slab_bytes) {
    const Tensor slab = empty_like(target, {.device = Device()});
    read_on_host(reader, array, slab);
    target.copy_from(slab);
    return;
  }
  const std::int64_t extent = target.shape()[0];
  const std::int64_t step = slab_bytes / (bytes / extent);
  for (std::int64_t start = 0; start < extent; start += std::max<std::int64_t>(step, 1)) {
    read_into(reader, array, step == 0 ? target(start) : narrow(target, 0, start, std::min(step, extent - start)));
  }
}

}  // namespace

std::optional<std::uint64_t> StoredArray::bytes() const {
  try {
    return checked_product("", checked_size("", shape), element_bytes(dtype));
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::string to_string(const StoredArray& array) { return format("the array {}{}", array.dtype, array.shape); }

Tensor read_elements(ByteReader& reader, const StoredArray& array, Device device) {
  const std::optional<std::uint64_t> bytes = array.bytes();
  if (!bytes) reader.refuse(format("the header claims the shape {}, which is too large to address", array.shape));
  reader.require(*bytes, to_string(array));
  Tensor result = empty(array.shape, {.dtype = array.dtype, .device = device});
  read_into(reader, array, array.fortran_order ? transpose(result) : result);
  return result;
}

}  // namespace numcore::io
