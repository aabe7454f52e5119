// The samples of the pages on files, streams, profiling, the cache and other libraries.

#include <numcore/cache.hpp>
#include <numcore/dlpack.hpp>
#include <numcore/eigen.hpp>
#include <numcore/profile.hpp>

#include "samples.hpp"

namespace numcore::test {
namespace {

TEST_CASE_FIXTURE(Sample, "files.md") {
  static_cast<void>(write("table.csv", "1,2\n3,4\n"));
  io::save_safetensors("model.safetensors", {{"wte.weight", eye(2)}});
#include "files-1.inc"
  CHECK(near(io::load("x.npy"), tensor({{1, 2}, {3, 4}})));
  CHECK(near(io::open("results.npz").load("words"), eye(2)));
}

TEST_CASE_FIXTURE(Sample, "configuration.md") {
  const DeviceScope on("cpu");  // A GPU would compile for minutes.
  static_cast<void>(write("used.txt", ""));
#include "configuration-1.inc"
  CHECK(cache::loaded_variants().empty());
}

TEST_CASE_FIXTURE(Sample, "profiling.md") {
  const Tensor x = any({8, 8});
  capture();
#include "profiling-1.inc"
  CHECK(contains(printed(), "map"));
  CHECK(contains(read_bytes("trace.json"), "traceEvents"));
}

TEST_CASE_FIXTURE(Sample, "streams.md") {
  const Tensor x = eye(4);
  const Tensor weights = any({4, 4});
#include "streams-1.inc"
  CHECK(near(z, tanh(weights) + weights));

  const Stream other;
  const Tensor& a = x;
  const Tensor& b = weights;
#include "streams-2.inc"
  CHECK(event.is_done());
  CHECK(near(c, b));

  if (!is_on_cuda()) return;
  const int next_batch = 1;
  const int batch_after = 2;
#include "streams-3.inc"
  CHECK(near(batch, next_batch));
}

TEST_CASE_FIXTURE(Sample, "interop.md") {
  const DeviceScope on("cpu");
  const Tensor x = ones({2, 2});
  DLManagedTensorVersioned* imported = to_dlpack(arange(3));
#include "interop-1.inc"
  CHECK(near(from_dlpack(exported), 1));
  CHECK(near(y, arange(3)));
#include "interop-2.inc"
  CHECK(near(x, tensor({2, 1})));
  CHECK(near(copy(slice(0, 2)), matmul(view, eigen::as_tensor(a))));
}

}  // namespace
}  // namespace numcore::test
