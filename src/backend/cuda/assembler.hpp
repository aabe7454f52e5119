// Assembling PTX with no GPU, through the toolkit's nvJitLink.
#pragma once

#include <string>

#include "backend/cuda_architecture.hpp"

namespace numcore::cuda {

/// What `ptxas -v` says of the PTX. If it does not assemble, a `compile` error has the log.
[[nodiscard]] std::string assembler_report(const std::string& name, const std::string& ptx, Architecture target,
                                           int newest_major);

}  // namespace numcore::cuda
