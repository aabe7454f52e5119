// A tensor's elements as the bytes of a file.
#pragma once

#include "io/file.hpp"
#include "numcore/io.hpp"
#include "numcore/shape.hpp"

namespace numcore::io {

/// How an array lies in a file.
struct StoredArray {
  DType dtype = f32;
  bool big_endian = false;
  bool fortran_order = false;
  Shape shape;

  /// Its size in bytes; nothing if that is too large to address.
  [[nodiscard]] std::optional<std::uint64_t> bytes() const;
};

/// As "the array f32[2, 3]".
[[nodiscard]] std::string to_string(const StoredArray& array);

/// Reads a row-major tensor. It allocates only if the bytes are there, and holds them in memory once.
[[nodiscard]] Tensor read_elements(ByteReader& reader, const StoredArray& array, Device device);

[[nodiscard]] inline Device device_of(const std::optional<Device>& chosen) {
  return chosen ? *chosen : current_device();
}

/// `x` as `host_bytes` takes it.
[[nodiscard]] inline Tensor dense_on_host(const Tensor& x) { return contiguous(x.to(Device())); }

}  // namespace numcore::io
