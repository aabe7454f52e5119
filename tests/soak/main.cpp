// numcore_soak [SECONDS]: a mixed load from eight threads on NUMCORE_DEVICE, after which memory must not have grown.

#include <malloc.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <future>
#include <iostream>
#include <vector>

#include "loads.hpp"
#include "numcore/memory.hpp"
#include "numcore/stream.hpp"

namespace numcore::soak {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int threads = 8;
constexpr int least_turns = 2;
constexpr int least_rounds = 2;

/// In bytes.
struct Footprint {
  std::int64_t tensors;  ///< On the device, on the host and pinned.
  std::int64_t heap;
  std::int64_t resident;
};

std::ostream& operator<<(std::ostream& stream, const Footprint& used) {
  return stream << "tensors " << used.tensors << ", heap " << used.heap << ", resident " << used.resident;
}

Footprint footprint() {
  synchronize();
  empty_memory_cache();
  empty_memory_cache(Device());
  ::malloc_trim(0);
  const struct mallinfo2 heap = ::mallinfo2();
  std::int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  const std::size_t tensors =
      memory_stats().bytes_in_use + memory_stats(Device()).bytes_in_use + pinned_memory_stats().bytes_in_use;
  return {static_cast<std::int64_t>(tensors), static_cast<std::int64_t>(heap.uordblks + heap.hblkhd),
          pages * ::sysconf(_SC_PAGESIZE)};
}

/// New threads take a few turns each, and then more until `end`.
void run_round(std::atomic<std::uint64_t>& turns, Clock::time_point end) {
  const SharedFunction shared = shared_function();
  std::vector<std::future<void>> workers;
  for (int thread = 0; thread < threads; ++thread) {
    workers.push_back(std::async(std::launch::async, [&, thread] {
      const auto file = std::filesystem::temp_directory_path() /
                        ("numcore-soak-" + std::to_string(::getpid()) + '-' + std::to_string(thread) + ".npz");
      for (int turn = 0; turn < least_turns || Clock::now() < end; ++turn) run_loads(turns++, file, shared);
      std::filesystem::remove(file);
    }));
  }
  for (std::future<void>& worker : workers) worker.get();
}

Footprint run_until(std::atomic<std::uint64_t>& turns, Clock::time_point end) {
  // NVIDIA's Vulkan driver keeps about 300 bytes for each thread that has ever submitted work, so there the threads
  // last.
  const bool keeps_threads = current_device().kind() == DeviceKind::vulkan;
  for (int round = 0; round < least_rounds || Clock::now() < end; ++round)
    run_round(turns, keeps_threads ? end : Clock::now());
  const Footprint used = footprint();
  std::cout << "after " << turns << " turns: " << used << std::endl;
  return used;
}

bool stays_level(std::chrono::seconds duration) {
  const DeviceScope scope(current_device());
  const auto start = Clock::now();
  std::atomic<std::uint64_t> turns = 0;
  // Kernels compile and tables fill in the first half.
  const Footprint before = run_until(turns, start + duration / 2);
  const Footprint after = run_until(turns, start + duration);

  // A run of a few rounds is still compiling, so only its tensors can be judged.
  if (duration < std::chrono::minutes(1)) return after.tensors <= before.tensors;
  return after.tensors <= before.tensors && after.heap - before.heap < 1 << 20 &&
         after.resident - before.resident < before.resident / 20;
}

}  // namespace
}  // namespace numcore::soak

int main(int argc, char** argv) try {
  // malloc_trim leaves the free end of any further arena resident, which is some megabytes of noise.
  ::mallopt(M_ARENA_MAX, 1);  // NOLINT(concurrency-mt-unsafe): no other thread has started.
  if (numcore::soak::stays_level(std::chrono::seconds(argc > 1 ? std::stoi(argv[1]) : 0))) return EXIT_SUCCESS;
  std::cerr << "memory has grown\n";
  return EXIT_FAILURE;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
