#include "backend/cuda/toolkit.hpp"

#include <algorithm>
#include <filesystem>
#include <functional>

#include "backend/cuda/api.hpp"
#include "core/environment.hpp"
#include "core/format.hpp"

namespace numcore::cuda {
namespace {

constexpr int oldest_major = 12;

/// The entries of `folder` whose names start with `prefix`, the last in order first.
std::vector<std::string> entries_starting(const std::filesystem::path& folder, std::string_view prefix) {
  std::vector<std::string> found;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    if (entry->path().filename().string().starts_with(prefix)) found.push_back(entry->path());
  }
  std::ranges::sort(found, std::greater());
  return found;
}

}  // namespace

std::optional<DataType> data_type_of(DType dtype) {
  switch (dtype) {
    case f16: return DataType::f16;
    case bf16: return DataType::bf16;
    case f32: return DataType::f32;
    case f64: return DataType::f64;
    case c64: return DataType::c64;
    case c128: return DataType::c128;
    default: return std::nullopt;
  }
}

std::vector<std::string> toolkit_folders() {
  std::vector<std::string> folders;
  for (const char* variable : {"CUDA_PATH", "CUDAToolkit_ROOT"}) {
    if (const auto toolkit = environment(variable)) folders.push_back(*toolkit + "/lib64");
  }
  for (const std::string& toolkit : entries_starting("/usr/local", "cuda")) folders.push_back(toolkit + "/lib64");
  folders.emplace_back("/opt/cuda/lib64");
  return folders;
}

std::vector<std::string> toolkit_candidates(std::string_view library, int newest_major) {
  const std::vector<std::string> folders = toolkit_folders();
  std::vector<std::string> names;
  for (int major = std::max(newest_major, oldest_major); major >= oldest_major; --major) {
    const std::string file = format("lib{}.so.{}", library, major);
    names.push_back(file);
    for (const std::string& folder : folders) names.push_back(format("{}/{}", folder, file));
  }
  return names;
}

std::optional<Tensor> try_allocate(Backend& backend, const Shape& shape, DType dtype) {
  try {
    return allocate(backend, "a vendor's library", shape, dtype);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::memory) throw;
    return std::nullopt;
  }
}

bool has_cuda_driver() {
  try {
    static_cast<void>(api());
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace numcore::cuda
