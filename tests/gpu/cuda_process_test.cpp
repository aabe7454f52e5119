// Fork and exit, with the CUDA test double as the GPU. Each case runs in a process of its own.

#include <atomic>
#include <thread>

#include "child.hpp"
#include "fake_cuda.hpp"
#include "numcore/interop.hpp"
#include "numcore/stream.hpp"
#include "support/support.hpp"

namespace numcore::test {
namespace {

const Device gpu0(DeviceKind::cuda);

/// Made before main, and so destroyed after the driver's exit handlers would have run.
struct Survivors {
  ~Survivors() {
    if (tensors.empty()) return;
    const int calls = fake_cuda().calls;
    const bool refused = contains(error_of([&] { tensors.front() += 1; }), "exiting");
    tensors.clear();
    streams.clear();
    event = {};
    if (!refused || !deleted || fake_cuda().calls != calls || sum(ones({3})).item<int>() != 3) std::abort();
  }

  std::vector<Tensor> tensors;
  std::vector<Stream> streams;
  Event event;
  bool deleted = false;
} survivors;

}  // namespace

TEST_CASE("a child works whatever other threads were doing at the fork") {
  const Tensor inherited = ones({64}, {.device = gpu0});
  set_log_handler([](LogLevel, std::string_view) {});
  std::atomic<bool> stop = false;
  std::vector<std::thread> threads;
  for (const auto& work : std::vector<std::function<void()>>{[] { static_cast<void>(empty({100})); },
                                                             [] {
                                                               static_cast<void>(sum(ones({300, 300}), {.axis = 0}));
                                                             },
                                                             [] { set_log_handler([](LogLevel, std::string_view) {}); },
                                                             [&] {
                                                               const StreamScope scope{Stream(gpu0)};
                                                               static_cast<void>(pinned_copy(inherited + 1));
                                                               synchronize(gpu0);
                                                             }}) {
    threads.emplace_back([&stop, work] {
      while (!stop) work();
    });
  }
  for (int round = 0; round < 50; ++round) {
    CHECK(holds_in_child([&] {
      ::alarm(60);
      set_log_handler({});
      empty_memory_cache(gpu0);
      return contains(error_of([&] { inherited += 1; }), "after fork") &&
             contains(error_of([] { const Stream stream(gpu0); }), "after fork") &&
             sum(sum(ones({300, 300}), {.axis = 0})).item<int>() == 90000;
    }));
  }
  stop = true;
  for (std::thread& thread : threads) thread.join();
}

TEST_CASE("global and thread-local handles outlive the driver") {
  thread_local const Tensor local = ones({64}, {.device = gpu0});
  const StreamScope scope(survivors.streams.emplace_back(gpu0));
  const Tensor x = local + 1;
  survivors.tensors = {
      x, pinned_copy(x),
      from_blob(data_pointer(x), {64}, f32, {.device = gpu0, .deleter = [] { survivors.deleted = true; }})};
  survivors.event = current_stream().record();
  CHECK_FALSE(survivors.event.is_done());
}

}  // namespace numcore::test
