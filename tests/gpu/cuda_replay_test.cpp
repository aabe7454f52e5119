// Replays as CUDA graphs, as the test double sees them. Each case runs in a process of its own.

#include <algorithm>
#include <bitset>
#include <optional>
#include <random>

#include "child.hpp"
#include "environment.hpp"
#include "fake_cuda.hpp"
#include "numcore/profile.hpp"
#include "support/replayed.hpp"
#include "support/support.hpp"

namespace numcore::test {
namespace {

const Device gpu0(DeviceKind::cuda);

using Positions = std::vector<std::size_t>;

Tensor fresh() { return empty({64}, {.device = gpu0}); }

/// out = (a + a) * (a * b), whose two factors are independent.
struct Diamond {
  Diamond() {
    replayed.add_map(Function::add, a, a, left);
    replayed.add_map(Function::multiply, a, b, right);
    replayed.add_map(Function::multiply, left, right, out);
  }

  /// The kernels that one more run queues.
  std::vector<FakeKernel> run() {
    fake_cuda().kernels.clear();
    replayed.run();
    return fake_cuda().kernels;
  }

  Tensor a = fresh(), b = fresh(), left = fresh(), right = fresh(), out = fresh();
  Replayed replayed{gpu0};
};

/// Made before main, and so destroyed after the driver's exit handlers would have run.
struct Survivor {
  ~Survivor() {
    if (!diamond) return;
    const int calls = fake_cuda().calls;
    const bool is_untimed = profiler->profile().unlisted_launches == 3;
    profiler.reset();
    diamond.reset();
    if (!is_untimed || fake_cuda().calls != calls) std::abort();
  }

  std::optional<Diamond> diamond;
  std::optional<Profiler> profiler;
} survivor;

}  // namespace

TEST_CASE("an unchanged replay is one launch of a graph") {
  Diamond diamond;
  diamond.run();
  CHECK((fake_cuda().launches == 3 && fake_cuda().graphs == 0));
  const std::vector<FakeKernel> kernels = diamond.run();
  REQUIRE(kernels.size() == 3);
  CHECK((kernels[0].after.empty() && kernels[1].after.empty() && kernels[2].after == Positions{1, 0}));

  const int calls = fake_cuda().calls;
  diamond.run();
  CHECK(fake_cuda().calls - calls == 2);  // The context, and the graph.
  CHECK((fake_cuda().launches == 3 && fake_cuda().graph_launches == 2 && fake_cuda().instantiations == 1));
  CHECK(fake_cuda().misuses.empty());
}

TEST_CASE("a graph is patched when a tensor moves and rebuilt when its order changes") {
  fake_cuda().keeps_parameters = true;
  Diamond diamond;
  diamond.run();
  diamond.run();
  const Tensor old = std::exchange(diamond.out, fresh());
  CHECK(diamond.run().at(2).words.at(0) == bits(address_of(diamond.out)));
  CHECK((fake_cuda().replaced_nodes == 1 && fake_cuda().instantiations == 1));

  diamond.b = diamond.left;
  diamond.run();
  CHECK(fake_cuda().graphs == 0);
  const std::vector<FakeKernel> chain = diamond.run();
  CHECK((chain.at(1).after == Positions{0} && chain.at(2).after == Positions{1}));
  CHECK(fake_cuda().misuses.empty());
}

TEST_CASE("a graph orders two launches just if a chain of conflicts does") {
  constexpr std::size_t count = 40;
  std::mt19937 engine(3);
  for (std::size_t pool = 3; pool < 40; ++pool) {
    std::vector<Tensor> tensors(pool);
    std::ranges::generate(tensors, fresh);
    Replayed replayed(gpu0);
    std::vector<std::array<std::size_t, 3>> steps(count);
    std::vector<std::bitset<count>> expected(count);
    for (std::size_t at = 0; at < count; ++at) {
      const auto& step = steps[at] = {engine() % pool, engine() % pool, engine() % pool};
      replayed.add_map(Function::add, tensors[step[0]], tensors[step[1]], tensors[step[2]]);
      for (std::size_t earlier = 0; earlier < at; ++earlier) {
        if (std::ranges::count(step, steps[earlier][2]) + std::ranges::count(steps[earlier], step[2]) > 0) {
          (expected[at] |= expected[earlier]).set(earlier);
        }
      }
    }
    replayed.run();
    fake_cuda().kernels.clear();
    replayed.run();
    std::vector<std::bitset<count>> actual(count);
    for (std::size_t at = 0; at < count; ++at) {
      for (const std::size_t earlier : fake_cuda().kernels.at(at).after) (actual[at] |= actual[earlier]).set(earlier);
    }
    CHECK(actual == expected);
  }
  CHECK((fake_cuda().graphs == 0 && fake_cuda().misuses.empty()));
}

TEST_CASE("two launches need no graph and an upload splits one") {
  const Tensor x = fresh();
  Replayed replayed(gpu0);
  for (int i = 0; i < 3; ++i) replayed.add_map(Function::add, x, x, x);
  replayed.add({&x}, [&](Backend& backend) { backend.upload(std::array<std::byte, 256>{}, x); });
  for (int i = 0; i < 2; ++i) replayed.add_map(Function::add, x, x, x);
  replayed.run();
  const std::size_t start = fake_cuda().work.size();
  CHECK(replayed.run() == Positions{3});
  std::vector<std::string> queued;
  for (const FakeWork& work : std::span(fake_cuda().work).subspan(start)) queued.push_back(work.function);
  CHECK(queued == std::vector<std::string>{"graph", "upload", "launch", "launch"});
}

TEST_CASE("a graph that fails gives way to plain launches") {
  fake_cuda().keeps_parameters = true;
  int warnings = 0;
  set_log_level(LogLevel::warn);
  set_log_handler([&](LogLevel, std::string_view line) { warnings += contains(line, "one by one") ? 1 : 0; });
  for (const char* function : {"cuGraphCreate", "cuGraphAddKernelNode_v2", "cuGraphInstantiateWithFlags",
                               "cuGraphExecKernelNodeSetParams_v2", "cuGraphLaunch"}) {
    INFO(function);
    fake_cuda().failures = {{function, CUDA_ERROR_OUT_OF_MEMORY}};
    Diamond diamond;
    for (int round = 0; round < 5; ++round) {
      diamond.out = fresh();
      const std::vector<FakeKernel> kernels = diamond.run();
      REQUIRE(kernels.size() == 3);
      CHECK(kernels[2].words.at(0) == bits(address_of(diamond.out)));
    }
    CHECK(std::exchange(warnings, 0) == 1);
    CHECK(fake_cuda().graphs == 0);
  }
  set_log_handler({});
  CHECK(fake_cuda().misuses.empty());
}

TEST_CASE("a replay is ordered with other streams") {
  const Tensor x = empty({50'000}, {.device = gpu0});
  const Tensor total = empty({}, {.device = gpu0});
  const Stream first(gpu0);
  const Stream second(gpu0);
  std::optional<Replayed> replayed(gpu0);
  replayed->add_map(Function::add, x, x, x);
  replayed->add({&x, &total}, [&](Backend& backend) { backend.run(Reduce{Reducer::sum, f32, x, AxisSet(1), total}); });
  const auto on = [](const Stream& stream, const std::function<void()>& work) {
    const StreamScope scope(stream);
    work();
    return fake_cuda().work.size() - 1;
  };
  on(first, [&] { replayed->run(); });
  const std::size_t write = on(first, [&] { x += 1; });
  const std::size_t graph = on(second, [&] { replayed->run(); });
  CHECK((fake_cuda().work[graph].function == "graph" && fake_cuda().follows(graph, write)));

  // The sum's temporary goes back to the allocator while the graph may still be using it.
  const MemoryStats before = memory_stats(gpu0);
  replayed.reset();
  const auto freed = static_cast<std::int64_t>(before.bytes_in_use - memory_stats(gpu0).bytes_in_use);
  REQUIRE(freed > 0);
  const std::size_t allocated = fake_cuda().allocated;
  const std::size_t reuse = on(first, [&] { static_cast<void>(zeros({freed}, {.dtype = u8, .device = gpu0})); });
  CHECK((fake_cuda().follows(reuse, graph) || fake_cuda().allocated > allocated));
  CHECK(fake_cuda().follows(on(first, [&] { total += 1; }), graph));
  CHECK(fake_cuda().misuses.empty());
}

TEST_CASE("a replay waits after each launch if it is asked to") {
  set_environment("NUMCORE_SYNC", "1");
  Diamond diamond;
  for (int round = 0; round < 3; ++round) diamond.run();
  CHECK(fake_cuda().launches == 9);
  CHECK(std::ranges::all_of(fake_cuda().work, &FakeWork::done));
}

TEST_CASE("a replay and a profiler outlive the driver") {
  Diamond& diamond = survivor.diamond.emplace();
  diamond.run();
  diamond.run();
  CHECK(holds_in_child([&] {
    const int calls = fake_cuda().calls;
    const bool refused = contains(error_of([&] { diamond.run(); }), "after fork");
    survivor.diamond.reset();
    return refused && fake_cuda().calls == calls;
  }));
  survivor.profiler.emplace();
  diamond.run();
}

TEST_CASE("a profiler times each kernel between events and holds few of them") {
  Diamond diamond;
  {
    const Profiler profiler({.max_launches = 10});
    for (int round = 0; round < 400; ++round) diamond.run();
    CHECK(fake_cuda().events < 520);
    const Profile profile = profiler.profile();
    REQUIRE(profile.totals.size() == 1);
    CHECK(profile.totals[0].launches == 1200);
    CHECK(profile.totals[0].seconds == doctest::Approx(1.2));  // The double takes a millisecond for each.
    CHECK((profile.launches.size() == 10 && profile.unlisted_launches == 1190));

    fake_cuda().failures = {{"cuEventCreate", CUDA_ERROR_OUT_OF_MEMORY}};
    CHECK(diamond.run().size() == 3);
    CHECK(profiler.profile().totals[0].untimed_launches == 3);
  }
  CHECK((fake_cuda().events == 0 && fake_cuda().misuses.empty()));
}

TEST_CASE("generated kernels compile for CUDA") {
  using enum Fused::Source;
  const std::vector<Fused::Step> steps{{Function::subtract, f32, f32, {{{input, 0}, {input, 1}}}},
                                       {Function::multiply, f32, f32, {{{step, 0}, {constant, 0}}}}};
  const std::vector constants{encode("test", 0.25, f32)};
  const Tensor grid = empty({602, 1028}, {.device = gpu0});
  const std::vector inputs{grid(slice(2, 602), slice(1, 1027)), grid(slice(1, 601), slice(2, 1028))};
  const Tensor out = empty({600, 1026}, {.device = gpu0});
  const Tensor sums = empty({600}, {.device = gpu0});
  const diagnostics::LaunchLog log;
  backend_of(gpu0).run(Fused{steps, inputs, constants, out});
  for (const Reducer reducer : {Reducer::sum, Reducer::variance}) {
    backend_of(gpu0).run(FusedReduce{steps, inputs, constants, out.shape(), reducer, f32, AxisSet(2), sums});
  }
  REQUIRE(log.launches().size() == 3);
  CHECK(contains(log.launches()[0].variant, "ROW_LANES=32"));
  CHECK(log.launches()[2].kernel == "fused_reduce");
}

}  // namespace numcore::test
