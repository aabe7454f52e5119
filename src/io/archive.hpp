// What each format of named tensors provides.
#pragma once

#include "io/elements.hpp"

namespace numcore::io {

struct [[gnu::visibility("hidden")]] Archive::Reader {
  Reader(std::string_view operation, const std::filesystem::path& path) : file(operation, path) {}
  virtual ~Reader() = default;
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;

  /// The tensor at one of `positions`.
  [[nodiscard]] virtual Tensor load(std::size_t position, const LoadOptions& options) const = 0;

  /// Gives `name` the next position.
  void add(const std::string& name);

  InputFile file;
  std::map<std::string, std::size_t, std::less<>> positions;
  Metadata metadata;
};

}  // namespace numcore::io
