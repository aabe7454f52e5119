// The spectrogram of a rising sweep and a warbling tone in noise, by a short-time Fourier transform.
//
//   spectrogram [DEVICE] [PICTURE.png]
//
// It checks that the loudest frequency follows the sweep, and draws time to the right and frequency upward.

#include <cstdint>
#include <exception>
#include <iostream>
#include <numbers>
#include <numcore/numcore.hpp>

#include "png.hpp"

namespace nc = numcore;

namespace {

constexpr double tau = 2 * std::numbers::pi;
constexpr int rate = 8000;  // Samples a second.
constexpr int seconds = 4;
constexpr int window = 512;  // Samples in a frame,
constexpr int hop = 50;      // and from one frame to the next.
constexpr double sweep_start = 200;
constexpr double sweep_slope = 850;  // Hertz a second.

nc::Tensor record(const nc::Tensor& time) {
  nc::random::Generator generator(1);
  const nc::Tensor sweep = nc::sin(tau * time * (sweep_start + sweep_slope / 2 * time));
  const nc::Tensor warble = nc::sin(tau * 2500 * time + 200 * nc::sin(tau * 1.5 * time));
  return sweep + 0.3 * warble + 0.02 * nc::random::normal(generator, time.shape());
}

/// The amplitude at each frequency of each frame. The frames are a view, and Hann's window fades each in and out.
nc::Tensor spectrogram(const nc::Tensor& signal) {
  const nc::Tensor hann = nc::square(nc::sin(nc::arange(double{window}) * (std::numbers::pi / window)));
  return nc::abs(nc::fft::rfft(nc::sliding_window(signal, window, {.step = hop}) * hann));
}

/// The loudest 60 decibels, from black through red and yellow to white.
void draw(const nc::Tensor& amplitudes, const char* path) {
  const nc::Tensor level = nc::flip(nc::transpose(nc::log10(amplitudes / nc::max(amplitudes)) / 3 + 1), 0);
  const nc::Tensor colours = nc::clip(3 * level(nc::ellipsis, nc::newaxis) - nc::arange(3.0), 0, 1) * 255;
  write_png(path, static_cast<std::uint32_t>(level.shape()[1]), colours.to_vector<std::uint8_t>());
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc > 3 || (argc > 1 && argv[1][0] == '-')) {
    std::cerr << "usage: spectrogram [DEVICE] [PICTURE.png]\n";
    return 2;
  }
  const nc::DeviceScope on(argc > 1 ? nc::Device(argv[1]) : nc::current_device());
  const char* picture = argc > 2 ? argv[2] : "spectrogram.png";

  const nc::Tensor time = nc::arange(double{rate * seconds}) / rate;
  const nc::Tensor amplitudes = spectrogram(record(time));
  draw(amplitudes, picture);

  const nc::Tensor loudest =
      nc::take(nc::fft::rfftfreq(window, {.d = 1.0 / rate}), nc::argmax(amplitudes, {.axis = 1}));
  const nc::Tensor middles = nc::sliding_window(time, window, {.step = hop})(nc::ellipsis, window / 2);
  const auto error = nc::max(nc::abs(loudest - (sweep_start + sweep_slope * middles))).item<double>();

  constexpr double resolution = double{rate} / window;
  std::cout << amplitudes.shape()[0] << " frames on " << amplitudes.device() << ": the peak is at most " << error
            << " Hz from the sweep" << (error <= resolution ? ", within " : ", NOT within ") << resolution << "; wrote "
            << picture << '\n';
  return error <= resolution ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "spectrogram: " << error.what() << '\n';
  return 1;
}
