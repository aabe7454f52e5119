// Every call of the CUDA driver fails in turn. Each case runs in a process of its own.

#include "fake_cuda.hpp"
#include "numcore/interop.hpp"
#include "numcore/stream.hpp"
#include "sweep.hpp"

namespace numcore::test {
namespace {

const Device gpu0(DeviceKind::cuda, 0);
const Device gpu1(DeviceKind::cuda, 1);

int blobs_alive = 0;

/// Opens two GPUs, and sends numbers through streams, foreign and pinned memory and a peer copy.
void tour() {
  const std::vector<std::int64_t> values{1, 2, 3};
  const Tensor start = tensor(values, {3}, {.device = gpu0});
  const Stream stream(gpu0);
  const StreamScope scope(stream);
  const Timer timer;
  const Tensor blob = from_blob(data_pointer(start), {3}, i64, {.device = gpu0, .deleter = [] { --blobs_alive; }});
  ++blobs_alive;
  static_cast<void>(blob + 1);
  const Tensor host = pinned_copy(blob);
  const StreamScope legacy(Stream::adopt(nullptr));
  expect_right(host.to(gpu0).to(gpu1).to_vector<std::int64_t>() == values);
  expect_right(host.to_vector<std::int64_t>() == values);
  static_cast<void>(timer.elapsed());
}

std::string leaks() {
  for (const Device device : {gpu0, gpu1}) empty_memory_cache(device);
  const FakeCuda& fake = fake_cuda();
  if (!fake.misuses.empty()) return "a misuse: " + fake.misuses.front();
  if (fake.allocated + fake.pinned != 0 || blobs_alive != 0) return "memory leaks";
  if (fake.context_shares != 2 || fake.images.size() != 1U + fake.unloads) return "a context or a module leaks";
  // A handle cannot be freed if that is the very call to fail, or the choice of its context.
  if (contains(fake.failed_function, "Destroy") || contains(fake.failed_function, "Current")) return "";
  // Each default stream keeps a few events for reuse.
  return fake.streams == 2 && fake.events <= 8 ? "" : "a stream or an event leaks";
}

/// Sweeps the tour with a failure that comes once, and must be an error of this kind or have no effect.
void check_recovery_from(CUresult failure, const std::string& kind) {
  fake_cuda().devices = 2;
  const int calls = sweep([&](int number) -> std::optional<std::string> {
    fake_cuda().failure = failure;
    fake_cuda().failing_call = number;
    const std::string error = error_of(tour);
    const std::string& function = fake_cuda().failed_function;
    if (function.empty() && error == "no error") return std::nullopt;
    if (error != "no error" && !(error.starts_with(kind) && contains(error, "cuda")))
      return function + " gave " + error;
    if (const std::string next = error_of(tour); next != "no error") return "after " + function + ": " + next;
    const std::string leak = leaks();
    return leak.empty() ? "" : "after " + function + ": " + leak;
  });
  CHECK(calls > 100);
}

}  // namespace

TEST_CASE("any one call may fail") { check_recovery_from(CUDA_ERROR_UNKNOWN, "device: "); }

TEST_CASE("any one call may run out of memory") { check_recovery_from(CUDA_ERROR_OUT_OF_MEMORY, "memory: "); }

TEST_CASE("the device may be lost at any call") {
  fake_cuda().devices = 2;
  const int calls = sweep([](int number) -> std::optional<std::string> {
    fake_cuda().failure = CUDA_ERROR_ILLEGAL_ADDRESS;
    fake_cuda().failure_is_sticky = true;
    fake_cuda().failing_call = number;
    const std::string first = error_of(tour);
    if (fake_cuda().failed_function.empty()) return std::nullopt;
    // A loss during the last clean-up is seen only by the next call.
    for (const std::string& error : {first != "no error" ? first : error_of(tour), error_of(tour)}) {
      if (!error.starts_with("device: ") || !contains(error, "until the process restarts")) return error;
    }
    return blobs_alive == 0 && sum(ones({3})).item<int>() == 3 ? "" : "a deleter did not run, or the CPU is affected";
  });
  CHECK(calls > 100);
}

TEST_CASE("only a sticky error is called a lost device") {
  const auto error_from = [](const char* function, CUresult result) {
    fake_cuda().failures = {{function, result}};
    return error_of([] { static_cast<void>(ones({3}, {.device = gpu0})); });
  };
  CHECK(contains(error_from("cuInit", CUDA_ERROR_SYSTEM_DRIVER_MISMATCH), "reboot"));
  CHECK(error_from("cuModuleLoadDataEx", CUDA_ERROR_UNSUPPORTED_PTX_VERSION).starts_with("compile: "));
  CHECK(contains(error_from("cuModuleLoadDataEx", CUDA_ERROR_ECC_UNCORRECTABLE), "lost"));
  CHECK_FALSE(contains(error_from("cuLaunchKernel", CUDA_ERROR_LAUNCH_INCOMPATIBLE_TEXTURING), "lost"));
}

}  // namespace numcore::test
