// What must hold of a warm cache on any GPU backend.
#pragma once

#include <algorithm>
#include <cmath>

#include "child.hpp"
#include "core/environment.hpp"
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

/// Runs the current test case again in a new process, in which `current_step()` is `step`. Forking would not do,
/// since this process may have a driver open.
inline bool passes_as_step(const std::string& step) {
  set_environment("NUMCORE_TEST_STEP", step);
  const std::string filter = std::string("--test-case=") + doctest::getContextOptions()->currentTest->m_name;
  return holds_in_child([&] { return ::execl("/proc/self/exe", "step", filter.c_str(), "--minimal", nullptr) == 0; });
}

inline std::string current_step() { return environment("NUMCORE_TEST_STEP").value_or(""); }

/// One process records its variants, a second compiles them into an empty cache, and then this one must compile
/// nothing. Each returns the result of the work.
inline Tensor check_warm_cache_compiles_nothing(Device device) {
  if (!current_step().empty()) {
    if (current_step() != "record") cache::warm({.device = device, .variants = cache::read_variants(current_step())});
    const std::uint64_t warmed = cache::activity().misses;
    Tensor result = mixed_work(device);
    CHECK(cache::activity().misses > 0);
    CHECK((cache::activity().misses == warmed) == (current_step() != "record"));
    return result;
  }
  const ScratchFolder folder;
  const std::string record = folder.path("used.txt");
  set_environment("NUMCORE_CACHE_DIR", folder.path("cache"));
  set_environment("NUMCORE_RECORD_KERNELS", record);
  REQUIRE(passes_as_step("record"));
  set_environment("NUMCORE_RECORD_KERNELS", "");
  cache::clear();
  REQUIRE(cache::usage().entries == 0);
  REQUIRE(passes_as_step(record));

  std::vector<std::string> variants = cache::read_variants(record);
  Tensor result = mixed_work(device);
  CHECK(cache::activity().misses == 0);
  CHECK(cache::activity().hits > 0);
  std::ranges::sort(variants);
  CHECK(cache::loaded_variants(device) == variants);
  return result;
}

}  // namespace numcore::test
