#include "backend/cuda_architecture.hpp"

#include <algorithm>
#include <charconv>

#include "core/format.hpp"

namespace numcore {
namespace {

CudaArchitecture parse_one(std::string_view name) {
  CudaArchitecture architecture{.specific = name.ends_with('a')};
  const char* end = name.data() + name.size() - (architecture.specific ? 1 : 0);
  if (name.starts_with("sm_") && std::from_chars(name.data() + 3, end, architecture.number).ptr == end &&
      architecture.number >= cuda::oldest_architecture) {
    return architecture;
  }
  fail(ErrorKind::value, "'{}' is not a CUDA architecture from sm_{} on, such as sm_80 or sm_90a", name,
       cuda::oldest_architecture);
}

}  // namespace

std::string to_string(CudaArchitecture architecture) {
  return format("sm_{}{}", architecture.number, architecture.specific ? "a" : "");
}

std::vector<CudaArchitecture> parse_cuda_architectures(std::string_view list) {
  std::vector<CudaArchitecture> architectures;
  while (!list.empty()) {
    const std::size_t length = std::min(list.find_first_of(";, "), list.size());
    if (length > 0) architectures.push_back(parse_one(list.substr(0, length)));
    list.remove_prefix(std::min(length + 1, list.size()));
  }
  return architectures;
}

}  // namespace numcore
