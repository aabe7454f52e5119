// Compresses a picture of a Julia set by keeping the largest singular values of each colour.
//
//   compress [DEVICE] [PICTURE.png]
//
// It draws the picture at rising ranks and then whole, and checks each error against Eckart and Young's theorem.

#include <cmath>
#include <complex>
#include <cstdint>
#include <exception>
#include <iostream>
#include <numcore/numcore.hpp>

#include "png.hpp"

namespace nc = numcore;

namespace {

constexpr int side = 256;

/// Red, green and blue as a batch of three matrices, from 0 to 1.
nc::Tensor paint() {
  constexpr int steps = 60;
  const nc::Tensor line = nc::linspace(-1.5, 1.5, side);
  nc::Tensor z = nc::complex(line, line(nc::slice(), nc::newaxis));
  nc::Tensor stayed = nc::zeros({side, side});
  for (int step = 0; step < steps; ++step) {
    const nc::Tensor is_inside = nc::abs(z) < 2;
    z = nc::where(is_inside, z * z + std::complex(-0.8, 0.156), z);
    stayed = stayed + is_inside;
  }
  return nc::clip(3 * nc::sqrt(stayed / steps) - nc::reshape(nc::tensor({2, 1, 0}), {3, 1, 1}), 0, 1);
}

void draw(const nc::Tensors& panels, const char* path) {
  const nc::Tensor pixels = nc::moveaxis(nc::clip(nc::concat(panels, {.axis = 2}), 0, 1), 0, 2) * 255;
  write_png(path, static_cast<std::uint32_t>(pixels.shape()[1]), pixels.to_vector<std::uint8_t>());
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc > 3 || (argc > 1 && argv[1][0] == '-')) {
    std::cerr << "usage: compress [DEVICE] [PICTURE.png]\n";
    return 2;
  }
  const nc::DeviceScope on(argc > 1 ? nc::Device(argv[1]) : nc::current_device());
  const char* path = argc > 2 ? argv[2] : "compress.png";

  const nc::Tensor picture = paint();
  const auto [u, s, vh] = nc::linalg::svd(picture);
  const auto share_of = [&](const nc::Tensor& x) {
    return (nc::linalg::norm(x) / nc::linalg::norm(picture)).item<double>();
  };

  nc::Tensors panels;
  bool is_as_predicted = true;
  for (const int rank : {4, 16, 64}) {
    const auto kept = nc::slice(0, rank);
    panels.push_back(nc::matmul(u(nc::ellipsis, kept) * s(nc::slice(), nc::newaxis, kept), vh(nc::slice(), kept)));
    const double error = share_of(panels.back() - picture);
    const double predicted = share_of(s(nc::slice(), nc::slice(rank, side)));
    is_as_predicted = is_as_predicted && std::abs(error - predicted) < 1e-5;
    std::cout << "rank " << rank << ": " << 100 * 2 * rank / side << "% of the numbers, an error of " << error
              << ", where the dropped values predict " << predicted << '\n';
  }
  panels.push_back(picture);
  draw(panels, path);
  std::cout << "computed on " << picture.device() << "; wrote " << path << '\n';
  return is_as_predicted ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "compress: " << error.what() << '\n';
  return 1;
}
