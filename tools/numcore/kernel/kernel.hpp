// `numcore kernel`: compiles a user's kernel, and runs, checks and times it.
#pragma once

#include "kernel/report.hpp"
#include "kernel/request.hpp"

namespace numcore::tool::kernel {

/// Throws only for a wrong call, as a `syntax` error. Every other failure is in the report.
[[nodiscard]] Report examine(const Request& request);

}  // namespace numcore::tool::kernel
