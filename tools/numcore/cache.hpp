// `numcore cache`.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "console.hpp"
#include "numcore/cache.hpp"

namespace numcore::tool {

struct WarmUpOptions {
  std::string device;  ///< Empty for the default one.
  std::vector<std::string> files;
  std::string pattern = "*";
};

struct WarmUp {
  Device device;
  cache::WarmReport report;
  cache::Activity activity;
  double seconds;
};

void show_cache(std::ostream& out, bool as_json);

/// Shows its progress on `console.err`. A choice that leaves a GPU nothing to load is a `value` error.
void warm_cache(const WarmUpOptions& options, const Console& console, bool as_json);

}  // namespace numcore::tool
