// Choosing a format by the file's name.

#include "core/format.hpp"
#include "io/file.hpp"
#include "numcore/io.hpp"

namespace numcore::io {
namespace {

namespace fs = std::filesystem;

bool is_delimited(std::string_view suffix) {
  return suffix == ".csv" || suffix == ".tsv" || suffix == ".txt" || suffix == ".dat";
}

/// Such a name would otherwise be taken for that of a .npy file.
void refuse_compressed_text(std::string_view operation, const fs::path& path) {
  const std::string outer = suffix_of(path);
  const std::string inner = suffix_of(path.stem());
  const bool is_compressed = outer == ".gz" || outer == ".bz2" || outer == ".xz" || outer == ".zst";
  if (is_compressed && (inner == ".mtx" || is_delimited(inner))) {
    fail(ErrorKind::unsupported, "{}: '{}': compressed text is not supported; use a plain {} file", operation,
         path.string(), inner);
  }
}

void require_archive(std::string_view operation, const fs::path& path) {
  if (!is_archive(path))
    fail(ErrorKind::value, "{}: '{}': only .npz and .safetensors files hold named tensors", operation, path.string());
}

}  // namespace

bool is_archive(const fs::path& path) { return suffix_of(path) == ".npz" || suffix_of(path) == ".safetensors"; }

Archive open(const fs::path& path) {
  require_archive("io.open", path);
  return suffix_of(path) == ".npz" ? open_npz(path) : open_safetensors(path);
}

void save_all(const fs::path& path, const NamedTensors& tensors) {
  require_archive("io.save_all", path);
  suffix_of(path) == ".npz" ? save_npz(path, tensors) : save_safetensors(path, tensors);
}

Tensor load(const fs::path& path, const LoadOptions& options) {
  refuse_compressed_text("io.load", path);
  const std::string suffix = suffix_of(path);
  if (is_delimited(suffix)) return load_csv(path, {.device = options.device});
  if (suffix == ".mtx") return load_matrix_market(path, options);
  if (!is_archive(path)) return load_npy(path, options);
  const Archive archive = open(path);
  const std::vector<std::string> names = archive.names();
  if (names.size() == 1) return archive.load(names.front(), options);
  fail(ErrorKind::io, "io.load: '{}': it holds {} tensors{}", path.string(), names.size(),
       names.empty() ? "" : format("; name one, such as '{}'", names.front()));
}

void save(const fs::path& path, const Tensor& x) {
  refuse_compressed_text("io.save", path);
  const std::string suffix = suffix_of(path);
  if (is_delimited(suffix)) return save_csv(path, x);
  if (suffix == ".mtx") return save_matrix_market(path, x);
  // NumPy gives this name to an array that has none.
  is_archive(path) ? save_all(path, {{"arr_0", x}}) : save_npy(path, x);
}

}  // namespace numcore::io
