// Eight threads on one device, for ThreadSanitizer to watch. On CUDA it is the test double, whose kernels do nothing.

#include <atomic>
#include <thread>

#include "numcore/interop.hpp"
#include "numcore/stream.hpp"
#include "support/support.hpp"

namespace numcore::test {

TEST_CASE("eight threads share a device, its streams and its tensors") {
  const DeviceKind kind = current_device().kind();
  const std::int64_t size = kind == DeviceKind::cpu ? 100000 : 100;
  const std::vector<std::int32_t> values(size, 2);
  const Tensor weights = tensor(values);
  const Tensor pinned = pinned_copy(weights);
  const Tensor rows = empty({8, size}, {.dtype = i32});
  std::atomic<int> wrong = 0;

  const auto work = [&](int thread, int round) {
    const StreamScope scope(round == 0 || (thread + round) % 3 == 0 ? default_stream() : Stream());
    const Timer timer;
    const Tensor row = rows(thread).copy_from(pinned);
    wrong += pinned_copy(row).to_vector<std::int32_t>() != values;
    wrong += pinned.to_vector<std::int32_t>() != values;
    row += weights;
    const auto total = sum(row).item<std::int64_t>();
    wrong += kind != DeviceKind::cuda && total != 4 * size;
    if (kind != DeviceKind::vulkan) {
      wrong += from_blob(data_pointer(weights), {size}, i32, {.device = weights.device()}).to_vector<std::int32_t>() !=
               values;
    }
    default_stream().wait(current_stream().record());
    static_cast<void>(timer.elapsed());
    if (round % 8 == thread) empty_memory_cache();
    if (round % 4 == 0) synchronize();
  };
  std::vector<std::thread> threads;
  threads.reserve(8);
  for (int thread = 0; thread < 8; ++thread) {
    threads.emplace_back([&, thread] {
      for (int round = 0; round < 20; ++round) work(thread, round);
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(wrong == 0);
}

}  // namespace numcore::test
