// One run of a user's kernel between guard bytes, with the checks on what it did.
#pragma once

#include "kernel/report.hpp"
#include "kernel/request.hpp"

namespace numcore::tool::kernel {

void run_trial(const Request& request, const Kernel& kernel, Device device, Report& report);

}  // namespace numcore::tool::kernel
