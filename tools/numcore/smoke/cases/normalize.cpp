// Softmax, the norms, cross-entropy and their gradients, over lengths, dtypes, views and special values.

#include <algorithm>
#include <cmath>

#include "smoke/catalogue.hpp"
#include "text.hpp"

namespace numcore::tool::smoke {
namespace {

using Line = std::span<const Number>;

std::vector<Real> log_softmax_of(Line line) {
  const Real maximum =
      std::ranges::max(line, {}, [](Number x) { return std::isnan(x.real()) ? infinity : x.real(); }).real();
  Real total = 0;
  for (const Number x : line) total += std::exp(x.real() - maximum);
  std::vector<Real> logs;
  for (const Number x : line) logs.push_back(x.real() - maximum - std::log(total));
  return logs;
}

template <class Visit>
void for_each_line(const Array& array, std::int64_t length, Visit visit) {
  for (std::size_t start = 0; start < array.values.size(); start += length)
    visit(Line(array.values).subspan(start, length), start);
}

Case softmax_case(Input input, bool logarithm) {
  const DType dtype = as_inexact(input.dtype);
  return {logarithm ? "nn.log_softmax(a)" : "nn.softmax(a)",
          {std::move(input)},
          dtype,
          [=](Arrays x) {
            Expected expected{{x[0].shape, {}}};
            for_each_line(x[0], x[0].shape[-1], [&](Line line, std::size_t) {
              for (const Real log : log_softmax_of(line)) {
                expected.array.values.emplace_back(logarithm ? log : std::exp(log));
                // The difference from the maximum is rounded before its exponential is taken.
                expected.scales.push_back(finite_magnitude(logarithm ? 1 - log : std::exp(log) * (1 - log / 8)));
              }
            });
            return expected;
          },
          8};
}

/// Lines of `length` are standardised. The last two arrays, if `affine`, have an element for each run of `run`.
Expected standardised(const Array& x, std::int64_t length, bool centres, std::span<const Array> affine,
                      std::int64_t run = 1) {
  Expected expected{{x.shape, {}}};
  for_each_line(x, length, [&](Line line, std::size_t start) {
    Real mean = 0;
    Real size = 0;
    Real variance = 0;
    for (const Number value : line) mean += centres ? value.real() / length : 0;
    for (const Number value : line) size += centres ? std::abs(value.real()) / length : 0;
    for (const Number value : line) variance += std::norm(value - mean) / length;
    const Real spread = std::sqrt(variance + 0x1p-16L);
    for (std::size_t i = 0; i < line.size(); ++i) {
      const auto of = [&](std::size_t which, Real otherwise) {
        return which < affine.size() ? affine[which].values[(start + i) / run % affine[which].values.size()].real()
                                     : otherwise;
      };
      expected.array.values.emplace_back((line[i].real() - mean) / spread * of(0, 1) + of(1, 0));
      expected.scales.push_back(
          finite_magnitude((std::abs(line[i] - mean) + size) / spread * std::abs(of(0, 1)) + std::abs(of(1, 0))));
    }
  });
  return expected;
}

constexpr const char* with_eps = "eps=2.0 ** -16)";

Case norm_case(const Input& input, bool centres, DType vectors) {
  const std::int64_t length = input.shape[-1];
  std::vector<Input> inputs{input, {vectors, {length}}};
  if (centres) inputs.push_back(inputs.back());
  return {text(centres ? "nn.layer_norm(a, b, c, " : "nn.rms_norm(a, b, ", with_eps), inputs, input.dtype,
          [=](Arrays x) { return standardised(x[0], length, centres, x.subspan(1)); }, 8};
}

/// Result 0 is the normalised sum, and result 1 the sum.
Case residual_case(const Input& input, bool centres, int result) {
  const std::int64_t length = input.shape[-1];
  const DType dtype = input.dtype;
  return {text(centres ? "nn.add_layer_norm" : "nn.add_rms_norm", "(a, b, c, ", with_eps, "[", result, "]"),
          {input, {dtype, input.shape}, {dtype, {length}}},
          dtype,
          [=](Arrays x) {
            const Array sum = tabulate(x[0].shape, [&](std::int64_t i) {
              return convert(convert(x[0].values[i] + x[1].values[i], widened(dtype)), dtype);
            });
            return result == 1 ? Expected{sum} : standardised(sum, length, centres, x.subspan(2));
          },
          result == 1 ? 1.0 : 8.0};
}

Case group_case(DType dtype, std::int64_t groups) {
  return {text(groups == 6 ? "nn.instance_norm(a, " : text("nn.group_norm(a, ", groups, ", "), "b, c, ", with_eps),
          {{dtype, {3, 6, 35}}, {dtype, {6}}, {dtype, {6}}},
          dtype,
          [=](Arrays x) { return standardised(x[0], 6 / groups * 35, true, x.subspan(1), 35); },
          8};
}

Case cross_entropy_case(DType dtype, std::int64_t classes) {
  return {"nn.cross_entropy(a, b)",
          {{dtype, {3, classes}, View::dense, uniform(990, 1010)}, {i32, {3}, View::dense, uniform(0, classes - 0.1L)}},
          dtype,
          [=](Arrays x) {
            Real loss = 0;
            for_each_line(x[0], classes, [&](Line line, std::size_t start) {
              loss -= log_softmax_of(line)[static_cast<std::size_t>(x[1].values[start / classes].real())] / 3;
            });
            return Expected{{{}, {loss}}, {loss + 1}};
          },
          8};
}

/// The rule reads the softmax as it was rounded, which for a narrow float is the largest error.
Case softmax_gradient_case(const Input& input, bool logarithm) {
  const DType dtype = input.dtype;
  return {text("grad(sum(nn.", logarithm ? "log_" : "", "softmax(a) * b), a)"),
          {input, {dtype, input.shape, View::dense, uniform(-2, 2)}},
          dtype,
          [=](Arrays x) {
            Expected expected{{x[0].shape, {}}};
            for_each_line(x[0], x[0].shape[-1], [&](Line line, std::size_t start) {
              const std::vector<Real> logs = log_softmax_of(line);
              const auto g = [&](std::size_t i) { return x[1].values[start + i].real(); };
              Real total = 0;
              Real size = 0;
              for (std::size_t i = 0; i < logs.size(); ++i) {
                const Real term = logarithm ? g(i) : g(i) * std::exp(logs[i]);
                total += term;
                size += std::abs(term);
              }
              for (std::size_t i = 0; i < logs.size(); ++i) {
                const Real chance = std::exp(logs[i]);
                const Real own = logarithm ? g(i) : g(i) * chance;
                expected.array.values.emplace_back(own - chance * total);
                expected.scales.push_back((std::abs(own) + chance * size) * (1 - logs[i] / 4));
              }
            });
            return expected;
          },
          is_narrow(dtype) ? 4 * static_cast<double>(format_of(dtype).epsilon() / format_of(f32).epsilon()) : 16};
}

/// By `input`, 'a', the weight, 'b', or the bias, 'c'.
Case norm_gradient_case(const Input& input, bool centres, DType vectors, char by) {
  const std::int64_t length = input.shape[-1];
  const std::string norm = text(centres ? "nn.layer_norm(a, b, c, " : "nn.rms_norm(a, b, ", with_eps);
  const auto reference = [=](Arrays x) {
    const auto count = static_cast<std::size_t>(by == 'a' ? x[0].values.size() : length);
    Expected expected{{by == 'a' ? x[0].shape : Shape{length}, std::vector<Number>(count)}, std::vector<Real>(count)};
    const Expected units = standardised(x[0], length, centres, {});
    for_each_line(x[0], length, [&](Line line, std::size_t start) {
      const auto g = [&](std::size_t i) { return x[3].values[start + i].real(); };
      const auto h = [&](std::size_t i) { return g(i) * x[1].values[i].real(); };
      const auto unit = [&](std::size_t i) { return units.array.values[start + i].real(); };
      const auto average = [&](auto term) {
        Real total = 0;
        for (std::size_t i = 0; i < line.size(); ++i) total += term(i);
        return total / length;
      };
      const Real mean = centres ? average([&](std::size_t i) { return line[i].real(); }) : 0;
      const Real spread = std::sqrt(average([&](std::size_t i) { return std::norm(line[i] - mean); }) + 0x1p-16L);
      const Real level = centres ? average(h) : 0;
      const Real along = average([&](std::size_t i) { return h(i) * unit(i); });
      const Real size = average([&](std::size_t i) { return std::abs(h(i)) * (1 + std::abs(unit(i))); });
      for (std::size_t i = 0; i < line.size(); ++i) {
        const Real reach = 1 + std::abs(unit(i));
        if (by == 'a') {
          expected.array.values[start + i] = (h(i) - level - unit(i) * along) / spread;
          expected.scales[start + i] = (std::abs(h(i)) + reach * size) / spread;
        } else {
          expected.array.values[i] += by == 'b' ? g(i) * unit(i) : g(i);
          expected.scales[i] += std::abs(g(i)) * reach;
        }
      }
    });
    return expected;
  };
  return {text("grad(sum(", norm, " * d), ", by, ')'),
          {input, {vectors, {length}}, {vectors, {length}}, {input.dtype, input.shape, View::dense, uniform(-2, 2)}},
          by == 'a' ? input.dtype : vectors,
          reference,
          8};
}

Case cross_entropy_gradient_case(DType dtype, std::int64_t classes) {
  Case test = cross_entropy_case(dtype, classes);
  test.expression = text("grad(", test.expression, ", a)");
  test.epsilons = 16;
  test.reference = [=](Arrays x) {
    Expected expected{{x[0].shape, {}}};
    for_each_line(x[0], classes, [&](Line line, std::size_t start) {
      for (const Real log : log_softmax_of(line)) {
        const Real label = Real(expected.scales.size() - start) == x[1].values[start / classes].real() ? 1 : 0;
        expected.array.values.emplace_back((std::exp(log) - label) / 3);
        expected.scales.push_back((std::exp(log) * (1 - log / 8) + label) / 3);
      }
    });
    return expected;
  };
  return test;
}

void add_gradients(Cases& cases) {
  for (const std::int64_t length : {1, 3, 16, 17, 520, 4097, 8192, 8193}) {
    const Shape shape{length < 1000 ? 19 : 2, length};
    for (const DType dtype : {f32, bf16}) {
      const Input input{dtype, shape, View::dense, uniform(-4, 4)};
      const bool centres = (dtype == f32) == (length % 2 == 1);
      cases.add(softmax_gradient_case(input, centres), length == 520);
      for (const char by : {'a', 'b'})
        cases.add(norm_gradient_case(input, centres, f32, by), length == 520 && by == 'b');
      cases.add(norm_gradient_case(input, true, f32, 'c'));
    }
    cases.add(cross_entropy_gradient_case(f32, length));
  }
  for (const DType dtype : {f16, f64}) {
    const Input input{dtype, {5, 160}, View::dense, uniform(-2, 2)};
    for (const bool which : {false, true}) {
      cases.add(softmax_gradient_case(input, which));
      for (const char by : {'a', 'b'}) cases.add(norm_gradient_case(input, which, dtype, by));
    }
    cases.add(cross_entropy_gradient_case(dtype, 100));
  }
  for (const View view : {View::misaligned, View::cropped, View::transposed})
    cases.add(norm_gradient_case({f32, {15, 48}, view}, true, f32, 'a'), view == View::cropped);
  cases.add(norm_gradient_case({f32, {2, 8200}}, true, f32, 'a'), /*also_specialized=*/true);
  cases.add(norm_gradient_case({f32, {5, 1001}, View::dense, uniform(999, 1001)}, true, f32, 'a'));
  // So many rows that a GPU's threads take several each, and the last of them fewer.
  cases.add(norm_gradient_case({f32, {70001, 3}}, true, f32, 'b'));
}

}  // namespace

void add_normalize_cases(Cases& cases) {
  add_gradients(cases);
  constexpr std::int64_t longest = (1 << 18) + 1;  // Past this, reductions take over.
  for (const std::int64_t length : std::initializer_list<std::int64_t>{1, 3, 16, 17, 33, 256, 257, 520, 4096, 4097,
                                                                       8192, 8193, 8200, 20000, longest}) {
    const Shape shape{length < 1000 ? 19 : length < longest ? 2 : 1, length};
    const bool specialized = length == 17 || length == 520 || length == 8200;
    for (const DType dtype : {f32, bf16}) {
      cases.add(softmax_case({dtype, shape, View::dense, uniform(-9, 9)}, dtype == bf16 && length % 2 == 1),
                specialized);
      cases.add(norm_case({dtype, shape}, dtype == f32, f32), specialized);
      cases.add(residual_case({dtype, shape}, dtype == bf16, 0), specialized);
      cases.add(residual_case({dtype, shape}, false, 1));
    }
    cases.add(cross_entropy_case(f32, length), length == 520);
  }
  for (const DType dtype : {f8e4m3, f16, f64}) {
    for (const bool which : {false, true}) {
      cases.add(softmax_case({dtype, {5, 160}, View::dense, uniform(-9, 9)}, which), which);
      cases.add(norm_case({dtype, {5, 160}, View::dense, uniform(-9, 9)}, which, dtype), which);
    }
  }
  for (const View view : awkward_views) {
    cases.add(softmax_case({f32, {3, 5, 48}, view, uniform(-9, 9)}, false), view == View::cropped);
    cases.add(residual_case({f16, {3, 5, 48}, view}, true, 0), view == View::misaligned);
  }
  for (const bool logarithm : {false, true}) {
    cases.add(softmax_case({f32, {40, 67}, View::dense, sprinkled(uniform(-9, 9), not_finite(), 50)}, logarithm), true);
    cases.add(softmax_case({f32, {2, 67}, View::dense, among("all masked", {-infinity})}, logarithm));
    cases.add(softmax_case({f32, {2, 67}, View::dense, uniform(-1e30, -9e29)}, logarithm));
  }
  cases.add(softmax_case({i32, {4, 9}, View::dense, uniform(-9, 9)}, false));
  cases.add(norm_case({f32, {5, 1001}, View::dense, uniform(999, 1001)}, true, f32));
  for (const DType dtype : {f16, f32}) {
    for (const std::int64_t groups : {1, 2, 6}) cases.add(group_case(dtype, groups));
    cases.add(cross_entropy_case(dtype, 1000));
  }
}

}  // namespace numcore::tool::smoke
