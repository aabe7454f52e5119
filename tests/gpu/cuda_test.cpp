// The CUDA backend without a GPU: its kernels through the real compilers, and its driver against a test double.
// Each case runs in a process of its own.

#include <algorithm>
#include <bit>
#include <thread>

#include "backend/cuda/images.hpp"
#include "child.hpp"
#include "environment.hpp"
#include "fake_cuda.hpp"
#include "listed.hpp"
#include "numcore/diagnostics.hpp"
#include "support/support.hpp"

namespace numcore::test {
namespace {

const Device gpu0(DeviceKind::cuda);
constexpr std::string_view cubin = "\177ELF";

Tensor ones_on_gpu(std::int64_t size = 64) { return ones({size}, {.device = gpu0}); }

/// The architecture of the newest embedded PTX, or of the oldest.
int embedded_architecture(bool newest) {
  std::vector<int> numbers;
  for (const auto& ptx : gpu::embedded_ptx())
    numbers.push_back(parse_cuda_architectures(ptx.architecture).front().number);
  return newest ? std::ranges::max(numbers) : std::ranges::min(numbers);
}

void use_matching_gpu() { fake_cuda().architecture = embedded_architecture(true); }

}  // namespace

TEST_CASE("architectures compare as numbers") {
  const auto list = parse_cuda_architectures("sm_100;sm_89, sm_90a");
  REQUIRE(list.size() == 3);
  CHECK(list[0] > list[1]);
  CHECK(list[1].runs_on(100));
  CHECK(list[2].runs_on(90));
  CHECK_FALSE(list[2].runs_on(100));
  for (const char* bad : {"80", "sm_", "sm_a", "sm_70", "sm_80x", "a"})
    CHECK_ERROR(value, bad, parse_cuda_architectures(bad));
}

TEST_CASE("all embedded PTX assembles") {
  const ScratchFolder folder;
  for (const gpu::EmbeddedPtx& ptx : gpu::embedded_ptx()) {
    const std::string command = std::string(NUMCORE_PTXAS) + " -O1 -arch=" + ptx.architecture + " -o " +
                                folder.path("out") + " " + folder.write("kernel.ptx", ptx.text());
    // NOLINTNEXTLINE(bugprone-command-processor,concurrency-mt-unsafe): there is one thread
    const int status = std::system(command.c_str());
    CHECK_MESSAGE(status == 0, std::string(ptx.key));
  }
}

TEST_CASE("NVRTC compiles each kernel file for the oldest and a new target") {
  const cuda::Nvrtc nvrtc(99);
  const auto compiles = [&](const gpu::ProgramRequest& request, int target) {
    CHECK_MESSAGE(
        nvrtc.compile(request.key, cuda::source_of(request), {target}, cuda::Output::cubin).starts_with(cubin),
        request.key);
  };
  for (const char* file : {"map.h", "transpose.h", "gather.h", "reduce.h", "scan.h", "random.h", "gemm.h"}) {
    const auto requests = listed_requests(file);
    compiles(requests.front(), 75);
    compiles(requests.back(), 90);
  }
  for (const auto& request : listed_requests("STAGES=2 TILE_M=64")) compiles(request, 75);
  CHECK_ERROR(compile, "mine.h(7)", nvrtc.compile("bad", "#line 7 \"mine.h\"\nnonsense", {80}, cuda::Output::ptx));
}

TEST_CASE("the stub driver is named as one") {
  fake_cuda().failures["cuInit"] = CUDA_ERROR_STUB_LIBRARY;
  CHECK_ERROR(device, "libcuda.so.1 is the toolkit's stub", ones_on_gpu());
  CHECK(contains(backend_info(DeviceKind::cuda).problem, "stub"));
  CHECK(Device("auto").kind() != DeviceKind::cuda);
  CHECK(sum(ones({3})).item<float>() == 3);
}

TEST_CASE("a missing GPU is reported") {
  fake_cuda().failures["cuInit"] = CUDA_ERROR_NO_DEVICE;
  CHECK_ERROR(device, "CUDA_VISIBLE_DEVICES", ones_on_gpu());
  fake_cuda().failures.clear();
  CHECK_ERROR(device, "the last cuda device is number 0", DeviceScope("cuda:1"));
}

TEST_CASE("a GPU that is too old is pointed to Vulkan") {
  fake_cuda().architecture = 61;
  CHECK_ERROR(device, "use the vulkan backend", ones_on_gpu());
}

TEST_CASE("the embedded kernels need no compiler") {
  use_matching_gpu();
  set_environment("NUMCORE_NVRTC", "/no/such/libnvrtc.so");
  const Tensor large = ones({2048, 1024}, {.dtype = f16, .device = gpu0});
  static_cast<void>(argmin(atanh(matmul(large, transpose(large)))));
  CHECK(fake_cuda().launches >= 4);
  for (const std::string& image : fake_cuda().images) CHECK(contains(image, ".target sm_"));
}

TEST_CASE("the commonest cases have exact embedded kernels") {
  use_matching_gpu();
  set_environment("NUMCORE_KERNELS", "embedded");
  const DeviceScope on(gpu0);
  const Tensor a = empty({2048, 2048});
  const Tensor half = empty({2048, 2048}, {.dtype = f16});
  const random::Generator generator(0);
  const diagnostics::LaunchLog log;
  for (const Tensor& result : {a + a, a * 2, half + half(0), tanh(a), astype(a, f16), concat({a, a}, {.axis = 1}),
                               sum(a), sum(a, {.axis = 0}), argmax(a, {.axis = 1}), var(a), cumsum(a), matmul(a, a),
                               matmul(half, half(0)), random::normal(generator, {9})}) {
    CHECK(result.device() == gpu0);
  }
  for (const auto& launch : log.launches()) CHECK_MESSAGE(contains(launch.variant, "EXACT=1"), launch.variant);
}

TEST_CASE("a kernel with no hints is never compiled as an exact one") {
  fake_cuda().architecture = 89;
  const Tensor batch = empty({64, 512, 128}, {.dtype = f16, .device = gpu0});
  const diagnostics::LaunchLog log;
  static_cast<void>(matmul(batch, swapaxes(batch, 1, 2)));
  CHECK(log.launches().at(0).kernel == "gemm_tensor_core");
  CHECK_FALSE(contains(log.launches().at(0).variant, "EXACT"));
}

TEST_CASE("an old driver falls back on NVRTC") {
  const std::string nvrtc = cuda::Nvrtc(99).path();
  fake_cuda().version = 11080;
  set_environment("NUMCORE_NVRTC", "/no/such/libnvrtc.so");
  CHECK_ERROR(device, "update the driver", ones_on_gpu());
  CHECK_ERROR(device, "set NUMCORE_NVRTC", ones_on_gpu());
  set_environment("NUMCORE_NVRTC", nvrtc);
  static_cast<void>(ones_on_gpu());
  CHECK(fake_cuda().images.at(0).starts_with(cubin));
}

TEST_CASE("a GPU older than the embedded PTX falls back on NVRTC") {
  fake_cuda().architecture = 75;
  static_cast<void>(ones_on_gpu());
  CHECK(fake_cuda().images.at(0).starts_with(cubin) == (embedded_architecture(false) > 75));
}

TEST_CASE("a cap on the architecture gives PTX for it") {
  set_environment("NUMCORE_KERNELS", "runtime");
  set_environment("NUMCORE_CUDA_ARCH", "75");
  CHECK_ERROR(value, "NUMCORE_CUDA_ARCH", ones_on_gpu());
  set_environment("NUMCORE_CUDA_ARCH", "sm_75");
  static_cast<void>(ones_on_gpu());
  CHECK(contains(fake_cuda().images.at(0), ".target sm_75"));
}

TEST_CASE("running out of memory empties the cache and then fails cleanly") {
  fake_cuda().memory = std::size_t{64} << 20;
  static_cast<void>(empty({2 << 20}, {.device = gpu0}));
  CHECK(memory_stats(gpu0).bytes_cached == std::size_t{8} << 20);
  {
    const Tensor most = empty({15 << 20}, {.device = gpu0});
    CHECK(memory_stats(gpu0).bytes_cached == 0);
    CHECK_ERROR(memory, "tensors hold 60.0 MiB of its 64.0 MiB", empty_like(most));
  }
  CHECK(tensor({1, 2}, {2}, {.device = gpu0}).to_vector<std::int64_t>() == std::vector<std::int64_t>{1, 2});
  empty_memory_cache(gpu0);
  CHECK(fake_cuda().allocated == 0);
}

TEST_CASE("each failing call is an error after which the next call works") {
  const auto work = [] { return (tensor({1.0}, {1}, {.device = gpu0}) + 1).item<float>(); };
  for (const char* call : {"cuInit", "cuDriverGetVersion", "cuDeviceGetCount", "cuDeviceGet", "cuDeviceTotalMem_v2",
                           "cuDeviceGetAttribute", "cuDevicePrimaryCtxRetain", "cuCtxGetCurrent", "cuCtxSetCurrent",
                           "cuStreamCreate", "cuMemAlloc_v2", "cuMemcpyHtoDAsync_v2", "cuModuleLoadDataEx",
                           "cuModuleGetFunction", "cuLaunchKernel", "cuMemcpyDtoHAsync_v2", "cuStreamSynchronize"}) {
    fake_cuda().failures = {{call, CUDA_ERROR_UNKNOWN}};
    const std::string error = error_of(work);
    CHECK_MESSAGE((error.starts_with("device: ") && contains(error, std::string(call).substr(0, 10))), error);
  }
  fake_cuda().failures = {{"cuStreamSynchronize", CUDA_ERROR_ILLEGAL_ADDRESS}};
  CHECK_ERROR(device, "the device is lost", work());
  fake_cuda().failures.clear();
  CHECK(error_of(work) == "no error");
  CHECK(memory_stats(gpu0).bytes_in_use == 0);
}

TEST_CASE("the context of the caller is left current") {
  int other = 0;
  auto* const callers = std::bit_cast<CUcontext>(&other);
  cuCtxSetCurrent(callers);
  static_cast<void>(ones_on_gpu());
  CUcontext current = nullptr;
  cuCtxGetCurrent(&current);
  CHECK(current == callers);
  std::thread([] { CHECK(error_of([] { static_cast<void>(ones_on_gpu()); }) == "no error"); }).join();
}

TEST_CASE("a forked child leaves the driver alone") {
  Tensor inherited = ones_on_gpu();
  CHECK(holds_in_child([&] {
    const int calls = fake_cuda().calls;
    const bool refused = contains(error_of([&] { static_cast<void>(inherited + 1); }), "after fork");
    inherited = Tensor();
    empty_memory_cache(gpu0);
    return refused && fake_cuda().calls == calls && sum(ones({3})).item<float>() == 3;
  }));
}

TEST_CASE("work on the CPU never calls the driver") {
  CHECK(sum(ones({3})).item<float>() == 3);
  synchronize();
  CHECK(fake_cuda().calls == 0);
}

}  // namespace numcore::test
