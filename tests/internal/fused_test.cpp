// Fused and FusedReduce, as primitives.

#include <algorithm>
#include <cmath>
#include <random>

#include "runtime/backends.hpp"
#include "support/each_backend.hpp"

namespace numcore::test {
namespace {

using enum Fused::Source;

Backend& backend() { return backend_of(current_device()); }

Tensor noise(const Shape& shape, std::uint64_t seed, DType dtype = f32) {
  std::mt19937_64 engine(seed);
  std::vector<float> values(static_cast<std::size_t>(checked_size("test", shape)));
  for (float& value : values) value = std::uniform_real_distribution<float>(-2, 2)(engine);
  return astype(tensor(values, shape), dtype);
}

std::vector<std::byte> bytes_of(const Tensor& x) {
  std::vector<std::byte> bytes(static_cast<std::size_t>(x.size()) * size_of(x.dtype()));
  backend().download(contiguous(x), bytes);
  return bytes;
}

/// (a - b) * a + 0.75, which is not zero where a and b are. The result is rounded to `term`.
struct Polynomial {
  explicit Polynomial(DType term, DType compute = f32)
      : steps{{Function::subtract, compute, compute, {{{input, 0}, {input, 1}}}},
              {Function::multiply, compute, compute, {{{step, 0}, {input, 0}}}},
              {Function::add, compute, term, {{{step, 1}, {constant, 0}}}}},
        constants{encode("test", 0.75, compute)} {}

  static float of(float a, float b) { return (a - b) * a + 0.75F; }

  std::vector<Fused::Step> steps;
  std::vector<ElementBits> constants;
};

std::vector<float> expected_of(const Tensor& a, const Tensor& b, const Shape& shape) {
  std::vector<float> values = broadcast_to(a, shape).to_vector<float>();
  const std::vector<float> others = broadcast_to(b, shape).to_vector<float>();
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = Polynomial::of(values[i], others[i]);
  return values;
}

struct Case {
  std::vector<Tensor> inputs;
  Shape shape;
  unsigned axes;  ///< A bit for each.
  Reducer reducer = Reducer::sum;
  DType term = f32;
};

/// Checks that the bits are those of the two primitives, and returns the result.
Tensor check_against_unfused(const Case& one) {
  INFO("shape ", to_string(one.shape), ", axes ", one.axes, ", reducer ", static_cast<int>(one.reducer));
  const Polynomial program(one.term, one.term == f64 ? f64 : f32);
  Shape kept = one.shape;
  for (int axis = 0; axis < kept.size(); ++axis) kept[axis] = (one.axes >> axis & 1U) != 0 ? 1 : kept[axis];
  const bool counts = one.reducer >= Reducer::argmax && one.reducer <= Reducer::nonzeros;
  const DType dtype = counts ? i64 : one.reducer == Reducer::all ? bool_ : one.term;

  diagnostics::MemoryGuard guard;
  Tensor out = empty(kept, {.dtype = dtype});
  const FusedReduce fused{program.steps,
                          one.inputs,
                          program.constants,
                          one.shape,
                          one.reducer,
                          compute_type(one.term),
                          AxisSet(one.axes),
                          out,
                          one.reducer == Reducer::variance ? 3.0 : 1.0,
                          one.reducer == Reducer::variance};
  {
    const diagnostics::LaunchLog log;
    backend().run(fused);
    for (const auto& launch : log.launches()) CHECK(launch.kernel == "fused_reduce");
  }
  const std::vector<std::byte> together = bytes_of(out);
  const Tensor terms = empty(one.shape, {.dtype = one.term});
  const Tensor apart = empty(kept, {.dtype = dtype});
  backend().run(fused.first_half(terms));
  backend().run(Reduce{fused.reducer, fused.compute, terms, fused.axes, apart, fused.divisor, fused.square_root});
  CHECK((together == bytes_of(apart)));
  CHECK(guard.check().empty());
  return out;
}

TEST_CASE("a fused reduction has the bits of its two halves, for every reducer") {
  on_each_backend([] {
    const std::vector inputs{noise({6, 9004}, 1), noise({9004}, 2)};
    for (int reducer = 0; reducer <= static_cast<int>(Reducer::logsumexp); ++reducer) {
      check_against_unfused({inputs, {6, 9004}, 0b10, static_cast<Reducer>(reducer)});
    }
    for (const Reducer reducer : {Reducer::argmin, Reducer::variance}) {
      check_against_unfused({inputs, {6, 9004}, 0b01, reducer});
    }
  });
}

TEST_CASE("a fused reduction has the bits of its two halves, in any layout") {
  on_each_backend([] {
    const Tensor wide = noise({131, 1031}, 3);
    const std::vector<Case> cases{
        {{wide, noise({131, 1}, 4)}, {131, 1031}, 0b11},
        {{wide, noise({}, 5)}, {131, 1031}, 0b01},
        {{wide(slice(1, 131), slice(1, 1031)), wide(slice(0, 130), slice(0, 1030))}, {130, 1030}, 0b11},
        {{transpose(wide), noise({131}, 6)}, {1031, 131}, 0b10},
        {{noise({70, 5, 3}, 7), noise({5, 1}, 8)}, {70, 5, 3}, 0b101},
        {{noise({9, 5, 64}, 9), noise({5, 1}, 10)}, {9, 5, 64}, 0b101},
        {{noise({40, 520}, 11), noise({40, 520}, 12, bf16)}, {40, 520}, 0b10, Reducer::sum, f16},
        {{noise({}, 13), noise({}, 14)}, {}, 0},
    };
    for (const Case& one : cases) check_against_unfused(one);
    if (supports(current_device(), f64)) {
      check_against_unfused({{noise({3001}, 15), noise({3001}, 16, f64)}, {3001}, 1, Reducer::sum, f64});
    }
  });
}

TEST_CASE("a fused reduction has the bits of its two halves, in random shapes on the CPU") {
  const DeviceScope scope{Device()};
  std::mt19937 engine(1);
  const auto pick = [&](std::initializer_list<int> choices) { return choices.begin()[engine() % choices.size()]; };
  for (std::uint64_t round = 0; round < 400; ++round) {
    const Shape shape{pick({1, 2, 17, 70}), pick({1, 3, 33}), pick({1, 4, 15, 16, 130, 1025})};
    const auto broadcast = [&] {
      return Shape{pick({0, 1, 1}) != 0 ? shape[0] : 1, pick({0, 1, 1}) != 0 ? shape[1] : 1,
                   pick({0, 1, 1}) != 0 ? shape[2] : 1};
    };
    if (shape[0] * shape[1] * shape[2] > 100'000) continue;
    check_against_unfused({{noise(broadcast(), round), noise(broadcast(), round + 1000)},
                           shape,
                           static_cast<unsigned>(engine() % 8),
                           static_cast<Reducer>(engine() % 10),
                           engine() % 3 == 0 ? bf16 : f32});
  }
}

TEST_CASE("a fused sum agrees with a plain loop") {
  on_each_backend([] {
    const Shape shape{6, 9004};
    const std::vector inputs{noise(shape, 1), noise({9004}, 2)};
    const std::vector<float> terms = expected_of(inputs[0], inputs[1], shape);
    const std::vector<float> sums = check_against_unfused({inputs, shape, 0b10}).to_vector<float>();
    for (std::size_t row = 0; row < 6; ++row) {
      long double sum = 0;
      for (std::size_t i = 0; i < 9004; ++i) sum += terms[row * 9004 + i];
      CHECK(std::abs(sums[row] - sum) < 4e-7 * sum);
    }
  });
}

TEST_CASE("a program's input may be the very elements of its output") {
  on_each_backend([] {
    const Polynomial program(f32);
    const auto check = [&](const Tensor& x, const Tensor& other) {
      const std::vector<float> expected = expected_of(x, other, x.shape());
      backend().run(Fused{program.steps, std::vector{x, other}, program.constants, x});
      CHECK((x.to_vector<float>() == expected));
    };
    check(noise({5003}, 1), noise({}, 2));
    check(noise({90, 301}, 3)(slice(1, 90), slice(1, 300)), noise({299}, 4));
    check(transpose(noise({150, 170}, 5)), noise({170, 150}, 6));

    const Tensor narrow = noise({3000}, 7, f16);
    const Polynomial rounding(f16);
    const Tensor expected = astype(tensor(expected_of(astype(narrow, f32), astype(narrow, f32), {3000}), {3000}), f16);
    backend().run(Fused{rounding.steps, std::vector{narrow, narrow}, rounding.constants, narrow});
    CHECK((bytes_of(narrow) == bytes_of(expected)));
  });
}

TEST_CASE("a large program is right however its threads share the rows") {
  on_each_backend([] {
    const Polynomial program(f32);
    const auto check = [&](const Tensor& a, const Tensor& b) {
      INFO(to_string(a.shape()));
      diagnostics::MemoryGuard guard;
      const Tensor out = empty(a.shape());
      backend().run(Fused{program.steps, std::vector{a, b}, program.constants, out});
      CHECK((out.to_vector<float>() == expected_of(a, b, a.shape())));
      CHECK(guard.check().empty());
    };
    const Tensor grid = noise({602, 1028}, 1);
    for (const int columns : {1026, 1024, 300, 250}) {
      check(grid(slice(2, 602), slice(1, columns + 1)), grid(slice(1, 601), slice(2, columns + 2)));
    }
    check(grid, noise({1028}, 2));
    check(grid, noise({602, 1028}, 3));
  });
}

/// The same steps as plain loops.
template <class T>
std::vector<T> interpret(std::span<const Fused::Step> steps, std::span<const Tensor> inputs, T number) {
  std::vector<std::vector<T>> results;
  const auto size = static_cast<std::size_t>(inputs[0].size());
  const auto values_of = [&](Fused::Value value) {
    if (value.source == constant) return std::vector<T>(size, number);
    return value.source == step ? results[value.index] : inputs[value.index].to_vector<T>();
  };
  for (const Fused::Step& one : steps) {
    std::vector<T> a = values_of(one.operands[0]);
    const std::vector<T> b = values_of(one.operands[1]);
    for (std::size_t i = 0; i < size; ++i) {
      switch (one.function) {
        case Function::add: a[i] += b[i]; break;
        case Function::subtract: a[i] -= b[i]; break;
        case Function::multiply: a[i] *= b[i]; break;
        case Function::divide: a[i] /= b[i]; break;
        case Function::square: a[i] *= a[i]; break;
        case Function::negative: a[i] = -a[i]; break;
        case Function::abs: a[i] = std::abs(a[i]); break;
        default: a[i] = std::floor(a[i]);
      }
      if (one.result == f32) a[i] = static_cast<float>(a[i]);
    }
    results.push_back(std::move(a));
  }
  return results.back();
}

TEST_CASE_TEMPLATE("random programs of arithmetic have the values of plain loops on the CPU", T, float, double) {
  const DeviceScope scope{Device()};
  const DType dtype = sizeof(T) == 4 ? f32 : f64;
  constexpr std::array functions{Function::add,    Function::subtract, Function::multiply, Function::divide,
                                 Function::square, Function::negative, Function::abs,      Function::floor};
  std::mt19937 engine(2);
  for (std::uint64_t round = 0; round < 500; ++round) {
    INFO("round ", round);
    std::vector<Fused::Step> steps;
    const auto operand = [&]() -> Fused::Value {
      const auto choice = engine() % (steps.empty() ? 3 : 8);
      if (choice < 3) return choice < 2 ? Fused::Value{input, choice} : Fused::Value{constant, 0};
      return {step, choice < 6 ? steps.size() - 1 : engine() % steps.size()};
    };
    for (auto count = 1 + engine() % 12; count > 0; --count) {
      const DType result = count > 1 && engine() % 8 == 0 ? f32 : dtype;
      steps.push_back({functions[engine() % functions.size()], dtype, result, {operand(), operand()}});
    }
    const Shape shape{1 + engine() % (round % 10 == 0 ? 3000 : 300)};
    const std::vector inputs{noise(shape, round, dtype), noise(shape, round + 1000, round % 3 == 0 ? f16 : dtype)};
    const std::vector<T> expected = interpret(steps, inputs, T{0.375});
    const Tensor out = round % 2 == 0 ? inputs[0] : empty(shape, {.dtype = dtype});
    backend().run(Fused{steps, inputs, std::vector{encode("test", 0.375, dtype)}, out});
    CHECK(std::ranges::equal(out.to_vector<T>(), expected, [](T a, T b) {
      return (a == b && std::signbit(a) == std::signbit(b)) || (std::isnan(a) && std::isnan(b));
    }));
  }
}

TEST_CASE("a generated kernel can be read") {
  on_each_backend([] {
    const Polynomial program(f32);
    const std::vector inputs{zeros({8, 8}), zeros({8})};
    const Tensor out = empty({8, 8});
    const Tensor sums = empty({8});
    const std::string map = backend().source_of(Fused{program.steps, inputs, program.constants, out});
    const std::string reduction = backend().source_of(
        FusedReduce{program.steps, inputs, program.constants, {8, 8}, Reducer::sum, f32, AxisSet(1), sums});
    if (current_device() == Device()) {
      CHECK((map + reduction).empty());
      return;
    }
    for (const std::string& source : {map, reduction}) {
      CHECK(contains(source, "\n  STEP(F32, v2, F32, nc_add(VALUE(F32, v1, F32), NUMBER(F32, 0, 0))) \\\n"));
      CHECK(contains(source, "KERNEL("));
    }
    CHECK(contains(reduction, "#define REDUCER REDUCER_SUM\n"));
  });
}

}  // namespace
}  // namespace numcore::test
