#include "io/archive.hpp"

#include "core/format.hpp"

namespace numcore::io {

void Archive::Reader::add(const std::string& name) {
  if (!positions.emplace(name, positions.size()).second) file.refuse(format("it has two tensors named '{}'", name));
}

std::vector<std::string> Archive::names() const {
  std::vector<std::string> all;
  for (const auto& entry : reader_->positions) all.push_back(entry.first);
  return all;
}

bool Archive::contains(std::string_view name) const { return reader_->positions.contains(name); }
Metadata Archive::metadata() const { return reader_->metadata; }

Tensor Archive::load(std::string_view name, const LoadOptions& options) const {
  if (const auto found = reader_->positions.find(name); found != reader_->positions.end())
    return reader_->load(found->second, options);
  std::string some;
  for (const auto& entry : reader_->positions) {
    some += format("{}'{}'", some.empty() ? ": " : ", ", entry.first.substr(0, 100));
    if (some.size() > 200) break;
  }
  reader_->file.refuse(format("there is no tensor '{}' among its {}{}", name, reader_->positions.size(),
                              some.size() > 200 ? some + " ..." : some));
}

NamedTensors Archive::load_all(const LoadOptions& options) const {
  NamedTensors all;
  for (const auto& [name, position] : reader_->positions) all.emplace(name, reader_->load(position, options));
  return all;
}

}  // namespace numcore::io
