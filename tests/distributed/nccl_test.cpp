// The routes of CUDA tensors, with doubles of NCCL and of the driver. Kernels do nothing there, so tensors are dense.

#include <cstdlib>

#include "gpu/fake_cuda.hpp"
#include "numcore/vendor.hpp"
#include "ranks.hpp"

namespace numcore::test {
namespace {

struct TwoGpus {
  TwoGpus() { fake_cuda().devices = 2; }
};

struct OnGpus : TwoGpus, Ranks {
  const DeviceScope on_gpu{world.local_device(DeviceKind::cuda)};
  const Communicator group = world.split(0);

  /// Returns whether any of it passed through pinned memory.
  [[nodiscard]] bool check_all() const {
    const std::uint64_t pinned_before = pinned_memory_stats().allocations;
    for (const DType dtype : {i32, u32, i64, u64, f32, f64, c64, c128}) {
      INFO(dtype);
      const Shape shape{size, 5};
      const Holdings held(size, shape, dtype, 1);
      const Tensor x = held.dense(rank);
      held.expect(group.all_reduce(x), shape, held.reduced(Reduction::sum));
      held.expect(group.reduce_scatter(x), {5}, held.block(held.reduced(Reduction::sum), rank));
      held.expect(group.all_gather(x), stacked(size, shape), held.gathered());
      held.expect(group.all_to_all(x), shape, held.dealt(rank));
      held.expect(group.send_receive(x, {.to = next, .from = previous}), shape, held.of(previous));
      const Tensor on_root = group.reduce(x, 1);
      if (rank == 1) held.expect(on_root, shape, held.reduced(Reduction::sum));
    }
    CHECK(fake_cuda().misuses.empty());
    return pinned_memory_stats().allocations > pinned_before;
  }
};

TEST_CASE_FIXTURE(OnGpus, "each rank takes its own GPU, and NCCL carries the tensors") {
  CHECK(current_device() == Device(DeviceKind::cuda, rank % 2));
  CHECK(vendor_libraries(DeviceKind::cuda).back().version == "2.28.9");
  CHECK_FALSE(check_all());
  CHECK(group.uses_nccl());
}

TEST_CASE_FIXTURE(OnGpus, "a tensor on another GPU passes through the group's") {
  CHECK(group.all_reduce(tensor({1})).item<std::int64_t>() == size);
  const DeviceScope on_other(Device(DeviceKind::cuda, (rank + 1) % 2));
  CHECK_FALSE(check_all());
}

TEST_CASE_FIXTURE(OnGpus, "a ring of CUDA and CPU tensors, before and after NCCL is set up") {
  const Tensor x = tensor({rank}, {1}, {.device = rank == 1 ? Device() : current_device()});
  for (const bool has_nccl : {false, true}) {
    CHECK(group.uses_nccl() == has_nccl);
    CHECK(group.send_receive(x, {.to = next, .from = previous}).item<std::int64_t>() == previous);
    CHECK(group.all_reduce(tensor({1})).item<std::int64_t>() == size);
  }
}

TEST_CASE_FIXTURE(OnGpus, "if one rank is without NCCL, all go through pinned memory") {
  const VendorScope policy(rank == 1 ? UseVendors::never : UseVendors::when_faster);
  CHECK(check_all());
  CHECK_FALSE(group.uses_nccl());
}

TEST_CASE_FIXTURE(OnGpus, "so they do if NCCL refuses one") {
  // NOLINTBEGIN(concurrency-mt-unsafe): no other thread reads the environment
  if (rank == 2) ::setenv("FAKE_NCCL_REFUSES", "1", 1);
  CHECK(check_all());
  ::unsetenv("FAKE_NCCL_REFUSES");
  // NOLINTEND(concurrency-mt-unsafe)
  CHECK_FALSE(group.uses_nccl());
}

}  // namespace
}  // namespace numcore::test
