// Fourier transforms over every radix, one pass and several, primes, real data, padding, axes and views.

#include <cmath>
#include <numbers>

#include "smoke/catalogue.hpp"
#include "text.hpp"

namespace numcore::tool::smoke {
namespace {

using Line = std::vector<Number>;

/// By the definition, but for splitting off the least prime factor. `roots` has a multiple of `x.size()` entries.
Line transformed(const Line& x, const Line& roots) {
  const std::size_t n = x.size();
  if (n == 1) return x;
  std::size_t factor = 2;
  while (n % factor != 0) ++factor;
  Line terms(n);
  Line part(n / factor);
  for (std::size_t r = 0; r < factor; ++r) {
    for (std::size_t j = 0; j < part.size(); ++j) part[j] = x[j * factor + r];
    const Line inner = transformed(part, roots);
    for (std::size_t k = 0; k < n; ++k) terms[k] += inner[k % inner.size()] * roots[r * k % n * (roots.size() / n)];
  }
  return terms;
}

struct Call {
  std::string_view name;
  std::int64_t n;
  int axis;

  [[nodiscard]] bool is_inverse() const { return name.starts_with('i'); }
  [[nodiscard]] std::int64_t inputs() const { return name == "irfft" ? n / 2 + 1 : n; }
  [[nodiscard]] std::int64_t outputs() const { return name == "rfft" ? n / 2 + 1 : n; }
};

Expected evaluate(const Call& call, const Array& array) {
  const std::int64_t n = call.n;
  const std::int64_t extent = array.shape[call.axis];
  const std::int64_t inner = dense_strides(array.shape)[call.axis];
  Shape shape = array.shape;
  shape[call.axis] = call.outputs();
  Expected expected{{shape, Line(count_of(shape))}, std::vector<Real>(count_of(shape))};
  Line roots(n);
  for (std::int64_t k = 0; k < n; ++k) {
    roots[k] = std::polar(Real{1}, (call.is_inverse() ? 2 : -2) * std::numbers::pi_v<Real> * k / n);
  }
  for (std::int64_t line = 0; line < count_of(shape) / call.outputs(); ++line) {
    const auto at = [&](std::int64_t length, std::int64_t k) {
      return (line / inner * length + k) * inner + line % inner;
    };
    Line x(n);
    for (std::int64_t j = 0; j < std::min(extent, call.inputs()); ++j) x[j] = array.values[at(extent, j)];
    for (std::int64_t j = call.inputs(); j < n; ++j) x[j] = std::conj(x[n - j]);
    Real energy = 0;
    for (const Number& value : x) energy += std::norm(value);
    const Line terms = transformed(x, roots);
    const Real divisor = call.is_inverse() ? n : 1;
    for (std::int64_t k = 0; k < call.outputs(); ++k) {
      expected.array.values[at(call.outputs(), k)] = (call.name == "irfft" ? terms[k].real() : terms[k]) / divisor;
      expected.scales[at(call.outputs(), k)] = std::sqrt(energy) / divisor;
    }
  }
  return expected;
}

Case fourier_case(const Call& call, const Input& input) {
  const DType part = widened(part_of(as_inexact(input.dtype)));
  return {.expression = text("fft.", call.name, "(a, ", call.n, ", ", call.axis, ")"),
          .inputs = {input},
          .result = call.name == "irfft" ? part
                    : part == f32        ? c64
                                         : c128,
          .reference = [call](Arrays arrays) { return evaluate(call, arrays[0]); },
          // Of the typical term's size. Rounding errors add up over the stages.
          .epsilons = 4 + std::log2(static_cast<double>(call.n))};
}

/// A transform of all of `shape`, which is that of the signal.
Case whole_case(std::string_view name, DType complex, Shape shape, int axis, View view = View::dense) {
  const Call call{name, shape[axis], axis};
  shape[axis] = call.inputs();
  return fourier_case(call, {name == "rfft" ? part_of(complex) : complex, shape, view});
}

constexpr std::array names{"fft", "ifft", "rfft", "irfft"};

}  // namespace

void add_fourier_cases(Cases& cases) {
  for (const DType dtype : {c64, c128}) {
    for (const char* name : names) {
      for (std::int64_t n = 1; n <= 18; ++n) cases.add(whole_case(name, dtype, {19, n}, 1));
      // Up to five stages, both sides of what one pass takes, and primes in one pass and in several.
      for (const std::int64_t n : {64, 210, 1001, 2048, 2058, 3125, 4096, 4116, 8192, 97, 2 * 131}) {
        cases.add(whole_case(name, dtype, {n > 2100 ? 1 : 9, n}, 1));
      }
      cases.add(whole_case(name, dtype, {2, 17 * 256}, 1));
      for (const std::int64_t n : {12, 37, 1080}) cases.add(whole_case(name, dtype, {2, n, n > 100 ? 3 : 35}, 1));
      for (const std::int64_t n : {20, 23, 4400}) {
        for (const std::int64_t extent : {n / 3 + 1, n + 3}) {
          cases.add(fourier_case({name, n, 1}, {name[0] == 'r' ? part_of(dtype) : dtype, {2, extent}}));
        }
      }
    }
  }
  for (const char* name : names) {
    for (const View view : awkward_views) {
      for (const int axis : {0, 1}) cases.add(whole_case(name, c64, {34, 40}, axis, view));
    }
    cases.add(whole_case(name, c64, {3, 4, 5, 6}, 3, View::transposed));
    cases.add(whole_case(name, c64, {8, 4096}, 1));
  }
  for (const DType dtype : {bool_, i16, i64, f16, f32, f64}) cases.add(fourier_case({"fft", 48, 1}, {dtype, {17, 48}}));

  // Each way in which an exact variant moves its tile.
  const auto specialize = [&](const Case& test) { cases.add(test, /*also_specialized=*/true); };
  specialize(whole_case("fft", c64, {1500, 4}, 1));
  specialize(whole_case("fft", c64, {1280, 5}, 0));
  specialize(whole_case("ifft", c64, {70, 29}, 1));
  specialize(whole_case("rfft", c64, {5, 64}, 1));
  specialize(whole_case("fft", c64, {3, 1000}, 1));
  specialize(whole_case("rfft", c64, {11, 336}, 1));
  specialize(whole_case("irfft", c128, {45, 60}, 1));
}

}  // namespace numcore::tool::smoke
