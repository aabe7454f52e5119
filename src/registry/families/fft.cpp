// The names of fft.hpp.

#include "numcore/fft.hpp"

#include "registry/family.hpp"

namespace numcore::registry {

template <>
fft::Norm Arguments::next() {
  using enum fft::Norm;
  if (!peek().is_none())
    return next_choice<fft::Norm>({{"backward", backward}, {"ortho", ortho}, {"forward", forward}});
  static_cast<void>(take());
  return backward;
}

template <>
fft::FftOptions Arguments::next() {
  return {.n = next_optional<Int>(), .axis = next<Int>(), .norm = next<fft::Norm>()};
}

template <>
fft::Fft2Options Arguments::next() {
  return {.s = next_optional<Shape>(), .axes = next<Axes>(), .norm = next<fft::Norm>()};
}

template <>
fft::FftnOptions Arguments::next() {
  return {.s = next_optional<Shape>(), .axes = next<Axes>(), .norm = next<fft::Norm>()};
}

template <>
fft::ShiftOptions Arguments::next() {
  return {.axes = next<Axes>()};
}

template <>
fft::FrequencyOptions Arguments::next() {
  return {.d = next<double>(), .dtype = next<DType>()};
}

void add_fft(Family family) {
  family.add("fft.fft(x, n=None, axis=-1, norm='backward')", fft::fft);
  family.add("fft.ifft(x, n=None, axis=-1, norm='backward')", fft::ifft);
  family.add("fft.rfft(x, n=None, axis=-1, norm='backward')", fft::rfft);
  family.add("fft.irfft(x, n=None, axis=-1, norm='backward')", fft::irfft);
  family.add("fft.fft2(x, s=None, axes=[-2,-1], norm='backward')", fft::fft2);
  family.add("fft.ifft2(x, s=None, axes=[-2,-1], norm='backward')", fft::ifft2);
  family.add("fft.rfft2(x, s=None, axes=[-2,-1], norm='backward')", fft::rfft2);
  family.add("fft.irfft2(x, s=None, axes=[-2,-1], norm='backward')", fft::irfft2);
  family.add("fft.fftn(x, s=None, axes=None, norm='backward')", fft::fftn);
  family.add("fft.ifftn(x, s=None, axes=None, norm='backward')", fft::ifftn);
  family.add("fft.rfftn(x, s=None, axes=None, norm='backward')", fft::rfftn);
  family.add("fft.irfftn(x, s=None, axes=None, norm='backward')", fft::irfftn);
  family.add("fft.fftshift(x, axes=None)", fft::fftshift);
  family.add("fft.ifftshift(x, axes=None)", fft::ifftshift);
  family.add("fft.fftfreq(n, d=1, dtype='f32')", fft::fftfreq);
  family.add("fft.rfftfreq(n, d=1, dtype='f32')", fft::rfftfreq);
}

}  // namespace numcore::registry
