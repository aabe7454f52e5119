// Streams, events, timers, pinned memory and copies between devices, as a program sees them on any backend.

#include "numcore/stream.hpp"

#include <numeric>
#include <random>
#include <thread>

#include "support/support.hpp"

namespace numcore::test {
namespace {

using Values = std::vector<std::int32_t>;

bool on_cuda() { return current_device().kind() == DeviceKind::cuda; }

Values iota(std::size_t size, std::int32_t first = 0) {
  Values values(size);
  std::iota(values.begin(), values.end(), first);
  return values;
}

/// Holds up a CUDA stream for milliseconds, so that work which failed to wait for it would overtake it.
void delay() {
  if (!on_cuda()) return;
  const Tensor square = ones({4096, 4096});
  static_cast<void>(matmul(square, square));
}

TEST_CASE("a stream scope nests, and belongs to its thread") {
  const Stream outer;
  const Stream inner;
  CHECK(outer != inner);
  CHECK(outer.device() == current_device());
  CHECK(current_stream() == default_stream());
  {
    const StreamScope first(outer);
    {
      const StreamScope second(inner);
      CHECK(current_stream() == inner);
      std::thread([] { CHECK(current_stream() == default_stream()); }).join();
    }
    const StreamScope on_host{Stream("cpu")};
    CHECK(current_device() == Device());
    if (outer.device() != Device()) CHECK(current_stream(outer.device()) == outer);
  }
  CHECK(current_stream() == default_stream());
}

TEST_CASE("only a CUDA stream has a handle and can be adopted") {
  const Stream stream;
  if (on_cuda()) {
    CHECK(Stream::adopt(stream.cuda_handle()) == stream);
    const StreamScope legacy(Stream::adopt(nullptr));
    CHECK(sum(ones({5})).item<int>() == 5);
  } else {
    CHECK_ERROR(unsupported, "not of CUDA", stream.cuda_handle());
    CHECK_ERROR(value, "name its device", Stream::adopt(nullptr));
  }
}

TEST_CASE("random work on several streams gives what it would in order") {
  constexpr std::size_t size = 1000;
  const std::vector<Stream> streams{default_stream(), Stream(), Stream()};
  std::vector<Values> expected;
  std::vector<Tensor> tensors(4);
  for (int i = 0; i < 4; ++i) tensors[i] = tensor(expected.emplace_back(iota(size, i)));
  std::mt19937 random(3);
  for (int step = 0; step < 300; ++step) {
    const StreamScope scope(random() % 10 == 0 ? Stream() : streams[random() % streams.size()]);
    if (random() % 4 == 0) delay();
    const std::size_t to = random() % 4;
    const std::size_t from = random() % 4;
    for (std::size_t i = 0; i < size; ++i) expected[to][i] = (expected[to][i] + expected[from][i]) % 1009 + 1;
    const Tensor result = remainder(tensors[to] + tensors[from], 1009) + 1;
    random() % 2 == 0 ? tensors[to] = result : tensors[to].assign(result);
  }
  for (std::size_t i = 0; i < tensors.size(); ++i) CHECK(tensors[i].to_vector<std::int32_t>() == expected[i]);
}

TEST_CASE("an event is done after a wait for it, on any device") {
  CHECK(Event().is_done());
  const Stream stream;
  const StreamScope scope(stream);
  for (const auto& wait :
       std::vector<std::function<void(const Event&)>>{[](const Event& event) { event.synchronize(); },
                                                      [](const Event& event) { default_stream("cpu").wait(event); },
                                                      [](const Event& event) {
                                                        default_stream().wait(event);
                                                        default_stream().synchronize();
                                                      },
                                                      [](const Event&) { synchronize(current_device()); },
                                                      [](const Event& event) {
                                                        while (!event.is_done()) std::this_thread::yield();
                                                      }}) {
    delay();
    const Tensor work = ones({1000}) + 1;
    const Event event = stream.record();
    wait(event);
    CHECK(event.is_done());
  }
}

TEST_CASE("a timer inside another takes less time") {
  Timer outer;
  static_cast<void>(ones({1 << 16}) + 1);
  Timer inner;
  static_cast<void>(ones({1 << 16}) + 1);
  inner.stop();
  static_cast<void>(ones({1 << 16}) + 1);
  const auto so_far = outer.elapsed();
  outer.stop();
  CHECK(inner.elapsed().count() > 0);
  CHECK(inner.elapsed() == inner.elapsed());
  CHECK(inner.elapsed() < so_far);
  CHECK(so_far <= outer.elapsed());
}

TEST_CASE("a late error on a stream reaches the thread that caused it") {
  const Stream stream;
  const auto bad = [&] {
    const StreamScope scope(stream);
    delay();
    return one_hot(tensor({7}), 3);
  };
  CHECK_ERROR(index, "index 7", bad());
  const Tensor host = pinned_empty({1, 3});
  CHECK_THROWS_AS(host.copy_from(bad()), Error);
  CHECK_THROWS_AS((bad(), stream.synchronize()), Error);
  CHECK(error_of([] {}) == "no error");
}

TEST_CASE("the host never sees or spoils a copy that is in flight") {
  const Values values = iota(1 << 16);
  const Device device = current_device();
  const StreamScope scope{Stream()};
  const Tensor host = pinned_copy(tensor(values, {-1}, {.device = "cpu"}));
  CHECK(host.device() == Device());
  CHECK(is_pinned(host(slice(1, 5))) == on_cuda());
  delay();
  const Tensor there = host.to(device) + 5;
  host.assign(0);
  delay();
  host.copy_from(there);
  CHECK((host - 5).to_vector<std::int32_t>() == values);
  delay();
  CHECK(pinned_empty(host.shape()).copy_from(there).to_vector<std::int32_t>() == iota(values.size(), 5));

  delay();
  const Tensor from_temporary = pinned_copy(host).to(device);
  pinned_empty(host.shape(), {.dtype = i32}).assign(0);
  CHECK(from_temporary.to_vector<std::int32_t>() == iota(values.size(), 5));
  CHECK_ERROR(shape, "pinned_empty", pinned_empty({-1}));
}

TEST_CASE("copy_from goes between any two devices, in any layout") {
  std::vector<Device> places{Device(), current_device()};
  // With the GPUs of the other API too, unless this run is the CPU's.
  if (current_device() != Device()) {
    for (const DeviceInfo& info : devices()) places.push_back(info.device);
  }
  for (const Device from : places) {
    for (const Device to : places) {
      const Tensor source = tensor({{1, 2, 3}, {4, 5, 6}}, {.dtype = i32, .device = from});
      const Tensor target = zeros({2, 3}, {.dtype = i32, .device = to});
      CHECK(target.copy_from(flip(source)).to_vector<std::int32_t>() == Values{6, 5, 4, 3, 2, 1});
      CHECK(target.copy_from(source(0)).to_vector<std::int32_t>() == Values{1, 2, 3, 1, 2, 3});
      target(slice(), 1).copy_from(astype(source(slice(), 2), f32));
      CHECK(target.to_vector<std::int32_t>() == Values{1, 3, 3, 1, 6, 3});
      CHECK(source(slice(0, 0)).to(to).shape() == Shape{0, 3});
      CHECK_ERROR(shape, "does not broadcast", target(0).copy_from(source));
      CHECK_ERROR(value, "repeats", broadcast_to(target(0), {2, 3}).copy_from(source));
    }
  }
}

}  // namespace
}  // namespace numcore::test
