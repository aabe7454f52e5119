// What `numcore kernel` found.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bench.hpp"
#include "console.hpp"
#include "numcore/error.hpp"
#include "numcore/module.hpp"

namespace numcore::tool::kernel {

struct TargetReport {
  std::string target;
  std::vector<KernelResources> kernels = {};
  std::string warnings = {};
  std::optional<Error> error = {};
  bool skipped = false;  ///< Whether nobody asked for it, and the error is only that its compiler is missing.
};

struct Comparison {
  std::string name;
  std::int64_t elements = 0;
  std::int64_t mismatches = 0;
  double largest_error = 0;  ///< Among the finite ones.
  std::string first_mismatch = {};
};

struct RunReport {
  Device device;
  std::string kernel = {};
  std::vector<Comparison> comparisons = {};
  std::optional<Timing> timing = {};
};

struct Report {
  std::vector<TargetReport> targets;
  std::optional<RunReport> run;
  std::vector<std::string> faults;  ///< Spills, stray writes and changed inputs.
  std::optional<Error> error;       ///< What stopped the run.

  [[nodiscard]] bool ok() const;
};

void print_report(const Console& console, const Report& report);
/// One line.
[[nodiscard]] std::string to_json(const Report& report);

}  // namespace numcore::tool::kernel
