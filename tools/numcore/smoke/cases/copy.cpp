// Copies from and into every kind of layout, for each element size.

#include "smoke/catalogue.hpp"
#include "text.hpp"

namespace numcore::tool::smoke {
namespace {

Expected unchanged(Arrays arrays) { return {arrays[0]}; }

/// Joining a single tensor copies it even where it is dense already.
Case plain_copy(Input input) {
  const DType dtype = input.dtype;
  return {"concat([a])", {std::move(input)}, dtype, unchanged};
}

Case permutation(DType dtype, const Shape& shape, const Dims& axes) {
  return {text("contiguous(transpose(a, ", axes, "))"), {{dtype, shape}}, dtype, [=](Arrays arrays) {
            const Strides dense = dense_strides(shape);
            Shape extents;
            Strides strides;
            for (const std::int64_t axis : axes) {
              extents.push_back(shape[axis]);
              strides.push_back(dense[axis]);
            }
            return Expected{pick(arrays[0].values, extents, strides)};
          }};
}

/// The second part lands at an offset and with gaps between its rows.
Expected side_by_side(Arrays arrays) {
  const std::int64_t left = arrays[0].shape[1];
  const std::int64_t right = arrays[1].shape[1];
  return {tabulate({arrays[0].shape[0], left + right}, [&](std::int64_t i) {
    const std::int64_t row = i / (left + right);
    const std::int64_t column = i % (left + right);
    return column < left ? arrays[0].values[row * left + column] : arrays[1].values[row * right + column - left];
  })};
}

Case assignment(Input target, Input source) {
  const DType dtype = target.dtype;
  return {.expression = "assign(a, b)",
          .inputs = {std::move(target), std::move(source)},
          .result = dtype,
          .reference = [](Arrays arrays) { return Expected{spread(arrays[1], arrays[0].shape)}; },
          .call = [](std::span<const Tensor> x) { return x[0].assign(x[1]); }};
}

void add_layouts(Cases& cases, DType dtype) {
  for (const std::int64_t length : threshold_lengths) {
    cases.add(plain_copy({dtype, {length}}));
    if (length < 5000) cases.add(plain_copy({dtype, {length}, View::misaligned}));
  }
  for (const View view : awkward_views) {
    cases.add(plain_copy({dtype, {37, 41}, view}), dtype == f32 && view == View::strided);
    cases.add(plain_copy({dtype, {3, 32, 64}, view}), view == View::transposed);
    if (view == View::broadcast) continue;
    cases.add(assignment({dtype, {33, 64}, view}, {dtype, {33, 64}}));
    cases.add(assignment({dtype, {33, 64}, view}, {dtype, {33, 1}}));
  }
  for (const auto& [left, right] : {std::pair(64, 32), {1, 1}, {33, 257}}) {
    cases.add({"concat([a, b], axis=1)", {{dtype, {19, left}}, {dtype, {19, right}}}, dtype, side_by_side},
              dtype == f16);
  }
}

void add_transpositions(Cases& cases, DType dtype) {
  for (const Shape& shape :
       {Shape{15, 17}, {16, 16}, {31, 33}, {32, 32}, {63, 65}, {64, 128}, {129, 257}, {2, 4097}, {4097, 3}}) {
    cases.add(plain_copy({dtype, shape, View::transposed}));
  }
  cases.add(permutation(dtype, {33, 3, 65}, {2, 1, 0}));
  cases.add(permutation(dtype, {5, 33, 16}, {1, 0, 2}));
  cases.add(permutation(dtype, {2, 35, 3, 2, 34}, {3, 4, 0, 2, 1}));
  cases.add(permutation(dtype, Shape::filled(12, 2), {11, 0, 9, 2, 7, 4, 5, 6, 3, 8, 1, 10}), dtype == f32);
}

}  // namespace

void add_copy_cases(Cases& cases) {
  for (const DType dtype : all_dtypes) cases.add(plain_copy({dtype, {9, 41}, View::reversed, each_special(dtype)}));
  for (const DType dtype : one_of_each_size) {
    add_layouts(cases, dtype);
    add_transpositions(cases, dtype);
  }
  cases.add(plain_copy({u8, {65537, 2, 2}, View::transposed}));
  cases.add(plain_copy({f32, {1031, 1021}, View::transposed}));
}

}  // namespace numcore::tool::smoke
