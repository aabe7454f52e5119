// What must hold of a warm cache on any GPU backend.
#pragma once

#include <algorithm>
#include <cmath>

#include "child.hpp"
#include "environment.hpp"
#include "numcore/cache.hpp"
#include "numcore/diagnostics.hpp"
#include "support/support.hpp"

namespace numcore::test {

/// Needs listed kernels, and one that only a compiler can give.
inline Tensor mixed_work(Device device) {
  const diagnostics::SpecializeScope exact(diagnostics::Specialize::always);
  const Tensor x = ones({64}, {.device = device});
  return sum(cos(x + x));
}

/// One process records its variants, a second compiles them into an empty cache, and then this one must compile
/// nothing.
inline Tensor check_warm_cache_compiles_nothing(Device device) {
  const ScratchFolder folder;
  const std::string record = folder.path("used.txt");
  set_environment("NUMCORE_CACHE_DIR", folder.path("cache"));
  const bool recorded = holds_in_child([&] {
    set_environment("NUMCORE_RECORD_KERNELS", record);
    static_cast<void>(mixed_work(device).item<float>());
    return cache::activity().misses > 0;
  });
  if (!recorded) static_cast<void>(mixed_work(device));  // Says so, if the backend is missing.
  REQUIRE(recorded);
  cache::clear();
  REQUIRE(cache::usage().entries == 0);

  std::vector<std::string> variants = cache::read_variants(record);
  REQUIRE(holds_in_child([&] {
    const cache::WarmReport report = cache::warm({.device = device, .variants = variants});
    return report.loaded == variants.size() && cache::activity().misses > 0;
  }));

  Tensor result = mixed_work(device);
  CHECK(cache::activity().misses == 0);
  CHECK(cache::activity().hits > 0);
  std::ranges::sort(variants);
  CHECK(cache::loaded_variants(device) == variants);
  return result;
}

}  // namespace numcore::test
