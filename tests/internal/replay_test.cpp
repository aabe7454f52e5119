// What a replay computes. tests/gpu/cuda_replay_test.cpp has how it is queued.

#include <algorithm>
#include <thread>

#include "numcore/profile.hpp"
#include "support/each_backend.hpp"
#include "support/replayed.hpp"

namespace numcore::test {
namespace {

using Steps = std::vector<std::size_t>;

bool is_gpu() { return current_device() != Device(); }

/// total = sum((x + x) * y), long enough for the sum to need a temporary on a GPU.
struct Dot {
  static constexpr int length = 50'000;

  Dot() {
    replayed.add_map(Function::add, x, x, doubled);
    replayed.add_map(Function::multiply, doubled, y, products);
    replayed.add({&products, &total}, [this](Backend& backend) {
      backend.run(Reduce{Reducer::sum, f32, products, AxisSet(1), total});
    });
  }

  Tensor x = ones({length});
  Tensor y = ones({length});
  Tensor doubled = empty({length});
  Tensor products = empty({length});
  Tensor total = empty({});
  Replayed replayed{current_device()};
};

TEST_CASE("a replay follows its tensors, and plans only the steps that have changed") {
  on_each_backend([] {
    Dot dot;
    CHECK(dot.replayed.run() == Steps{0, 1, 2});
    for (int round = 2; round < 14; ++round) {
      dot.x.assign(round);
      const bool moves = round % 3 == 0;
      if (moves) dot.y = dot.y + 1;
      const Tensor bystander = full({8}, 7.0);
      const Steps planned = dot.replayed.run();
      CHECK(dot.total.item<int>() == 2 * round * (1 + round / 3) * Dot::length);
      CHECK(sum(bystander).item<int>() == 56);
      // The tenth run turns to exact variants.
      if (is_gpu()) CHECK(planned == (round == 10 ? Steps{0, 1, 2} : moves ? Steps{1} : Steps{}));
    }
  });
}

TEST_CASE("a replay keeps its temporaries, and none of the caller's tensors") {
  on_each_backend([] {
    const auto in_use = [] { return memory_stats(current_device()).bytes_in_use; };
    const auto before = in_use();
    {
      Dot dot;
      dot.replayed.run();
      const std::weak_ptr<Storage> argument = state_of(dot.x).storage;
      const std::weak_ptr<Storage> result = state_of(dot.total).storage;
      dot.x = ones({Dot::length});
      dot.total = empty({});
      CHECK((argument.expired() && result.expired()));
      dot.replayed.run();
      const auto settled = in_use();
      for (int round = 0; round < 20; ++round) {
        dot.total = empty({});
        dot.replayed.run();
      }
      CHECK(in_use() == settled);
    }
    CHECK(in_use() == before);
  });
}

TEST_CASE("a replay of more launches than a batch holds keeps their order") {
  on_each_backend([] {
    const Tensor x = zeros({4});
    const Tensor one = ones({4});
    Replayed replayed(current_device());
    for (int i = 0; i < 300; ++i) replayed.add_map(Function::add, x, one, x);
    for (int round = 0; round < 3; ++round) {
      replayed.run();
      x *= 2;
    }
    CHECK(x.to_vector<int>() == std::vector<int>(4, 4200));
  });
}

TEST_CASE("a step that cannot be recorded runs in its place") {
  on_each_backend([] {
    const Tensor x = ones({1});
    const Tensor y = zeros({1});
    Replayed replayed(current_device());
    replayed.add_map(Function::add, x, x, x);
    replayed.add({&x, &y}, [&](Backend& backend) {
      backend.run(Map{Function::add, f32, {&x, &x}, x});
      float value = 0;
      backend.download(x, std::as_writable_bytes(std::span(&value, 1)));
      value += 1;
      backend.upload(std::as_bytes(std::span(&value, 1)), y);
    });
    replayed.add_map(Function::add, x, y, x);
    for (const int expected : {9, 73, 585}) {
      replayed.run();
      CHECK(x.item<int>() == expected);
    }
  });
}

TEST_CASE("a bad index in a replay is an error of the thread that ran it") {
  on_each_backend([] {
    const Device device = current_device();
    const Tensor source = counting({5});
    const Tensor indices = full({3}, 4, {.dtype = i64});
    const Tensor out = empty({3});
    Replayed replayed(device);
    replayed.add({&source, &indices, &out}, [&](Backend& backend) {
      backend.run(Gather{"take", source, indices, 0, out});
    });
    const auto check_both = [&] {
      const DeviceScope scope(device);
      indices.assign(9);
      CHECK_ERROR(index, "take: index 9", replayed.run());
      indices.assign(2);
      replayed.run();
      replayed.run();
      CHECK(sum(out).item<int>() == 6);
    };
    check_both();
    check_both();
    replayed.run();  // This thread now holds a record, so the other gets another.
    std::thread(check_both).join();
    CHECK(error_of([] {}) == "no error");
  });
}

TEST_CASE("a replay that throws is planned afresh") {
  on_each_backend([] {
    Dot dot;
    bool fails = false;
    dot.replayed.add({&dot.x}, [&](Backend&) {
      if (fails) throw Error(ErrorKind::memory, "on purpose");
    });
    dot.replayed.run();
    const Tensor first = std::exchange(dot.x, full({Dot::length}, 3.0));
    fails = true;
    CHECK_ERROR(memory, "on purpose", dot.replayed.run());
    fails = false;
    dot.x = first;
    dot.replayed.run();
    CHECK(dot.total.item<int>() == 2 * Dot::length);
  });
}

TEST_CASE("a replay's kernels are logged and profiled") {
  on_each_backend([] {
    Dot dot;
    const auto kernels_of_a_run = [&] {
      const diagnostics::LaunchLog log;
      dot.replayed.run();
      std::vector<std::string> kernels;
      for (const auto& launch : log.launches()) kernels.push_back(launch.kernel);
      return kernels;
    };
    const std::vector<std::string> kernels = kernels_of_a_run();
    CHECK(kernels.size() == (is_gpu() ? 4 : 3));
    const Profiler profiler;
    CHECK(kernels_of_a_run() == kernels);
    const Profile profile = profiler.profile();
    CHECK(std::ranges::equal(profile.launches, kernels, {}, &Profile::Launch::kernel));
    CHECK(profile.launches.at(1).bytes == 3 * 4 * Dot::length);
  });
}

}  // namespace
}  // namespace numcore::test
