#include "backend/cpu/machine.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <thread>

#include "backend/cpu/loops.hpp"
#include "core/environment.hpp"

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace numcore::cpu {

// Each is defined by simd/loops.cpp.
namespace baseline {
extern const Loops all_loops;
}
namespace avx2 {
extern const Loops all_loops;
}
namespace avx512 {
extern const Loops all_loops;
}

namespace {

constexpr int most_threads = 4096;

int usable_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

#ifdef __x86_64__
// `__builtin_cpu_supports` also checks that the operating system saves the registers, but Clang's lacks F16C.
bool has_avx2() {
  __builtin_cpu_init();
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
         __get_cpuid(1, &eax, &ebx, &ecx, &edx) != 0 && (ecx & bit_F16C) != 0;
}

bool has_avx512() {
  return has_avx2() && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
         __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
}
#endif

const Loops& choose_loops() {
  [[maybe_unused]] const std::size_t widest =
      environment_choice("NUMCORE_CPU_ISA", {"baseline", "avx2", "avx512"}).value_or(2);
#ifdef __x86_64__
  if (widest >= 2 && has_avx512()) return avx512::all_loops;
  if (widest >= 1 && has_avx2()) return avx2::all_loops;
#endif
  return baseline::all_loops;
}

}  // namespace

const Loops& loops() {
  static const Loops& chosen = choose_loops();
  return chosen;
}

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
