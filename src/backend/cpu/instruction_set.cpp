// Chooses the inner loops for the widest instruction set that the processor has.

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

}  // namespace numcore::cpu
