#include "backend/cuda/toolkit.hpp"

#include "backend/cuda/api.hpp"
#include "core/environment.hpp"
#include "core/format.hpp"

namespace numcore::cuda {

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
  for (const char* toolkit : {"/usr/local/cuda", "/usr/local/cuda-13", "/usr/local/cuda-12", "/opt/cuda"}) {
    folders.push_back(format("{}/lib64", toolkit));
  }
  return folders;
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
