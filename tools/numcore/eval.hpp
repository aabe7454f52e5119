// `numcore eval`: runs expressions, and prints or saves their results.
#pragma once

#include <string>
#include <vector>

#include "job.hpp"

namespace numcore::tool {

/// Saves one result to each of `outputs`, or prints them all if there are none.
void eval(JobRunner& runner, const Job& job, const std::vector<std::string>& outputs, std::ostream& out);

/// Runs a line of a jobs file, and returns its reply.
[[nodiscard]] std::string serve_eval(JobRunner& runner, const Job& job);

}  // namespace numcore::tool
