#include "plate.hpp"

#include <cstdint>
#include <numbers>

#include "png.hpp"

namespace heat {

// Each wave sin(m pi y) sin(n pi x) of the Fourier series decays on its own, so the whole sum is two matrix products.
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

// The slices are views: none of them copies the plate.
void advance(const nc::Tensor& u) {
  const nc::Slice inner = nc::slice(1, -1);
  const nc::Slice before = nc::slice({}, -2);
  const nc::Slice after = nc::slice(2, {});
  const nc::Tensor neighbours = u(before, inner) + u(after, inner) + u(inner, before) + u(inner, after);
  u(inner, inner) += step_ratio * (neighbours - 4 * u(inner, inner));
}

// Each colour channel rises over its own third of the range.
void draw(const nc::Tensor& u, const char* path) {
  const nc::Tensor level = nc::sqrt(nc::maximum(u / nc::max(u), 0));
  const nc::Tensor colours = nc::clip(3 * level(nc::ellipsis, nc::newaxis) - nc::arange(3.0), 0, 1) * 255;
  write_png(path, static_cast<std::uint32_t>(u.shape()[1]), colours.to_vector<std::uint8_t>());
}

}  // namespace heat
