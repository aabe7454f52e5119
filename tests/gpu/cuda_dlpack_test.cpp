// DLPack's hand-over of streams, against the double of the driver. Each case runs in a process of its own.

#include "fake_cuda.hpp"
#include "numcore/dlpack.hpp"
#include "numcore/interop.hpp"
#include "support/support.hpp"

namespace numcore::test {

TEST_CASE("a DLPack consumer's stream waits for the tensor unless it is told not to") {
  const DeviceScope on_gpu("cuda");
  for (const bool ordered : {false, true}) {
    const Stream consumer;
    const Tensor x = ones({64});
    const std::size_t produced = fake_cuda().work.size() - 1;
    DLManagedTensorVersioned* managed = to_dlpack(x, {.stream = consumer, .ordered = ordered});
    const StreamScope scope(consumer);
    const Tensor unrelated = ones({64});
    CHECK(fake_cuda().follows(fake_cuda().work.size() - 1, produced) == ordered);

    const Tensor back = from_dlpack(managed);
    CHECK(back.device() == x.device());
    CHECK(data_pointer(back) == data_pointer(x));
  }
  CHECK(memory_stats().bytes_in_use == 0);
  CHECK(fake_cuda().misuses.empty());
  CHECK_ERROR(device, "the stream on cpu", to_dlpack(ones({1}), {.stream = Stream("cpu")}));
}

}  // namespace numcore::test
