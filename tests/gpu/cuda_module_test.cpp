// Users' CUDA kernels without a GPU: through the real compilers, and launched on the test double of libcuda.
// Each case runs in a process of its own.

#include <array>

#include "environment.hpp"
#include "fake_cuda.hpp"
#include "support/support.hpp"

namespace numcore::test {
namespace {

const Device gpu0(DeviceKind::cuda);

constexpr const char* kernels = R"(
struct Pair { char a; double b; };
extern "C" __global__ void mixed(const float* x, float* y, long n, bool flag, float f, Pair pair) {
  __shared__ float fixed[100];
  fixed[threadIdx.x] = x[n];
  __syncthreads();
  y[0] = fixed[n] * f + flag + pair.b;
}
template <class T> __global__ void dynamic(T* x) { extern __shared__ float room[]; x[0] = room[1]; }
__global__ void twice(int* x) { *x = 0; }
__global__ void twice(float* x) { *x = 0; })";

constexpr const char* spilling = R"(
__device__ __noinline__ void callee(volatile float* x) {
  float kept[80];
#pragma unroll
  for (int i = 0; i < 80; ++i) kept[i] = x[i];
#pragma unroll
  for (int i = 0; i < 80; ++i) x[i] = kept[79 - i];
}
__global__ void __launch_bounds__(1024, 2) spill(float* x) { callee(x); })";

std::string ptx_for(const std::string& target, const std::string& body = "ret;") {
  return ".version 8.0\n.target " + target + "\n.address_size 64\n.visible .entry k() {\n" + body + "\n}\n";
}

}  // namespace

TEST_CASE("a module's signatures and resources need no GPU") {
  fake_cuda().failures["cuInit"] = CUDA_ERROR_NO_DEVICE;
  const Module module =
      Module::from_cuda(kernels, {.templates = {"dynamic<float>"}, .architecture = CudaArchitecture{90, true}});
  CHECK(module.target() == "sm_90a");
  CHECK(module.warnings().empty());
  std::vector<std::pair<ParameterKind, std::size_t>> parameters;
  for (const KernelParameter& one : module.kernel("mixed").signature().parameters)
    parameters.emplace_back(one.kind, one.size);
  using enum ParameterKind;
  CHECK(parameters ==
        decltype(parameters){{pointer, 8}, {pointer, 8}, {integer, 8}, {integer, 1}, {real, 4}, {bytes, 16}});
  for (const KernelResources& one : module.resources()) {
    CHECK(one.shared_bytes == (one.kernel == "mixed" ? 400 : 0));
    CHECK(one.registers > 0);
    CHECK(one.spill_store_bytes == 0);
  }
  CHECK(Module::from_cuda(spilling).resources().at(0).spill_store_bytes > 0);
  CHECK(module.kernel("_Z5twicePi").signature().name == "twice");
  CHECK_ERROR(value, "several kernels 'twice'", module.kernel("twice"));
  CHECK_ERROR(value, "dynamic<float>", module.kernel("absent"));
  CHECK_ERROR(value, "exactly one", module.kernel());
}

TEST_CASE("NVRTC's errors and warnings have the user's own lines") {
  CHECK_ERROR(compile, "mine.cu(3)", Module::from_cuda("\n\nnonsense", {.name = "mine.cu", .definitions = {{"A"}}}));
  CHECK_ERROR(compile, "absent", Module::from_cuda(kernels, {.templates = {"absent<int>"}}));
  CHECK_ERROR(compile, "--nonsense", Module::from_cuda(kernels, {.nvrtc_options = {"--nonsense"}}));
  CHECK(contains(Module::from_cuda("__global__ void k() {\n int unused; }").warnings(), "kernel.cu(2)"));
}

TEST_CASE("a change to an included file is never served from the cache") {
  const ScratchFolder folder;
  set_environment("NUMCORE_CACHE_DIR", folder.path("cache"));
  std::filesystem::create_directory(folder.path("below"));
  static_cast<void>(folder.write("below/outer.h", "#include \"inner.h\"\n"));
  for (const std::string include :
       {"#include \"below/outer.h\"\n", "#define FILE \"below/outer.h\"\n#include FILE\n"}) {
    const std::filesystem::path file = folder.write("kernel.cu", include + "__global__ void k(T) {}");
    for (const auto& [type, size] : {std::pair("char", 1U), std::pair("long", 8U)}) {
      static_cast<void>(folder.write("inner.h", std::string("using T = ") + type + ";"));
      CHECK(Module::from_cuda(file).kernel().signature().parameters.at(0).size == size);
    }
  }
}

TEST_CASE("the usual headers work beside the toolkit's") {
  const Module module = Module::from_cuda(R"(#include <cstdint>
    #include <math.h>
    #include <float.h>
    #include <cooperative_groups.h>
    #include <cuda/std/limits>
    __global__ void k(float* x, std::uint16_t n) {
      x[n] = std::fmin(INFINITY, FLT_MAX);
      cooperative_groups::this_grid().sync();
    })");
  CHECK(module.kernel().signature().parameters.at(1).size == 2);
  CHECK_ERROR(unsupported, "cooperative",
              module.kernel().launch({.grid = 1, .block = 1}, out(empty({1}, {.device = gpu0})), short{0}));
}

TEST_CASE("a bad launch never reaches the driver") {
  const Tensor x = empty({8}, {.device = gpu0});
  {
    const Module module = Module::from_cuda(kernels, {.templates = {"dynamic<float>"}});
    const auto launch = [&](const LaunchOptions& options) { module.kernel("dynamic<float>").launch(options, out(x)); };
    CHECK_ERROR(value, "give one, as in .block", launch({.grid = 1, .shared_bytes = 8}));
    CHECK_ERROR(value, "1024 threads", launch({.grid = 1, .block = {64, 32}, .shared_bytes = 8}));
    CHECK_ERROR(value, "along z", launch({.grid = 1, .block = {1, 1, 65}, .shared_bytes = 8}));
    CHECK_ERROR(value, "the block is 0", launch({.threads = 1, .block = 0, .shared_bytes = 8}));
    CHECK_ERROR(value, "along y", launch({.grid = {1, 65536}, .block = 1, .shared_bytes = 8}));
    CHECK_ERROR(value, "extern __shared__", launch({.grid = 1, .block = 1}));
    CHECK_ERROR(value, "from 0 to 65536", launch({.grid = 1, .block = 1, .shared_bytes = 65537}));
    CHECK_ERROR(dtype, "takes a tensor", module.kernel("dynamic<float>").launch({.grid = 1, .device = gpu0}, 8L));
    CHECK(fake_cuda().launches == 0);
    launch({.grid = 1, .block = 1, .shared_bytes = 65536});
    CHECK(fake_cuda().launches == 1);
  }
  CHECK(fake_cuda().unloads == 1);
}

TEST_CASE("a GPU takes the newest PTX that it can run") {
  fake_cuda().architecture = 89;
  const std::array texts{ptx_for("sm_75"), ptx_for("sm_90a"), ptx_for("sm_86"), ptx_for("sm_80")};
  const std::vector<std::string_view> targets(texts.begin(), texts.end());
  Module::from_ptx(targets).kernel().prepare(gpu0);
  CHECK(contains(fake_cuda().images.at(0), "sm_86"));
  CHECK_ERROR(device, "this sm_89 GPU cannot run", Module::from_ptx(texts[1]).kernel().prepare(gpu0));
  CHECK_ERROR(compile, "does not run on sm_75", Module::from_ptx(texts[2], {.architecture = CudaArchitecture{75}}));
}

TEST_CASE("damaged PTX is a compile error") {
  CHECK(Module::from_ptx(ptx_for("sm_80")).resources().at(0).registers > 0);
  CHECK_ERROR(compile, "line 5", Module::from_ptx(ptx_for("sm_80", "nonsense;")).resources());
  CHECK_ERROR(compile, "no .target", Module::from_ptx("__global__ void k() {}"));
  const std::string whole =
      ".target sm_80 .entry k(.param .align 8 .b8 a[24], .param .u64 .ptr .align 4 b) .maxntid 1, 2 { { } }";
  CHECK(Module::from_ptx(whole).kernel().signature().parameters.size() == 2);
  for (std::size_t size = whole.find(" k"); size < whole.size(); ++size)
    CHECK_ERROR(compile, "kernel.ptx(1)", Module::from_ptx(whole.substr(0, size)));
}

TEST_CASE("with no compiler an elementwise function runs a step at a time") {
  set_environment("NUMCORE_NVRTC", "/no/such/libnvrtc.so");
  fake_cuda().architecture = 120;
  const Tensor x = empty({8}, {.device = gpu0});
  static_cast<void>(ElementwiseFunction({"x"}, "tanh(x) * x + 1")(x));
  CHECK(fake_cuda().launches == 3);
  CHECK_ERROR(device, "NVRTC was not found", Module::from_cuda(kernels));
}

TEST_CASE("NVRTC compiles an elementwise function of every compute type") {
  const ElementwiseFunction all({"x"}, "c128(c64(f64(f32(u64(i64(u32(i32(x) + 1) + 1) + 1) + 1) + 1) + 1) + 1) + 1");
  static_cast<void>(all(empty({8}, {.dtype = f16, .device = gpu0})));
  CHECK(fake_cuda().launches == 1);
}

}  // namespace numcore::test
