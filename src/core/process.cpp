#include "core/process.hpp"

#include <pthread.h>

#include <atomic>
#include <cstdlib>

#include "core/format.hpp"

namespace numcore {
namespace {

std::atomic<int> fork_depth = 0;
std::atomic<bool> exiting = false;

}  // namespace

ProcessWatch::ProcessWatch() : forks_(fork_depth) {
  [[maybe_unused]] static const int once = ::pthread_atfork(nullptr, nullptr, [] { ++fork_depth; });
  // Handlers run in reverse order, so this one comes before any that the driver has registered.
  static_cast<void>(std::atexit([] { exiting = true; }));
}

bool ProcessWatch::is_forked() const noexcept { return fork_depth.load(std::memory_order_relaxed) != forks_; }

bool ProcessWatch::is_exiting() noexcept { return exiting.load(std::memory_order_relaxed); }

void ProcessWatch::require_usable(const char* backend) const {
  if (is_forked()) {
    fail(ErrorKind::device,
         "{} cannot be used after fork: the parent had opened it; use the cpu, or exec a new program", backend);
  }
  if (is_exiting()) fail(ErrorKind::device, "{} cannot be used once the process is exiting", backend);
}

}  // namespace numcore
