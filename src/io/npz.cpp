// NumPy's .npz format: a zip archive with a .npy file for each name.

#include "core/format.hpp"
#include "core/tensor.hpp"
#include "io/archive.hpp"
#include "io/npy.hpp"
#include "io/npy_header.hpp"
#include "io/zip.hpp"

namespace numcore::io {
namespace {

constexpr std::string_view suffix = ".npy";

class NpzReader final : public Archive::Reader {
 public:
  explicit NpzReader(const std::filesystem::path& path) : Reader("open_npz", path), members_(read_zip_directory(file)) {
    std::erase_if(members_, [](const ZipMember& member) { return !member.name.ends_with(suffix); });
    for (const ZipMember& member : members_) add(member.name.substr(0, member.name.size() - suffix.size()));
  }

  [[nodiscard]] Tensor load(std::size_t position, const LoadOptions& options) const override {
    const std::unique_ptr<ByteReader> reader = open_zip_member(file, members_[position]);
    Tensor result = read_npy(*reader, device_of(options.device));
    if (reader->remaining() > 0) reader->refuse("it holds more than one array");
    return result;
  }

 private:
  std::vector<ZipMember> members_;
};

}  // namespace

Archive open_npz(const std::filesystem::path& path) { return Archive(std::make_shared<NpzReader>(path)); }

void save_npz(const std::filesystem::path& path, const NamedTensors& tensors, const SaveNpzOptions& options) {
  for (const auto& [name, x] : tensors) {
    require_npy_dtype("save_npz", path, x.dtype());
    if (name.size() + suffix.size() > 0xFFFF || name.find('\0') != std::string::npos) {
      fail(ErrorKind::value, "save_npz: '{}': a name is too long for a zip archive, or has a zero byte", path.string());
    }
  }
  write_file("save_npz", path, [&](Write write) {
    ZipWriter archive(write, options.compressed);
    for (const auto& [name, x] : tensors) {
      const Tensor on_host = dense_on_host(x);
      archive.add(name + std::string(suffix), {bytes_of(npy_header_bytes(x.dtype(), x.shape())), host_bytes(on_host)});
    }
    archive.finish();
  });
}

}  // namespace numcore::io
