// What PTX text, and ptxas's report on it, say about its kernels.
#pragma once

#include <string_view>
#include <vector>

#include "backend/cuda_architecture.hpp"
#include "backend/gpu/user_code.hpp"

namespace numcore::cuda {

struct PtxEntry {
  gpu::KernelLayout layout;
  Extent largest_block;  ///< Given if it has launch bounds.
};

struct PtxSummary {
  Architecture target;
  std::vector<PtxEntry> entries;
};

/// Reads the declarations alone. If they are not those of 64-bit PTX, a `compile` error starts with `name`.
[[nodiscard]] PtxSummary summarise_ptx(std::string_view name, std::string_view ptx);

/// From the output of `ptxas -v`, for each of `layouts`.
[[nodiscard]] std::vector<KernelResources> read_resources(std::string_view report,
                                                          std::span<const gpu::KernelLayout> layouts);

/// A compiler's log less the lines of that report.
[[nodiscard]] std::string without_report(std::string_view log);

}  // namespace numcore::cuda
