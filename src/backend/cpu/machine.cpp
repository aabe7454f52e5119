#include "backend/cpu/machine.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <thread>

#include "core/environment.hpp"

namespace numcore::cpu {
namespace {

constexpr int most_threads = 4096;

int usable_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

}  // namespace

std::string processor_name() {
  std::ifstream facts("/proc/cpuinfo");
  for (std::string line; std::getline(facts, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "CPU";
}

std::size_t physical_memory_bytes() {
  static const auto bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return bytes;
}

std::size_t core_cache_bytes() {
  static const std::size_t bytes = [] {
    long reported = 0;
#ifdef _SC_LEVEL2_CACHE_SIZE
    reported = sysconf(_SC_LEVEL2_CACHE_SIZE);
#endif
    // A virtual machine may report nothing, or nonsense.
    return static_cast<std::size_t>(reported > 0 ? std::clamp(reported, 256L << 10, 2L << 20) : 512L << 10);
  }();
  return bytes;
}

int thread_count() {
  static const int count = environment_integer("NUMCORE_THREADS", 1, most_threads).value_or(usable_cores());
  return count;
}

}  // namespace numcore::cpu
