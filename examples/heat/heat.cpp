// Heat flow on a square plate whose edges are held at zero: du/dt = laplacian(u), by explicit finite differences.
//
//   heat [DEVICE] [PICTURE.png]
//
// It checks itself against the analytic solution, and draws the plate before and after.

#include <cstdint>
#include <exception>
#include <iostream>
#include <numbers>
#include <numcore/numcore.hpp>

#include "png.hpp"

namespace nc = numcore;

namespace {

constexpr int points = 129;  // Along each side, both edges included.
constexpr int steps = 250;
constexpr double spacing = 1.0 / (points - 1);
constexpr double step_ratio = 0.2;  // The time step over spacing^2. The scheme is stable up to 0.25.
constexpr double duration = steps * step_ratio * spacing * spacing;

/// The temperature at `time` of a plate that starts as two hot spots. Each wave sin(m pi y) sin(n pi x) of its
/// Fourier series decays on its own, so the whole sum is two matrix products.
nc::Tensor analytic_solution(double time) {
  const nc::Tensor frequencies = nc::arange(1.0, 65.0) * std::numbers::pi;
  const nc::Tensor waves = nc::sin(nc::outer(nc::linspace(0, 1, points), frequencies));
  const auto spot = [&](double centre, double age) {
    return nc::sin(frequencies * centre) * nc::exp(-nc::square(frequencies) * (age + time));
  };
  const nc::Tensor amplitudes =
      nc::outer(spot(0.35, 0.002), spot(0.3, 0.002)) * 3 + nc::outer(spot(0.65, 0.0005), spot(0.7, 0.0005));
  return nc::matmul(nc::matmul(waves, amplitudes), nc::transpose(waves));
}

/// Advances `u` by one time step, in place. The slices are views: none of them copies the plate.
void advance(const nc::Tensor& u) {
  const nc::Slice inner = nc::slice(1, -1);
  const nc::Slice before = nc::slice({}, -2);
  const nc::Slice after = nc::slice(2, {});
  const nc::Tensor neighbours = u(before, inner) + u(after, inner) + u(inner, before) + u(inner, after);
  u(inner, inner) += step_ratio * (neighbours - 4 * u(inner, inner));
}

/// From black through red and yellow to white: each colour channel rises over its own third of the range.
void draw(const nc::Tensor& u, const char* path) {
  const nc::Tensor level = nc::sqrt(nc::maximum(u / nc::max(u), 0));
  const nc::Tensor colours = nc::clip(3 * level(nc::ellipsis, nc::newaxis) - nc::arange(3.0), 0, 1) * 255;
  write_png(path, static_cast<std::uint32_t>(u.shape()[1]), colours.to_vector<std::uint8_t>());
}

}  // namespace

int main(int argc, char** argv) try {
  const nc::DeviceScope on(argc > 1 ? nc::Device(argv[1]) : nc::current_device());
  const char* picture = argc > 2 ? argv[2] : "heat.png";

  const nc::Tensor start = analytic_solution(0);
  const nc::Tensor u = start.clone();
  const auto compiled_advance = nc::compile(advance);  // Its seven operations become two kernels.
  for (int step = 0; step < steps; ++step) compiled_advance(u);

  const nc::Tensor exact = analytic_solution(duration);
  const auto error = (nc::max(nc::abs(u - exact)) / nc::max(exact)).item<double>();  // The first wait for the device.
  draw(nc::concat({start, u}, {.axis = 1}), picture);

  // The scheme's own error is of the order of spacing^2 over the square of a spot's width.
  constexpr double tolerance = 1e-3;
  std::cout << steps << " steps on " << points << " x " << points << " points on " << u.device() << ": relative error "
            << error << (error <= tolerance ? ", within " : ", NOT within ") << tolerance << "; wrote " << picture
            << '\n';
  return error <= tolerance ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "heat: " << error.what() << '\n';
  return 1;
}
