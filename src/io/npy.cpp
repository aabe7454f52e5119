// The elements of a .npy file.

#include <algorithm>

#include "core/dtype.hpp"
#include "core/format.hpp"
#include "core/layout.hpp"
#include "core/tensor.hpp"
#include "io/file.hpp"
#include "io/npy_header.hpp"
#include "numcore/create.hpp"
#include "numcore/io.hpp"
#include "numcore/shape.hpp"

namespace numcore::io {
namespace {

std::uint64_t declared_bytes(const InputFile& file, const NpyHeader& header) {
  try {
    const std::int64_t size = checked_size(file.context(), header.shape);
    return static_cast<std::uint64_t>(checked_product(file.context(), size, element_bytes(header.dtype)));
  } catch (const Error&) {
    file.refuse(format("the header claims the shape {}, which is too large to address", header.shape));
  }
}

/// Bytes left over mean that the header understates the array, unless they are another array saved to the same file.
void require_end(InputFile& file, std::string_view array) {
  const std::uint64_t extra = file.remaining();
  if (extra == 0 || (extra >= npy_magic.size() && file.read_text(npy_magic.size(), "the magic") == npy_magic)) return;
  file.refuse(format("the header does not match the file: {} bytes follow {}", extra, array));
}

void normalise(std::span<std::byte> bytes, const NpyHeader& header) {
  if (header.dtype == bool_) {
    for (std::byte& flag : bytes) flag = flag == std::byte{0} ? std::byte{0} : std::byte{1};
  } else if (header.big_endian) {
    const std::size_t width = size_of(part_type(header.dtype));
    for (std::size_t start = 0; start < bytes.size(); start += width) std::ranges::reverse(bytes.subspan(start, width));
  }
}

}  // namespace

Tensor load_npy(const std::filesystem::path& path, const LoadOptions& options) {
  const Device device = options.device ? *options.device : current_device();
  InputFile file("load_npy", path);
  const NpyHeader header = read_npy_header(file);
  const std::string array = format("the array {}{}", header.dtype, header.shape);
  file.require(declared_bytes(file, header), array);

  Shape stored_shape = header.shape;
  if (header.fortran_order) std::ranges::reverse(stored_shape);
  const Tensor stored = empty(stored_shape, {.dtype = header.dtype, .device = Device()});
  file.read(host_bytes(stored), array);
  require_end(file, array);
  normalise(host_bytes(stored), header);
  return header.fortran_order ? contiguous(transpose(stored.to(device))) : stored.to(device);
}

void save_npy(const std::filesystem::path& path, const Tensor& x) {
  if (!npy_holds(x.dtype())) {
    fail(ErrorKind::dtype, "save_npy: '{}': the .npy format has no {}; convert to f32 first, which loses nothing",
         path.string(), x.dtype());
  }
  const Tensor on_host = contiguous(x.to(Device()));
  const std::string header = npy_header_bytes(x.dtype(), x.shape());
  write_file("save_npy", path, {std::as_bytes(std::span(header)), host_bytes(on_host)});
}

}  // namespace numcore::io
