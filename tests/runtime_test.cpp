// Devices and scopes, errors as values, late errors, threads and the launch log.

#include <algorithm>
#include <thread>

#include "numcore/diagnostics.hpp"
#include "support/support.hpp"

namespace numcore::test {
namespace {

Tensor follow_bad_index() { return one_hot(tensor({0, 77, 1}), 3); }

TEST_CASE("device names parse, and bad ones say what is allowed") {
  CHECK(Device("cpu") == Device());
  CHECK(Device("cuda:1") == Device(DeviceKind::cuda, 1));
  CHECK(to_string(Device("vulkan")) == "vulkan:0");
  for (const char* name : {"", "gpu", "CPU", "cuda:", "cuda:-1", "cuda:1x", "cuda:99999999999"}) {
    CHECK_ERROR(device, "use cpu", Device(name));
  }
}

TEST_CASE("scopes nest, and one that fails leaves the device as it was") {
  const Device outer = current_device();
  {
    const DeviceScope on_cpu("cpu");
    CHECK(zeros({1}).device() == Device());
    CHECK(zeros({1}, {.device = outer}).device() == outer);
    {
      const DeviceScope back(outer);
      CHECK(current_device() == outer);
    }
    CHECK_ERROR(device, "63", DeviceScope(Device(outer.kind(), 63)));
    CHECK(current_device() == Device());
    Device seen;
    std::thread([&] { seen = current_device(); }).join();
    CHECK(seen == outer);
  }
  CHECK(current_device() == outer);
}

TEST_CASE("a backend has devices, or says why not") {
  for (const DeviceKind kind : {DeviceKind::cpu, DeviceKind::cuda, DeviceKind::vulkan}) {
    const BackendInfo info = backend_info(kind);
    CHECK(info.devices.empty() != info.problem.empty());
    if (info.devices.empty()) CHECK_ERROR(device, info.problem, zeros({1}, {.device = Device(kind)}));
  }
  CHECK(devices().front().device == Device());
  for (const DeviceInfo& info : devices()) CHECK(!(info.software && info.device == Device("auto")));
}

TEST_CASE("tensors move between devices only when told to") {
  const Tensor x = flip(counting({2, 3}), 1);
  CHECK(x.to(x.device()).shares_storage(x));
  const Tensor on_cpu = x.to("cpu");
  CHECK(content(on_cpu.to(x.device())) == Content{f32, {2, 3}, {2, 1, 0, 5, 4, 3}});
  if (x.device() == Device()) return;
  CHECK_ERROR(device, "to(", x + on_cpu);
  CHECK_ERROR(device, "to(", matmul(x, transpose(on_cpu)));
  CHECK_ERROR(device, "to(", concat({x, on_cpu}));
  CHECK_ERROR(device, "to(", x.assign(on_cpu));
}

TEST_CASE("attempt gives the value or the error") {
  const Result<Tensor> good = attempt([] { return counting({2}) + 1; });
  REQUIRE(good.ok());
  CHECK(content(good.value()) == Content{f32, {2}, {1, 2}});
  CHECK_ERROR(value, "succeeded", good.error());

  const Result<int> bad = attempt([] { return matmul(zeros({3, 4}), zeros({5, 6})).rank(); });
  REQUIRE(!bad);
  CHECK(bad.error().kind() == ErrorKind::shape);
  CHECK(std::string(bad.error().what()) == "matmul: inner sizes differ: [3, 4] and [5, 6]");
  CHECK(bad.value_or(-1) == -1);
  CHECK_ERROR(shape, "inner sizes", bad.value());
}

TEST_CASE("a bad index is reported once, by the next read at the latest") {
  CHECK_THROWS_AS(static_cast<void>(follow_bad_index().to_vector<float>()), Error);
  CHECK(sum(counting({4})).item<int>() == 6);
  CHECK_ERROR(index, "one_hot", follow_bad_index());
  CHECK_ERROR(index, "77", follow_bad_index());
  CHECK(error_of([] {}) == "no error");
}

TEST_CASE("a late error goes to the thread that caused it") {
  std::string other;
  const std::string own = error_of([&] {
    static_cast<void>(follow_bad_index());
    std::thread([&] { other = error_of([] { static_cast<void>(counting({4}).to_vector<float>()); }); }).join();
  });
  CHECK(own.starts_with("index: "));
  // The CPU throws at once, before the other thread starts.
  CHECK(other == (current_device() == Device() ? "" : "no error"));
}

TEST_CASE("threads may share inputs and free each other's results") {
  constexpr std::int64_t length = 70000;
  const Tensor shared = counting({length}, i64);
  std::vector<Tensor> totals(4);
  {
    std::vector<std::jthread> threads;
    for (std::size_t i = 0; i < totals.size(); ++i) {
      threads.emplace_back([&, i] {
        totals[i] = zeros({}, {.dtype = i64});
        for (int round = 0; round < 25; ++round) totals[i] += sum(shared * i);
      });
    }
  }
  for (std::size_t i = 0; i < totals.size(); ++i) {
    CHECK(totals[i].item<std::uint64_t>() == 25 * i * length * (length - 1) / 2);
  }
}

TEST_CASE("the launch log names registered kernels, and views launch none") {
  const Tensor x = counting({4, 4});
  const diagnostics::LaunchLog log;
  static_cast<void>(reshape(flip(x)(slice(1, 3)), {-1}));
  CHECK(log.launches().empty());
  static_cast<void>(x + x);
  REQUIRE(log.launches().size() == 1);
  const auto kernels = diagnostics::kernels(current_device());
  const auto found = std::ranges::find(kernels, log.launches().front().kernel, &diagnostics::KernelInfo::name);
  REQUIRE(found != kernels.end());
  CHECK(found->primitive == diagnostics::Primitive::map);
  for (const auto& kernel : kernels)
    CHECK_MESSAGE(std::ranges::count(kernels, kernel.name, &diagnostics::KernelInfo::name) == 1, kernel.name);
}

}  // namespace
}  // namespace numcore::test
