#include "io/npy.hpp"

#include "core/format.hpp"
#include "core/tensor.hpp"
#include "io/npy_header.hpp"

namespace numcore::io {

Tensor read_npy(ByteReader& reader, Device device) {
  const StoredArray array = read_npy_header(reader);
  Tensor result = read_elements(reader, array, device);
  // Bytes left over mean that the header understates the array, unless they are another array saved to the same file.
  const std::uint64_t extra = reader.remaining();
  if (extra == 0 || (extra >= npy_magic.size() && reader.read_text(npy_magic.size(), "the magic") == npy_magic))
    return result;
  reader.refuse(format("the header does not match the file: {} bytes follow {}", extra, array));
}

void require_npy_dtype(std::string_view operation, const std::filesystem::path& path, DType dtype) {
  if (npy_holds(dtype)) return;
  fail(ErrorKind::dtype, "{}: '{}': the .npy format has no {}; convert to f32 first, which loses nothing", operation,
       path.string(), dtype);
}

Tensor load_npy(const std::filesystem::path& path, const LoadOptions& options) {
  const InputFile file("load_npy", path);
  FileReader reader(file);
  return read_npy(reader, device_of(options.device));
}

void save_npy(const std::filesystem::path& path, const Tensor& x) {
  require_npy_dtype("save_npy", path, x.dtype());
  const Tensor on_host = dense_on_host(x);
  write_file("save_npy", path, {bytes_of(npy_header_bytes(x.dtype(), x.shape())), host_bytes(on_host)});
}

}  // namespace numcore::io
