// The Fourier transforms as C++ calls them. The smoke tester checks each kind of pass over layouts and dtypes.

#include "numcore/fft.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <random>

#include "numcore/diagnostics.hpp"
#include "support/support.hpp"

namespace numcore::test {
namespace {

using Number = std::complex<long double>;
using Numbers = std::vector<Number>;

bool has(DType dtype) { return std::ranges::count(supported_dtypes(), dtype) > 0; }
double epsilon_of(DType dtype) { return dtype == f32 || dtype == c64 ? 0x1p-23 : 0x1p-52; }

Numbers numbers_of(const Tensor& x) {
  const auto values = x.to("cpu").to_vector<std::complex<double>>();
  return {values.begin(), values.end()};
}

Tensor noise(random::Generator& g, const Shape& shape, DType dtype) {
  const DType part = dtype == c64 ? f32 : dtype == c128 ? f64 : dtype;
  const Tensor re = random::normal(g, shape, {.dtype = part});
  return is_complex(dtype) ? complex(re, random::normal(g, shape, {.dtype = part})) : re;
}

/// The size of the error over that of `want`, in epsilons.
double error_between(const Tensor& got, const Numbers& want) {
  const Numbers values = numbers_of(got);
  REQUIRE(values.size() == want.size());
  long double error = 0;
  long double size = 0;
  for (std::size_t i = 0; i < want.size(); ++i) {
    error += std::norm(values[i] - want[i]);
    size += std::norm(want[i]);
  }
  return error == 0 ? 0 : static_cast<double>(std::sqrt(error / size)) / epsilon_of(got.dtype());
}

double error_between(const Tensor& got, const Tensor& want) {
  REQUIRE(got.shape() == want.shape());
  return error_between(got, numbers_of(want));
}

Number root(std::int64_t k, std::int64_t n) {
  return std::polar(1.0L, -2 * std::numbers::pi_v<long double> * (k % n) / n);
}

/// The definition along the last axis, for the first `terms` terms of a transform of length `n`.
Numbers by_definition(const Tensor& x, std::int64_t n, std::int64_t terms) {
  const Numbers values = numbers_of(x);
  const std::int64_t extent = x.shape()[-1];
  Numbers roots;
  for (std::int64_t k = 0; k < n; ++k) roots.push_back(root(k, n));
  Numbers sums(x.size() / extent * terms);
  for (std::int64_t i = 0; i < std::ssize(sums); ++i) {
    for (std::int64_t j = 0; j < std::min(extent, n); ++j)
      sums[i] += values[i / terms * extent + j] * roots[i % terms * j % n];
  }
  return sums;
}

/// The real inner product, in which gradients are adjoints.
Tensor inner(const Tensor& a, const Tensor& b) { return sum(real(a) * real(b) + imag(a) * imag(b)); }

using Transform = Tensor (*)(const Tensor&, const fft::FftOptions&);

TEST_CASE("fft: small transforms are exact") {
  const Tensor x = tensor({1.0, 2.0, 3.0, 4.0});
  CHECK(numbers_of(fft::fft(x)) == Numbers{10, {-2, 2}, -2, {-2, -2}});
  CHECK(numbers_of(fft::rfft(x, {.norm = fft::Norm::ortho})) == Numbers{5, {-1, 1}, -1});
  CHECK(numbers_of(fft::ifft(x, {.n = 2, .norm = fft::Norm::forward})) == Numbers{3, -1});
  CHECK(content(fft::irfft(fft::rfft(x))) == content(x));
  CHECK(numbers_of(fft::fft2(reshape(x, {2, 2}))) == Numbers{10, -2, -4, 0});
}

TEST_CASE("fft: random lengths, axes and views agree with the definition") {
  std::mt19937 dice(7);
  const auto from_one_to = [&](unsigned most) { return static_cast<std::int64_t>(dice() % most + 1); };
  random::Generator g(7);
  for (int trial = 0; trial < 60; ++trial) {
    const bool is_real = trial % 2 == 0;
    const DType dtype = trial % 4 < 2 && has(f64) ? (is_real ? f64 : c128) : (is_real ? f32 : c64);
    const std::int64_t n = from_one_to(120);
    const std::int64_t axis = from_one_to(3) - 1;
    Shape shape{from_one_to(4), from_one_to(3), from_one_to(5)};
    shape[axis] = trial % 3 == 0 ? from_one_to(130) : n;
    const Tensor x = flip(noise(g, shape, dtype), from_one_to(3) - 1);
    INFO(to_string(dtype), to_string(shape), ", n = ", n, ", axis ", axis);
    const Tensor y = (is_real ? fft::rfft : fft::fft)(x, {.n = n, .axis = axis});
    CHECK(y.is_contiguous());
    CHECK(error_between(moveaxis(y, axis, -1), by_definition(moveaxis(x, axis, -1), n, y.shape()[axis])) < 4);
    if (shape[axis] == n) CHECK(error_between((is_real ? fft::irfft : fft::ifft)(y, {.n = n, .axis = axis}), x) < 5);
  }
}

TEST_CASE("fft: long transforms turn an impulse into a tone, and back") {
  // Without 64-bit arithmetic, the squares of a chirp's positions would overflow.
  const diagnostics::SpecializeScope general(diagnostics::Specialize::never);
  for (const std::int64_t n : {65536, 70001, 2 * 46349}) {
    INFO("n = ", n);
    const Tensor impulse = zeros({n}, {.dtype = has(f64) ? f64 : f32});
    impulse(n - 12345).assign(1);
    Numbers tone;
    for (std::int64_t k = 0; k <= n / 2; ++k) tone.push_back(root(k * (n - 12345), n));
    const Tensor terms = fft::rfft(impulse);
    CHECK(error_between(terms, tone) < 6);
    CHECK(error_between(fft::irfft(terms, {.n = n}), impulse) < 8);
  }
}

TEST_CASE("fft: a line that takes three passes") {
  const diagnostics::SpecializeScope general(diagnostics::Specialize::never);
  // Its factors do not fit into two passes.
  const std::int64_t n = std::int64_t{13} * 13 * 13 * 13 * 13 * (current_device().kind() == DeviceKind::cpu ? 26 : 1);
  const Tensor impulse = zeros({n}, {.dtype = c64});
  impulse(77777).assign(1);
  Numbers tone;
  for (std::int64_t k = 0; k < n; k += 1009) tone.push_back(root(k * 77777, n));
  CHECK(error_between(fft::fft(impulse)(slice({}, {}, 1009)), tone) < 6);
}

TEST_CASE("fft: several axes are one after another, and keep the energy") {
  random::Generator g(1);
  const Tensor x = noise(g, {4, 6, 7}, f32);
  CHECK(error_between(fft::fft2(x), fft::fft(fft::fft(x, {.axis = 1}))) < 4);
  CHECK(error_between(fft::ifftn(x, {.s = Shape{5, -1}}), fft::ifft(fft::ifft(x, {.n = 5, .axis = 1}))) < 4);
  CHECK(error_between(fft::rfftn(x, {.axes = {2, 0}}), fft::fft(fft::rfft(x, {.axis = 0}))) < 4);
  CHECK(error_between(fft::irfftn(fft::rfftn(x), {.s = x.shape()}), x) < 4);
  CHECK(error_between(fft::ifft2(fft::fft2(x)), x) < 4);
  CHECK(fft::irfft2(fft::rfft2(x)).shape() == Shape{4, 6, 6});
  const Tensor y = fft::fftn(x, {.norm = fft::Norm::ortho});
  CHECK(error_between(inner(y, y), inner(x, x)) < 4);
  CHECK(numbers_of(fft::fftn(x, {.axes = {}})) == numbers_of(x));
}

TEST_CASE("fft: irfft ignores the imaginary parts that a real signal cannot have") {
  for (const std::int64_t n : {15, 16, 34, 37, 9000}) {
    const Tensor terms = ones({n / 2 + 1}, {.dtype = c64});
    const Tensor want = fft::irfft(terms, {.n = n});
    imag(terms)(0).assign(NAN);
    if (n % 2 == 0) imag(terms)(-1).assign(1e30);
    CHECK(content(fft::irfft(terms, {.n = n})) == content(want));
  }
}

TEST_CASE("fft: a NaN stays in its own line") {
  const Tensor x = ones({3, 10});
  x(1, 4).assign(NAN);
  CHECK(content(sum(isnan(abs(fft::rfft(x))), {.axis = 1})) == Content{i64, {3}, {0, 6, 0}});
}

TEST_CASE("fft: dtypes and empty tensors") {
  CHECK(fft::fft(ones({4}, {.dtype = bf16})).dtype() == c64);
  CHECK(fft::rfft(ones({4}, {.dtype = u8})).dtype() == c64);
  CHECK(fft::irfft(ones({4})).dtype() == f32);
  if (has(f64)) CHECK(fft::ifft(ones({4}, {.dtype = i64})).dtype() == c128);
  CHECK(fft::rfft(zeros({0, 8})).shape() == Shape{0, 5});
  CHECK(numbers_of(fft::fft(zeros({0}), {.n = 3})) == Numbers(3));
}

TEST_CASE("fft: shifts and frequencies") {
  CHECK(content(fft::fftfreq(5, {.d = 0.05})) == Content{f32, {5}, {0, 4, 8, -8, -4}});
  CHECK(content(fft::fftshift(fft::fftfreq(4))) == Content{f32, {4}, {-0.5, -0.25, 0, 0.25}});
  CHECK(content(fft::rfftfreq(4, {.dtype = f16})) == Content{f16, {3}, {0, 0.25, 0.5}});
  const Tensor x = counting({2, 3}, i32);
  CHECK(content(fft::fftshift(x)) == Content{i32, {2, 3}, {5, 3, 4, 2, 0, 1}});
  CHECK(content(fft::ifftshift(x, {.axes = 1})) == Content{i32, {2, 3}, {1, 2, 0, 4, 5, 3}});
  CHECK(content(fft::fftshift(x(1, 1))) == Content{i32, {}, {4}});
}

TEST_CASE("fft: bad input") {
  const Tensor x = ones({3, 8});
  CHECK_ERROR(value, "fft: the length of a transform must be at least 1", fft::fft(x, {.n = 0}));
  CHECK_ERROR(value, "ifft: the length", fft::ifft(zeros({3, 0})));
  CHECK_ERROR(value, "irfft: the length", fft::irfft(ones({1})));
  CHECK_ERROR(value, "rfft", fft::rfft(x, {.axis = 2}));
  CHECK_ERROR(value, "fft2", fft::fft2(x(0)));
  CHECK_ERROR(value, "fftn", fft::fftn(x, {.axes = {0, 0}}));
  CHECK_ERROR(value, "do not match the axes", fft::fftn(x, {.s = Shape{2, 2, 2}}));
  CHECK_ERROR(value, "needs an axis", fft::rfftn(x, {.axes = {}}));
  CHECK_ERROR(dtype, "rfft2: takes real numbers", fft::rfft2(astype(x, c64)));
  CHECK_ERROR(unsupported, "above the greatest", fft::fft(x, {.n = std::int64_t{1} << 40}));
  CHECK_ERROR(value, "fftfreq: the length", fft::fftfreq(0));
  CHECK_ERROR(value, "must not be zero", fft::rfftfreq(4, {.d = 0}));
  CHECK_ERROR(dtype, "gives real floats", fft::fftfreq(4, {.dtype = i32}));
}

TEST_CASE("fft: a gradient is the adjoint, and has a gradient itself") {
  random::Generator g(3);
  for (const Transform transform : {fft::fft, fft::ifft, fft::rfft, fft::irfft}) {
    for (const std::int64_t n : {1, 2, 5, 8, 19, 20}) {
      INFO("n = ", n);
      const auto f = [&](const Tensor& parts) {
        const Tensor x = transform == fft::rfft ? parts(0) : complex(parts(0), parts(1));
        return transform(x, {.n = n, .axis = 0, .norm = fft::Norm::ortho});
      };
      const Tensor x = noise(g, {2, 8, 2}, f32);
      const Tensor v = noise(g, {2, 8, 2}, f32);
      const auto energy = [&](const Tensor& parts) { return inner(f(parts), f(parts)) / 2; };
      const auto slope = [&](const Tensor& parts) { return inner(grad(energy)(parts), v); };
      // Both are <f(x), f(v)>, since f is linear.
      const auto want = inner(f(x), f(v)).item<double>();
      CHECK(std::abs(slope(x).item<double>() - want) < 2e-5);
      CHECK(std::abs(inner(grad(slope)(x), x).item<double>() - want) < 2e-5);
    }
  }
}

TEST_CASE("fft: compiled transforms give the same bits, and outlive the cache of tables") {
  random::Generator g(5);
  const auto smooth = [](const Tensor& x) { return fft::irfft(fft::rfft(x) * fft::rfftfreq(2 * 173)); };
  const auto compiled = compile(smooth);
  const Tensor x = noise(g, {2, 2 * 173}, f32);
  const Tensor first = compiled(x);
  CHECK(content(first) == content(smooth(x)));

  const diagnostics::SpecializeScope general(diagnostics::Specialize::never);
  const auto bytes_after = [&](std::int64_t least, std::int64_t most) {
    for (std::int64_t n = least; n < most; ++n) static_cast<void>(fft::fft(x, {.n = n}));
    return memory_stats().bytes_in_use;
  };
  // Each length has tables of its own, and the last ones are the shortest.
  const std::size_t full = bytes_after(400, 540);
  CHECK(bytes_after(200, 340) < full);
  CHECK(content(compiled(x)) == content(first));
}

}  // namespace
}  // namespace numcore::test
