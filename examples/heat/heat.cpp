// Heat flow on a square plate whose edges are held at zero: du/dt = laplacian(u), by explicit finite differences.
//
//   heat [DEVICE] [PICTURE.png]
//
// It checks itself against the analytic solution, and draws the plate before and after.

#include <exception>
#include <iostream>
#include <numcore/numcore.hpp>

#include "plate.hpp"

using namespace heat;

int main(int argc, char** argv) try {
  if (argc > 3 || (argc > 1 && argv[1][0] == '-')) {
    std::cerr << "usage: heat [DEVICE] [PICTURE.png]\n";
    return 2;
  }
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
