// Every elementwise function on every dtype, then a few of them over sizes, views, broadcasts and promotions.

#include <algorithm>
#include <optional>

#include "smoke/catalogue.hpp"
#include "smoke/functions.hpp"
#include "text.hpp"

namespace numcore::tool::smoke {
namespace {

const Function& function_named(std::string_view name) { return *std::ranges::find(functions(), name, &Function::name); }

/// The dtype that `function` works in on operands of `dtype`, unless it refuses them.
std::optional<DType> working_dtype(const Function& function, DType dtype) {
  const Bodies& bodies = function.bodies;
  if (dtype == bool_ && function.gives == Gives::no_bool) return std::nullopt;
  if (!is_inexact(dtype) && bodies.integer != nullptr) return dtype;
  const bool has_body = is_complex(dtype) ? bodies.complex != nullptr : bodies.real != nullptr;
  return has_body ? std::optional(as_inexact(dtype)) : std::nullopt;
}

DType result_dtype(const Function& function, DType working) {
  if (function.gives == Gives::boolean) return bool_;
  if (function.gives == Gives::pair) return working == f64 ? c128 : c64;
  return function.gives == Gives::part ? part_of(working) : working;
}

Expected evaluate(const Function& function, DType working, Arrays arrays) {
  Shape shape;
  for (const Array& array : arrays) shape = common_shape(shape, array.shape);
  std::vector<std::vector<std::int64_t>> offsets;
  for (const Array& array : arrays) offsets.push_back(offsets_of(shape, spread_strides(array.shape, shape)));

  const DType result = result_dtype(function, working);
  Expected expected;
  expected.array = tabulate(shape, [&](std::int64_t position) -> Number {
    std::array<Number, 3> operands{};
    auto& [a, b, c] = operands;
    for (std::size_t i = 0; i < arrays.size(); ++i) operands[i] = arrays[i].values[offsets[i][position]];
    if (!is_inexact(working)) return wrap(function.bodies.integer(whole(a), whole(b), whole(c)), result);
    for (Number& operand : operands) operand = convert(operand, widened(working));
    if (function.scale != nullptr) expected.scales.push_back(function.scale(a, b, c));
    return is_complex(working) ? function.bodies.complex(a, b, c) : function.bodies.real(a.real(), b.real(), c.real());
  });
  return expected;
}

/// Inputs beyond the function's arity are dropped.
Case map_case(const Function& function, DType working, std::vector<Input> inputs) {
  inputs.erase(inputs.begin() + function.arity, inputs.end());
  return {.expression = text(function.name, std::array{"(a)", "(a, b)", "(a, b, c)"}[function.arity - 1]),
          .inputs = std::move(inputs),
          .result = result_dtype(function, working),
          .reference = [&function, working](Arrays arrays) { return evaluate(function, working, arrays); },
          .epsilons = is_complex(working) ? function.accuracy.complex : function.accuracy.real,
          .vulkan_epsilons = function.accuracy.vulkan};
}

Case map_case(std::string_view name, DType working, std::vector<Input> inputs) {
  return map_case(function_named(name), working, std::move(inputs));
}

void add_function(Cases& cases, const Function& function, DType dtype, DType working) {
  const auto alike = [&](std::int64_t length, const Values& values) {
    return map_case(function, working, std::vector(3, Input{dtype, {length}, View::dense, values}));
  };
  cases.add(alike(259, ordinary()));
  if (is_float(dtype)) cases.add(alike(1027, whole_range()));

  // Each special value meets each other one, and a third at random.
  const std::vector<Number> specials = special_values(dtype);
  const std::int64_t count = std::ssize(specials);
  const Input column{dtype, {count, 1}, View::dense, each_special(dtype)};
  const Input row{dtype, {count}, View::dense, each_special(dtype)};
  const Input third{dtype, {count, count}, View::dense, among("special values", specials)};
  const bool representative = dtype == (function.bodies.real != nullptr ? f32 : i32);
  cases.add(map_case(function, working, {column, row, third}), representative);
}

void add_sizes(Cases& cases) {
  for (const DType dtype : {u8, f16, f32, f64, c64}) {
    for (const std::int64_t length : threshold_lengths) {
      const Input dense{dtype, {length}};
      cases.add(map_case("add", dtype, {dense, dense}), length == 4097 || (length == 4096 && dtype == f32));
      if (length < 5000) cases.add(map_case("equal", dtype, {dense, {dtype, {length}, View::misaligned}}));
    }
  }
  cases.add(map_case("negative", f32, {{f32, {(1 << 20) + 3}}}), true);
  cases.add(map_case("add", f32, {{f32, {}}, {f32, {}}}));
  cases.add(map_case("add", f32, {{f32, {0, 3}}, {f32, {3}}}));
}

void add_views(Cases& cases) {
  for (const DType dtype : {i8, bf16, f32, i64, c64}) {
    for (const Shape& shape : {Shape{37, 41}, Shape{32, 64}}) {
      const Input dense{dtype, shape};
      for (const View view : awkward_views) {
        const Input awkward{dtype, shape, view};
        cases.add(map_case("negative", dtype, {awkward}));
        cases.add(map_case("subtract", dtype, {dense, awkward}), dtype == f32 && shape[0] == 32);
        cases.add(map_case("where", dtype, {{bool_, shape, view}, awkward, dense}));
      }
    }
  }
}

void add_broadcasts(Cases& cases) {
  const Shape odd_axes{2, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 1};
  const Shape even_axes{2, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2};
  const std::vector<std::pair<Shape, Shape>> pairs{
      {{33, 256}, {256}},   {{33, 257}, {257}},  {{33, 256}, {33, 1}}, {{1025}, {}},
      {{65, 1}, {67}},      {{4, 1, 3}, {5, 1}}, {{65537, 1}, {2}},    {{3, 1, 5, 1, 8}, {4, 1, 2, 1}},
      {odd_axes, even_axes}};
  for (const auto& [a, b] : pairs) {
    for (const DType dtype : {bf16, f32}) {
      cases.add(map_case("subtract", dtype, {{dtype, a}, {dtype, b}}), dtype == bf16 && (a[0] == 33 || a == odd_axes));
    }
  }
  cases.add(map_case("fma", f32, {{f32, odd_axes}, {f32, even_axes}, {f32, odd_axes, View::reversed}}));
}

void add_numbers(Cases& cases) {
  for (const DType dtype : all_dtypes) {
    const Input tensor{dtype, {67}};
    const Input number{dtype, {}, View::number};
    cases.add(map_case("multiply", dtype, {tensor, number}), dtype == f16 || dtype == c128);
    cases.add(map_case("where", dtype, {{bool_, {67}}, number, tensor}));
    if (dtype != bool_) cases.add(map_case("subtract", dtype, {number, tensor}));
  }
}

void add_promotions(Cases& cases) {
  const std::vector<std::array<DType, 3>> promotions{
      {bool_, i8, i8},    {i8, u8, i16},    {i16, i64, i64}, {i32, u32, i64},  {u16, u64, u64},
      {i64, u64, f64},    {u8, bf16, bf16}, {i64, f32, f32}, {f16, bf16, f32}, {f8e4m3, f8e5m2, f16},
      {f8e5m2, f64, f64}, {f32, f64, f64},  {i16, c64, c64}, {f16, c64, c64},  {f64, c64, c128}};
  for (const auto& [a, b, common] : promotions) {
    cases.add(map_case("add", common, {{a, {259}}, {b, {259}}}), a == f16);
    cases.add(map_case("multiply", common, {{b, {5, 1}}, {a, {67}, View::strided}}));
  }
  // Integers compare exactly, even where no dtype holds both.
  for (const std::string_view name : {"equal", "not_equal", "less", "less_equal", "greater", "greater_equal"}) {
    for (const auto& [a, b] : {std::pair(i64, u64), {u64, i8}, {i32, u32}}) {
      cases.add(
          map_case(name, i64, {{a, {21, 1}, View::dense, each_special(a)}, {b, {21}, View::dense, each_special(b)}}));
    }
  }
}

/// The output is an input as well, and not always dense.
void add_in_place(Cases& cases) {
  for (const DType dtype : {i16, f32}) {
    for (const View view :
         {View::dense, View::misaligned, View::cropped, View::strided, View::reversed, View::transposed}) {
      Case test = map_case("add", dtype, {{dtype, {33, 64}, view}, {dtype, {64}}});
      test.expression += " in place";
      test.call = [](std::span<const Tensor> x) { return x[0] += x[1]; };
      cases.add(std::move(test), dtype == f32 && view == View::cropped);
    }
  }
}

}  // namespace

void add_map_cases(Cases& cases) {
  for (const Function& function : functions()) {
    for (const DType dtype : all_dtypes) {
      if (const std::optional<DType> working = working_dtype(function, dtype))
        add_function(cases, function, dtype, *working);
    }
  }
  add_sizes(cases);
  add_views(cases);
  add_broadcasts(cases);
  add_numbers(cases);
  add_promotions(cases);
  add_in_place(cases);
}

}  // namespace numcore::tool::smoke
