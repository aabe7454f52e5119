// The Mandelbrot set by each way of adding your own code to numcore that the device has.
//
//   custom_kernel [DEVICE]
//
// It draws the set, and checks each kernel against the elementwise function.

#include <cstdint>
#include <exception>
#include <filesystem>
#include <iostream>
#include <numcore/numcore.hpp>
#include <string_view>
#include <vector>

#if __has_include("escape.cu.hpp")
#include "escape.cu.hpp"
#endif

namespace nc = numcore;

namespace {

constexpr int rows = 23;
constexpr int columns = 78;
constexpr int limit = 24;

/// One expression, on any device. Each call is one pass over memory.
nc::Tensor by_expression(const nc::Tensor& re, const nc::Tensor& im) {
  const nc::ElementwiseFunction advance({"z", "re", "im"}, "abs(z) <= 2 ? z * z + complex(re, im) : z");
  nc::Tensor z = nc::zeros_like(re, {.dtype = nc::c64});
  nc::Tensor steps = nc::zeros_like(re, {.dtype = nc::i32});
  for (int step = 0; step < limit; ++step) {
    steps += nc::abs(z) <= 2;
    z = advance(z, re, im);
  }
  return steps;
}

nc::Tensor by_kernel(const nc::Module& module, const nc::Tensor& re, const nc::Tensor& im) {
  nc::Tensor steps = nc::empty_like(re, {.dtype = nc::i32});
  module.kernel().launch({.threads = re.size(), .block = 256}, nc::in(re), nc::in(im), nc::out(steps), re.size(),
                         limit);
  return steps;
}

void draw(const nc::Tensor& steps) {
  constexpr std::string_view shades = " .:-=+*#@";
  const std::vector<int> counts = steps.to_vector<int>();
  for (std::size_t i = 0; i < counts.size(); ++i) {
    std::cout << shades[static_cast<std::size_t>(counts[i]) * (shades.size() - 1) / limit]
              << (i % columns + 1 == columns ? "\n" : "");
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc > 2 || (argc > 1 && argv[1][0] == '-')) {
    std::cerr << "usage: custom_kernel [DEVICE]\n";
    return 2;
  }
  const nc::DeviceScope on(argc > 1 ? nc::Device(argv[1]) : nc::current_device());
  const nc::Tensors grid = nc::meshgrid({nc::linspace(-2.2, 0.8, columns), nc::linspace(-1.1, 1.1, rows)});
  const nc::Tensor re = nc::contiguous(grid[0]);
  const nc::Tensor im = nc::contiguous(grid[1]);
  const nc::Tensor expected = by_expression(re, im);
  draw(expected);

  bool all_agree = true;
  const auto check = [&](std::string_view route, const nc::Module& module) {
    const auto different = nc::count_nonzero(by_kernel(module, re, im) != expected).item<std::int64_t>();
    std::cout << route << ", for " << module.target() << ": " << different << " of " << re.size() << " points differ\n";
    // nvcc fuses multiplications with additions, which can tip a point on the edge.
    all_agree = all_agree && different <= 2;
  };
  const std::filesystem::path folder = SOURCE_FOLDER;
  const nc::DeviceKind kind = nc::current_device().kind();
  if (kind != nc::DeviceKind::cpu) check("portable, compiled now", nc::Module::from_portable(folder / "escape.h"));
  if (kind == nc::DeviceKind::cuda) {
#if __has_include("escape.cu.hpp")
    check("CUDA, embedded by the build", embedded::escape());
#endif
    check("CUDA, compiled now", nc::Module::from_cuda(folder / "escape.cu"));
  }
  return all_agree ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "custom_kernel: " << error.what() << '\n';
  return 1;
}
