// Users' kernels. Each case runs on the devices that have its language.

#include <array>
#include <thread>

#include "support/only_on.hpp"
#include "support/support.hpp"

namespace numcore::test {
namespace {

constexpr const char* portable_axpy = R"(
PARAMS(u64 x; T a; u64 y; u32 count;)  // PARAMS(in a comment)
KERNEL(64) {
  if (global_id < u64(p.count)) AT(T, p.y, global_id) += p.a * AT(T, p.x, global_id);
})";

constexpr const char* glsl_scale = R"(// Its buffers are declared out of order.
#version 450
layout(local_size_x_id = 0, local_size_y = 2) in;
layout(constant_id = 1) const float bias = 0;
layout(set = 1, binding = 0) writeonly buffer Result { float y[]; };
layout(set = 0, binding = 4) readonly buffer Input { float x[]; };
layout(set = 0, binding = 7) uniform Factor { float factor; };
layout(push_constant) uniform Sizes { int columns; uvec2 unused; uint rows; };
shared float row[gl_WorkGroupSize.x * 2];
void main() {
  const uvec2 at = gl_GlobalInvocationID.xy;
  if (at.x >= columns || at.y >= rows) return;
  row[gl_LocalInvocationIndex] = x[at.y * columns + at.x];
  y[at.y * columns + at.x] = row[gl_LocalInvocationIndex] * factor + bias + x.length();
})";

constexpr const char* cuda_kernels = R"(
#include <cuda_fp16.h>
struct Line { float slope; double intercept; };
template <class T>
__global__ void reverse(T* x) {
  extern __shared__ unsigned char room[];
  T* copy = reinterpret_cast<T*>(room);
  copy[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  x[threadIdx.x] = copy[blockDim.x - 1 - threadIdx.x];
}
namespace mine {
__global__ void __launch_bounds__(128) line(const __half* x, bool negates, Line f, float* y, long count) {
  const long i = (blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < count) y[i] = (negates ? -SCALE : SCALE) * (f.slope * __half2float(x[i]) + f.intercept);
}
})";

constexpr const char* ptx_fill = R"(.version 7.0
.target sm_75
.address_size 64
.visible .entry fill(.param .u64 target, .param .f32 value) .reqntid 4 {
  .reg .u64 address, offset;
  .reg .u32 lane;
  .reg .f32 number;
  ld.param.u64 address, [target];
  ld.param.f32 number, [value];
  cvta.to.global.u64 address, address;
  mov.u32 lane, %tid.x;
  mul.wide.u32 offset, lane, 4;
  add.u64 address, address, offset;
  st.global.f32 [address], number;
  ret;
})";

// "void main() {}" with a workgroup of 8, as glslang writes it less the names.
const std::vector<std::uint32_t> empty_shader{
    0x07230203, 0x00010000, 0,          6,          0, 0x00020011, 1, 0x0003000E, 0, 1,          0x0005000F, 5,
    4,          0x6E69616D, 0,          0x00060010, 4, 17,         8, 1,          1, 0x00020013, 2,          0x00030021,
    3,          2,          0x00050036, 2,          4, 0,          3, 0x000200F8, 5, 0x000100FD, 0x00010038};

Content line_of(const Shape& shape, double slope, double intercept, DType dtype = f32) {
  Content expected{dtype, shape, content(counting(shape)).values};
  for (double& value : expected.values) value = value * slope + intercept;
  return expected;
}

TEST_CASE("a portable kernel runs on either GPU, in order with other work" * only_on_gpus()) {
  const Kernel axpy = Module::from_portable(portable_axpy, {.definitions = {{"T", "f32"}}}).kernel();
  const Tensor x = counting({1000});
  const Tensor y = x + 1;
  axpy.launch({.threads = 1000}, in(x), 2.0F, inout(y), 1000);
  axpy.launch({.grid = 16, .block = 64}, in(y * 2), 0.5F, inout(y), 1000U);
  CHECK(content(y - 2) == line_of({1000}, 6, 0));
  axpy.launch({.threads = 0}, in(zeros({0})), 1.0F, inout(zeros({0})), 0);

  const Kernel on_integers = Module::from_portable(portable_axpy, {.definitions = {{"T", "i64"}}}).kernel("main");
  const Tensor totals = zeros({8, 100}, {.dtype = i64});
  const Tensor counts = counting({100}, i64);
  std::vector<std::jthread> threads;
  threads.reserve(8);
  for (int i = 0; i < 8; ++i)
    threads.emplace_back(
        [&, i] { on_integers.launch({.threads = 100}, in(counts), std::int64_t{i}, inout(totals(i)), 100); });
  threads.clear();
  CHECK(content(sum(totals, {.axis = 0})) == line_of({100}, 28, 0, i64));
}

TEST_CASE("a portable kernel can have many parameters and blocks, the scalar functions, and includes" *
          only_on_gpus()) {
  const ScratchFolder folder;
  static_cast<void>(
      folder.write("two.h", "#pragma once\n#include \"two.h\"\nFUNCTION f32 two() { return nc_sqrt(f32(4)); }\n"));
  std::string fields = "u64 y;";
  const Tensor y = zeros({40000});
  std::vector<KernelArgument> arguments{out(y)};
  for (int i = 0; i < 80; ++i) {
    fields += " f32 a" + std::to_string(i) + ";";
    arguments.emplace_back(static_cast<float>(i));
  }
  const std::filesystem::path file =
      folder.write("kernel.h",
                   "#include \"numcore/math.h\"\n#include \"two.h\"\n#include \"two.h\"\n#if 0\n#include "
                   "\"absent.h\"\n#endif\nPARAMS(" +
                       fields + ")\nKERNEL(1) { AT(f32, p.y, global_id) = f32(group_id) * two() + p.a79; }");
  Module::from_portable(file).kernel().launch_with({.grid = 40000}, arguments);
  CHECK(content(y) == line_of({40000}, 2, 79));
}

TEST_CASE("a launch that does not fit its kernel is refused, and nothing runs" * only_on_gpus()) {
  const Kernel axpy = Module::from_portable(portable_axpy, {.name = "axpy", .definitions = {{"T", "f32"}}}).kernel();
  const Tensor x = ones({8});
  const Tensor y = zeros({8});
  const auto launch = [&](const LaunchOptions& options) { axpy.launch(options, in(x), 1.0F, inout(y), 8); };
  CHECK_ERROR(value, "axpy: the kernel takes 4 arguments, not 2 (x: a tensor, a: a float",
              axpy.launch({.grid = 1}, in(x), 1.0F));
  CHECK_ERROR(dtype, "argument 2 (a) is a float of 8 bytes", axpy.launch({.grid = 1}, in(x), 1.0, inout(y), 8));
  CHECK_ERROR(dtype, "argument 2 (a) is an integer of 4 bytes", axpy.launch({.grid = 1}, in(x), 1, inout(y), 8));
  CHECK_ERROR(dtype, "argument 4 (count) is a tensor", axpy.launch({.grid = 1}, in(x), 1.0F, inout(y), in(x)));
  CHECK_ERROR(dtype, "the kernel takes a tensor", axpy.launch({.grid = 1}, x.size(), 1.0F, inout(y), 8));
  CHECK_ERROR(device, "different devices", axpy.launch({.grid = 1}, in(x.to("cpu")), 1.0F, inout(y), 8));
  CHECK_ERROR(device, "runs on cuda or vulkan, not on cpu", axpy.prepare("cpu"));
  CHECK_ERROR(value, "is not contiguous", axpy.launch({.grid = 1}, in(flip(x)), 1.0F, inout(y), 8));
  CHECK_ERROR(value, "undefined", axpy.launch({.grid = 1}, in(Tensor()), 1.0F, inout(y), 8));
  CHECK_ERROR(value, "the kernel declares 64", launch({.grid = 1, .block = 32}));
  CHECK_ERROR(value, "either .grid or .threads", launch({}));
  CHECK_ERROR(value, "the grid is -1", launch({.grid = -1}));
  CHECK_ERROR(value, "along x", launch({.grid = std::int64_t{1} << 32}));
  CHECK_ERROR(value, "along y", launch({.grid = {1, 2}}));
  CHECK_ERROR(value, "shared_bytes", launch({.grid = 1, .shared_bytes = 1 << 30}));
  CHECK(content(y) == line_of({8}, 0, 0));
  axpy.launch({.grid = 1}, in(x(slice(0, 8, 2)), {.strided = true}), 1.0F, inout(y), 8);
  CHECK(content(y) == line_of({8}, 0, 1));
}

TEST_CASE("a compile error has the user's own line" * only_on_gpus()) {
  const std::string place = current_device().kind() == DeviceKind::cuda ? "mine.h(4)" : "mine.h:4";
  CHECK_ERROR(compile, place,
              Module::from_portable("#include \"numcore/math.h\"\nPARAMS(u64 x;)\nKERNEL(1) {\n  nonsense;\n}",
                                    {.name = "mine.h", .definitions = {{"A"}}}));
  CHECK_ERROR(compile, place,
              Module::from_portable("#if 0\n#include \"numcore/math.h\"\n#endif\nnonsense; PARAMS(u64 x;)",
                                    {.name = "mine.h"}));
  CHECK_ERROR(compile, "use an i32", Module::from_portable("PARAMS(bool b;) KERNEL(1) {}"));
  CHECK_ERROR(value, "std::filesystem::path", Module::from_cuda("scale.cu"));
  CHECK_ERROR(compile, "there is no PARAMS", Module::from_portable("KERNEL(1) {}"));
  CHECK_ERROR(compile, "absent.h", Module::from_portable("#include \"absent.h\"\nPARAMS(u64 x;) KERNEL(1) {}"));
  CHECK_ERROR(compile, "kernel.h", Module::from_portable("PARAMS(u64 x;)"));
  CHECK_ERROR(io, "absent.cu", Module::from_cuda(std::filesystem::path("absent.cu")));
  CHECK_ERROR(value, "'templates' has no meaning", Module::from_glsl("", {.templates = {"a<int>"}}));
  CHECK_ERROR(value, "name of a definition", Module::from_portable("", {.definitions = {{"a b"}}}));
  CHECK_ERROR(compile, "zero byte", Module::from_cuda(std::string("a\0b", 3)));
}

TEST_CASE("a GLSL shader takes its buffers and then its push constants" * only_on(DeviceKind::vulkan)) {
  const Module module = Module::from_glsl(glsl_scale, {.constants = {{0, 16}, {1, 0.5}}});
  const Kernel scale = module.kernel();
  CHECK(scale.signature().block == Extent{16, 2});
  CHECK(module.resources().at(0).shared_bytes == 128);
  const Tensor x = counting({5, 37});
  const Tensor y = zeros({5, 37});
  const std::array<std::uint32_t, 2> unused{};
  const auto launch = [&](const KernelArgument& source, const Tensor& factor) {
    scale.launch({.threads = {37, 5}}, source, in(factor), out(y), 37, unused, 5U);
  };
  launch(in(x), tensor({3.0}));
  CHECK(content(y + 1) == line_of({5, 37}, 3, 186.5));

  CHECK_ERROR(value, "argument 1 (x) is passed to be written", launch(out(x), tensor({3.0})));
  CHECK_ERROR(shape, "its buffer needs 4", launch(in(x), zeros({0})));
  CHECK_ERROR(value, "pass a clone()", launch(in(counting({400})(slice(1, 400))), tensor({3.0})));
  CHECK_ERROR(value, "no specialisation constant 9", Module::from_glsl(glsl_scale, {.constants = {{9, 1}}}));
  CHECK_ERROR(unsupported, "threads along x",
              Module::from_glsl(glsl_scale, {.constants = {{0, 1 << 20}}}).kernel().prepare());
  CHECK_ERROR(unsupported, "shared memory",
              Module::from_glsl("shared float s[1 << 20]; void main() { s[0] = 1; }").kernel().prepare());
  constexpr const char* sized = R"(layout(constant_id = 0) const int n = 1;
      layout(push_constant) uniform Values { vec2 pair; layout(row_major) mat2x4 matrix; };
      shared float s[n > 8 ? n % 7 : n];
      void main() { s[0] = pair.x + matrix[0].x; })";
  const Module with_sizes = Module::from_glsl(sized, {.constants = {{0, 12}}});
  CHECK(with_sizes.resources().at(0).shared_bytes == 20);
  CHECK(with_sizes.kernel().signature().parameters.at(1).size == 32);
  CHECK_ERROR(dtype, "(pair) is a tensor", with_sizes.kernel().launch({.grid = 1}, in(x), std::array<float, 8>{}));
  CHECK_ERROR(value, "a length of 0", Module::from_glsl(sized, {.constants = {{0, 0}}}));
  CHECK_ERROR(unsupported, "image",
              Module::from_glsl("layout(binding = 0, r32f) uniform image2D picture; void main() {}"));
  CHECK_ERROR(compile, "kernel.comp:3",
              Module::from_glsl("#version 450\nvoid main() {\n  nonsense;\n}", {.definitions = {{"A"}}}));
}

TEST_CASE("SPIR-V is validated before a driver sees it" * only_on(DeviceKind::vulkan)) {
  const Kernel kernel = Module::from_spirv(empty_shader).kernel("main");
  CHECK(kernel.signature().block == Extent{8});
  CHECK(error_of([&] { kernel.launch({.grid = {2, 3, 4}}); }) == "no error");
  CHECK_ERROR(value, "along z", kernel.launch({.grid = {1, 1, 1 << 30}}));
  CHECK_ERROR(compile, "is not SPIR-V", Module::from_spirv("void main() {}"));
  for (std::size_t size = 0; size < empty_shader.size(); ++size) {
    CHECK_ERROR(compile, "SPIR-V", Module::from_spirv(std::span(empty_shader).first(size)));
  }
}

TEST_CASE("CUDA C++ runs with templates, structs and dynamic shared memory" * only_on(DeviceKind::cuda)) {
  struct Line {
    float slope;
    double intercept;
  };
  const Module module =
      Module::from_cuda(cuda_kernels, {.definitions = {{"SCALE", "2"}}, .templates = {"reverse<long>"}});
  const Tensor y = empty({1000});
  const Kernel line = module.kernel("mine::line");
  line.launch({.grid = {4, 2}, .block = 128}, in(counting({1000}, f16)), true, Line{3, 0.5}, out(y), y.size());
  CHECK(content(y) == line_of({1000}, -6, -1));
  CHECK_ERROR(value, "can have 128 threads", line.launch({.grid = 1, .block = 256}, in(y), true, Line{}, out(y), 0L));

  const Tensor x = counting({100}, i64);
  module.kernel("reverse<long>").launch({.grid = 1, .block = 100, .shared_bytes = 60000}, inout(x));
  CHECK(content(x) == line_of({100}, -1, 99, i64));
}

TEST_CASE("PTX runs" * only_on(DeviceKind::cuda)) {
  const Tensor x = zeros({4});
  Module::from_ptx(ptx_fill).kernel("fill").launch({.grid = 1}, out(x), 2.5F);
  CHECK(content(x) == line_of({4}, 0, 2.5));
  std::string broken = ptx_fill;
  broken.replace(broken.find("mov"), 3, "vom");
  CHECK_ERROR(compile, "line 11", Module::from_ptx(broken).kernel().prepare());
}

}  // namespace
}  // namespace numcore::test
