// What this computer has.
#pragma once

#include <cstddef>
#include <string>

namespace numcore::cpu {

[[nodiscard]] std::string processor_name();
[[nodiscard]] std::size_t physical_memory_bytes();
/// The size of a core's second-level cache.
[[nodiscard]] std::size_t core_cache_bytes();
/// `NUMCORE_THREADS`, else the number of cores that this process may run on.
[[nodiscard]] int thread_count();

}  // namespace numcore::cpu
