// The order between CUDA streams, as the test double sees it. Each case runs in a process of its own.

#include <algorithm>
#include <bit>
#include <random>

#include "fake_cuda.hpp"
#include "numcore/interop.hpp"
#include "numcore/stream.hpp"
#include "support/support.hpp"

namespace numcore::test {
namespace {

const Device gpu0(DeviceKind::cuda, 0);
const Device gpu1(DeviceKind::cuda, 1);

using Values = std::vector<std::int64_t>;

/// Runs `work` on the stream, and returns the place of the last thing that it queued.
std::size_t on(const Stream& stream, const std::function<void()>& work) {
  const StreamScope scope(stream);
  work();
  return fake_cuda().work.size() - 1;
}

bool follows(std::size_t later, std::size_t earlier) { return fake_cuda().follows(later, earlier); }
bool is_done(std::size_t work) { return fake_cuda().work.at(work).done; }

/// Work that numcore knows nothing of.
std::size_t launch_foreign(CUstream stream) {
  cuLaunchKernel(nullptr, 1, 1, 1, 1, 1, 1, 0, stream, nullptr, nullptr);
  return fake_cuda().work.size() - 1;
}

}  // namespace

TEST_CASE("one stream needs no events") {
  const DeviceScope scope(gpu0);
  const Tensor x = ones({64});
  x += 1;
  const int calls = fake_cuda().calls;
  x += 1;
  CHECK(fake_cuda().calls - calls == 2);  // The context, and the launch.
  CHECK(fake_cuda().events == 0);

  const StreamScope adopted(Stream::adopt(nullptr));
  for (int i = 0; i < 1000; ++i) x += 1;
  const int later = fake_cuda().calls;
  x += 1;
  CHECK(fake_cuda().calls - later == 2);
}

TEST_CASE("a stream waits for exactly the work that it conflicts with") {
  const std::vector streams{default_stream(gpu0), Stream(gpu0), Stream(gpu0)};
  std::vector<Tensor> tensors(8);
  for (Tensor& one : tensors) one = empty({64}, {.device = gpu0});
  struct Step {
    std::size_t stream, read, written, work;
    std::vector<bool> after;
  };
  std::vector<Step> steps;
  std::mt19937 random(1);
  while (steps.size() < 150) {
    Step step{random() % 3, random() % 8, random() % 8, 0, std::vector<bool>(steps.size())};
    step.work = on(streams[step.stream], [&] { tensors[step.written] += tensors[step.read]; });
    for (std::size_t i = steps.size(); i-- > 0;) {
      const Step& earlier = steps[i];
      if (step.after[i] || earlier.stream == step.stream || earlier.written == step.read ||
          earlier.written == step.written || earlier.read == step.written) {
        step.after[i] = true;
        for (std::size_t j = 0; j < i; ++j) step.after[j] = step.after[j] || earlier.after[j];
      }
      REQUIRE(follows(step.work, earlier.work) == step.after[i]);
    }
    steps.push_back(step);
  }
}

TEST_CASE("a new stream comes after the work from before it") {
  const Tensor x = ones({64}, {.device = gpu0});
  CHECK(follows(on(Stream(gpu0), [&] { static_cast<void>(x + 1); }), 0));
}

TEST_CASE("a freed block goes to its own stream and is safe on another") {
  const Stream first(gpu0);
  const Stream second(gpu0);
  const auto use_blocks = [](int count) {
    std::vector<Tensor> held(count);
    for (Tensor& one : held) one = ones({64});
  };
  const std::size_t busy = on(first, [&] { use_blocks(1); });
  CHECK_FALSE(follows(on(second, [&] { use_blocks(1); }), busy));
  for (const Stream& stream : {first, second, first}) on(stream, [&] { use_blocks(1); });
  CHECK(memory_stats(gpu0).system_allocations == 2);

  on(first, [&] { use_blocks(20); });
  const auto taken = memory_stats(gpu0).system_allocations;
  CHECK(follows(on(Stream(gpu0), [&] { use_blocks(2); }), busy));
  CHECK(memory_stats(gpu0).system_allocations == taken);
}

TEST_CASE("a wait for a device covers streams that are gone and leaves nothing behind") {
  const Stream kept(gpu0);
  const std::size_t first = on(kept, [] { static_cast<void>(ones({64})); });
  const std::size_t second = on(Stream(gpu0), [] { static_cast<void>(ones({64})); });
  default_stream(gpu0).synchronize();
  CHECK_FALSE(is_done(first));
  synchronize(gpu0);
  CHECK((is_done(first) && is_done(second)));

  const int events = fake_cuda().events;
  for (int i = 0; i < 100; ++i) on(Stream(gpu0), [] { static_cast<void>(ones({64})); });
  synchronize(gpu0);
  CHECK(fake_cuda().streams == 2);
  CHECK(fake_cuda().events == events);
  CHECK(fake_cuda().misuses.empty());
}

TEST_CASE("an adopted stream is left alone once its handle is gone") {
  fake_cuda().devices = 2;
  const Tensor x = ones({64}, {.device = gpu0});
  CUstream theirs = nullptr;
  cuStreamCreate(&theirs, 0);
  const std::size_t write = on(Stream::adopt(theirs, gpu0), [&] { x += 1; });
  CHECK(fake_cuda().work[write].stream == theirs);
  CHECK_ERROR(value, "name its own device", Stream::adopt(theirs, gpu1));
  CHECK_ERROR(value, "each thread", Stream::adopt(CU_STREAM_PER_THREAD, gpu0));
  const std::size_t again = on(Stream::adopt(theirs, gpu0), [&] { x += 1; });
  REQUIRE(cuStreamDestroy_v2(theirs) == CUDA_SUCCESS);
  CHECK(follows(on(default_stream(gpu0), [&] { x += 1; }), again));
  CHECK(Stream::adopt(nullptr, gpu0).cuda_handle() == CU_STREAM_LEGACY);
  synchronize();
  CHECK(fake_cuda().misuses.empty());
}

TEST_CASE("foreign work on a pointer is ordered with the work of other streams") {
  const Stream theirs(gpu0);
  const Stream ours(gpu0);
  const Tensor x = empty({64}, {.device = gpu0});
  const std::size_t before = on(ours, [&] { x.assign(1); });
  on(theirs, [&] { static_cast<void>(data_pointer(x)); });
  for (int round = 0; round < 2; ++round) {
    const std::size_t foreign = launch_foreign(theirs.cuda_handle());
    CHECK(follows(foreign, before));
    CHECK(follows(on(ours, [&] { x += 1; }), foreign));
  }
}

TEST_CASE("a deleter runs after the work on its memory and on any that overlaps it") {
  fake_cuda().devices = 2;
  const Stream first(gpu0);
  const Stream second(gpu0);
  CUdeviceptr memory = 0;
  cuMemAlloc_v2(&memory, 1024);
  auto* const data = std::bit_cast<float*>(memory);
  CHECK_ERROR(value, "memory of cuda:0, not of cuda:1", from_blob(data, {256}, {.device = gpu1}));
  CHECK_ERROR(value, "ends after 1020", from_blob(data + 1, {256}, {.device = gpu0}));

  const std::size_t produced = launch_foreign(default_stream(gpu0).cuda_handle());
  std::size_t last = 0;
  int deleted = 0;
  {
    const Tensor all = from_blob(data, {256}, {.device = gpu0, .deleter = [&] { deleted += is_done(last) ? 1 : 100; }});
    const Tensor part = from_blob(data + 8, {8}, {.device = gpu0});
    const std::size_t write = on(first, [&] { part.assign(1); });
    last = on(second, [&] { static_cast<void>(all + 1); });
    CHECK(follows(write, produced));
    CHECK(follows(last, write));
  }
  CHECK(deleted == 1);
}

TEST_CASE("pinned copies return at once and the host waits for only those that it needs") {
  const DeviceScope scope(gpu0);
  const Tensor first = pinned_copy(tensor({1, 2, 3}, {.device = "cpu"}));
  const Tensor second = pinned_empty({3}, {.dtype = i64});
  const Tensor there = first.to(gpu0);
  second.copy_from(there);
  CHECK_FALSE(is_done(0));
  first.assign(0);
  CHECK((is_done(0) && !is_done(1)));
  CHECK((second + 1).to_vector<std::int64_t>() == Values{2, 3, 4});

  const Tensor from_temporary = pinned_copy(second).to(gpu0);
  pinned_empty({3}, {.dtype = i64}).assign(0);
  CHECK(pinned_memory_stats().system_allocations == 3);
  CHECK(from_temporary.to_vector<std::int64_t>() == Values{1, 2, 3});

  pinned_empty({3}, {.dtype = f32}).copy_from(there);
  CHECK_FALSE(fake_cuda().work.back().done);
  empty_memory_cache();
  CHECK(fake_cuda().pinned == pinned_memory_stats().bytes_in_use);
  CHECK(fake_cuda().misuses.empty());
}

TEST_CASE("a peer copy is ordered on both devices") {
  fake_cuda().devices = 2;
  const Stream producer(gpu0);
  const Stream consumer(gpu1);
  Tensor source;
  Tensor copy;
  on(producer, [&] { source = tensor({1, 2, 3}); });
  const std::size_t copying = on(consumer, [&] { copy = source.to(gpu1); });
  CHECK(fake_cuda().work[copying].function == "peer copy");
  CHECK_FALSE(is_done(copying));
  CHECK(follows(on(producer, [&] { source.assign(0); }), copying));
  CHECK(copy.to_vector<std::int64_t>() == Values{1, 2, 3});
  CHECK(fake_cuda().misuses.empty());
}

TEST_CASE("an event holds up a stream of another GPU and a timer counts what lies between") {
  fake_cuda().devices = 2;
  const Stream first(gpu0);
  const Stream second(gpu1);
  Timer timer(first);
  const std::size_t work = on(first, [] { ones({64}) += 1; });
  timer.stop();
  const Event event = first.record();
  second.wait(event);
  CHECK_FALSE(event.is_done());
  CHECK(follows(on(second, [] { static_cast<void>(ones({64})); }), work));
  CHECK(timer.elapsed().count() == doctest::Approx(0.002));
  CHECK(event.is_done());
}

}  // namespace numcore::test
