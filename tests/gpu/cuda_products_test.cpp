// Which kernels multiply on which GPU, and that they compile for it. Each case runs in a process of its own.

#include <algorithm>

#include "environment.hpp"
#include "fake_cuda.hpp"
#include "numcore/diagnostics.hpp"
#include "support/support.hpp"

namespace numcore::test {
namespace {

bool launches(std::string_view file, const std::function<Tensor()>& work) {
  const diagnostics::LaunchLog log;
  static_cast<void>(work());
  return std::ranges::any_of(log.launches(), [&](const auto& launch) { return launch.variant.starts_with(file); });
}

Tensor square(DType dtype, std::int64_t side = 1024) { return empty({side, side}, {.dtype = dtype}); }

bool squares_on_hopper(const Tensor& a) {
  return launches("hopper/gemm.cu", [&] { return matmul(a, a); });
}

}  // namespace

TEST_CASE("Hopper has its own kernel for each large real product") {
  set_environment("NUMCORE_VENDOR", "off");
  const DeviceScope on("cuda");
  for (const DType dtype : {f16, f32, f64}) CHECK_MESSAGE(squares_on_hopper(square(dtype)), dtype);
  CHECK(squares_on_hopper(transpose(square(bf16, 1001))));
  CHECK(launches("hopper/gemm.cu", [] { return matmul(square(f32), square(f32), {.precision = Precision::tf32}); }));
  CHECK(launches("hopper/gemm.cu", [] { return scaled_matmul(square(f8e4m3), square(f8e5m2)); }));
  CHECK(launches("hopper/gemm.cu",
                 [] { return nn::linear(square(bf16), square(bf16), {.activation = nn::Activation::gelu}); }));
  CHECK_FALSE(squares_on_hopper(square(f16, 128)));
}

TEST_CASE("Hopper has its own attention and convolution") {
  const DeviceScope on("cuda");
  const Tensor x = empty({8, 64, 64, 64}, {.dtype = bf16});
  CHECK(launches("hopper/attention.cu", [&] { return nn::attention(x, x, x); }));
  CHECK(launches("hopper/convolution.cu", [&] { return nn::conv2d(x, empty({64, 64, 3, 3}, {.dtype = bf16})); }));
}

TEST_CASE("Hopper without a compiler uses the embedded products") {
  set_environment("NUMCORE_VENDOR", "off");
  set_environment("NUMCORE_NVRTC", "/no/such/libnvrtc.so");
  const DeviceScope on("cuda");
  CHECK(launches("cuda/gemm_tensor_core.cu", [] { return matmul(square(f16), square(f16)); }));
}

TEST_CASE("the low-bit products compile for a T4") {
  set_environment("NUMCORE_VENDOR", "off");
  set_environment("NUMCORE_KERNELS", "runtime");
  fake_cuda().architecture = 75;
  const DeviceScope on("cuda");
  const Tensor scales = empty({64});
  for (const auto& [format, bytes] :
       {std::pair{WeightFormat::fp6_e3m2, 96}, {WeightFormat::int8, 128}, {WeightFormat::int4, 64}}) {
    const QuantizedMatrix w(format, 128, empty({64, bytes}, {.dtype = u8}), scales);
    CHECK(launches("cuda/packed_tensor_core.cu", [&] { return quantized_matmul(empty({3, 128}, {.dtype = f16}), w); }));
    CHECK(launches("portable/lowbit/packed.h", [&] { return quantized_matmul(empty({3, 128}, {.dtype = bf16}), w); }));
  }
  CHECK(launches("cuda/gemm_tensor_core.cu", [] { return scaled_matmul(square(f8e4m3), square(f8e4m3)); }));
}

}  // namespace numcore::test
