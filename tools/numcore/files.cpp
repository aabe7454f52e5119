#include "files.hpp"

#include <algorithm>
#include <cctype>

#include "numcore/io.hpp"
#include "text.hpp"

namespace numcore::tool {
namespace {

struct Place {
  std::string file;
  std::optional<std::string> key;
};

/// Both a path and a key may have colons of their own.
Place place_of(const std::string& name) {
  for (std::size_t colon = 0; (colon = name.find(':', colon + 1)) != std::string::npos;) {
    if (io::is_archive(name.substr(0, colon))) return {name.substr(0, colon), name.substr(colon + 1)};
  }
  return {name, std::nullopt};
}

}  // namespace

std::string suffix_of(const std::string& name) {
  std::string suffix = std::filesystem::path(name).extension();
  for (char& letter : suffix) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return suffix;
}

bool names_file(const std::string& word) {
  const std::string suffix = suffix_of(word);
  return io::is_archive(place_of(word).file) || suffix == ".npy" || suffix == ".mtx" || suffix == ".csv" ||
         suffix == ".tsv" || suffix == ".txt" || suffix == ".dat";
}

registry::Value load_named(const std::string& name) {
  const auto [file, key] = place_of(name);
  if (io::is_sparse(file)) return io::load_sparse(file);
  return key ? io::open(file).load(*key) : io::load(file);
}

void save_named(std::span<const std::string> names, std::span<const Tensor> tensors) {
  std::map<std::string, io::NamedTensors> archives;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const auto [file, key] = place_of(names[i]);
    if (!io::is_archive(file)) continue;
    io::NamedTensors& archive = archives[file];
    if (!archive.emplace(key.value_or(text("arr_", archive.size())), tensors[i]).second) {
      fail(ErrorKind::value, "two results would be saved as ", names[i]);
    }
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!archives.contains(place_of(names[i]).file)) io::save(names[i], tensors[i]);
  }
  for (const auto& [file, archive] : archives) io::save_all(file, archive);
}

}  // namespace numcore::tool
