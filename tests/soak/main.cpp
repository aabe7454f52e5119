// numcore_soak [SECONDS]: a mixed load from eight threads on NUMCORE_DEVICE, in rounds, after which memory must not
// have grown. Each round has new threads.

#include <malloc.h>
#include <unistd.h>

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

constexpr std::uint64_t threads = 8;
constexpr std::uint64_t turns_in_round = 2;
constexpr std::size_t least_rounds = 4;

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

void run_round(std::uint64_t round) {
  const SharedFunction shared = shared_function();
  std::vector<std::future<void>> workers;
  for (std::uint64_t thread = 0; thread < threads; ++thread) {
    workers.push_back(std::async(std::launch::async, [=] {
      const auto file = std::filesystem::temp_directory_path() /
                        ("numcore-soak-" + std::to_string(::getpid()) + '-' + std::to_string(thread) + ".npz");
      for (std::uint64_t i = 0; i < turns_in_round; ++i)
        run_loads((round * threads + thread) * turns_in_round + i, file, shared);
      std::filesystem::remove(file);
    }));
  }
  for (std::future<void>& worker : workers) worker.get();
}

bool stays_level(std::chrono::seconds duration) {
  const DeviceScope scope(current_device());
  const auto end = std::chrono::steady_clock::now() + duration;
  // Kernels compile and tables fill in the first half.
  std::uint64_t rounds = 0;
  while (rounds < least_rounds / 2 || std::chrono::steady_clock::now() < end - duration / 2) run_round(rounds++);
  const Footprint before = footprint();
  std::cout << "after " << rounds << " rounds: " << before << std::endl;
  while (rounds < least_rounds || std::chrono::steady_clock::now() < end) run_round(rounds++);
  const Footprint after = footprint();
  std::cout << "after " << rounds << " rounds: " << after << std::endl;

  // A run of a few rounds is still compiling, so only its tensors can be judged.
  if (duration < std::chrono::minutes(1)) return after.tensors <= before.tensors;
  return after.tensors <= before.tensors && after.heap - before.heap < 1 << 20 &&
         after.resident - before.resident < before.resident / 20;
}

}  // namespace
}  // namespace numcore::soak

int main(int argc, char** argv) try {
  if (numcore::soak::stays_level(std::chrono::seconds(argc > 1 ? std::stoi(argv[1]) : 0))) return EXIT_SUCCESS;
  std::cerr << "memory has grown\n";
  return EXIT_FAILURE;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
