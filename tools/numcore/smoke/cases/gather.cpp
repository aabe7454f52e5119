// The operations that follow indices: `one_hot`, and `repeat` with a count for each position.

#include "numcore/shape.hpp"
#include "smoke/catalogue.hpp"
#include "text.hpp"

namespace numcore::tool::smoke {
namespace {

constexpr std::int64_t classes = 5;

Expected one_hot_rows(Arrays arrays) {
  Shape shape = arrays[0].shape;
  shape.push_back(classes);
  return {tabulate(shape, [&](std::int64_t i) {
    return (whole(arrays[0].values[i / classes]) + classes) % classes == i % classes ? 1 : 0;
  })};
}

/// A negative index counts from the end. An unsigned dtype takes it as zero.
Values valid_indices() { return uniform(-classes - 0.9L, classes - 0.1L); }

Case one_hot_case(Input indices, DType dtype) {
  return {text("one_hot(a, ", classes, ", '", dtype, "')"), {std::move(indices)}, dtype, one_hot_rows};
}

Case bad_index_case(DType dtype, Real index) {
  Case test = one_hot_case(
      {dtype, {1025}, View::dense, sprinkled(valid_indices(), among(text("of ", index), {index}), 50)}, f32);
  test.error = ErrorKind::index;
  return test;
}

Case repeat_case(Input input, int axis) {
  std::vector<std::int64_t> counts;
  std::vector<std::int64_t> sources;
  for (std::int64_t i = 0; i < input.shape[axis]; ++i) {
    counts.push_back((i + 2) % 4);
    sources.insert(sources.end(), counts.back(), i);
  }
  const DType dtype = input.dtype;
  return {
      .expression = text("repeat(a, [2, 3, 0, 1 ...], axis=", axis, ")"),
      .inputs = {std::move(input)},
      .result = dtype,
      .reference =
          [=](Arrays arrays) {
            Shape shape = arrays[0].shape;
            const std::int64_t extent = std::exchange(shape[axis], std::ssize(sources));
            const std::int64_t inner = dense_strides(shape)[axis];
            return Expected{tabulate(shape, [&](std::int64_t i) {
              const std::int64_t line = i / inner;
              return arrays[0].values[(line / shape[axis] * extent + sources[line % shape[axis]]) * inner + i % inner];
            })};
          },
      .call = [=](std::span<const Tensor> x) { return repeat(x[0], counts, {.axis = axis}); }};
}

}  // namespace

void add_gather_cases(Cases& cases) {
  for (const DType dtype : all_dtypes) {
    cases.add(one_hot_case({i64, {67}, View::dense, valid_indices()}, dtype), dtype == f32);
    if (!is_integer(dtype)) continue;
    cases.add(one_hot_case({dtype, {67}, View::dense, valid_indices()}, f32));
    cases.add(bad_index_case(dtype, classes), dtype == i32);
    cases.add(bad_index_case(dtype, static_cast<Real>(highest_of(dtype))));
    if (is_signed_integer(dtype)) cases.add(bad_index_case(dtype, -classes - 1));
  }
  cases.add(bad_index_case(i64, 0x1p32L));
  for (const std::int64_t length : threshold_lengths) cases.add(repeat_case({f32, {length + 1}}, 0));
  for (const View view : awkward_views) {
    cases.add(one_hot_case({i32, {9, 13}, view, valid_indices()}, u8));
    for (const DType dtype : one_of_each_size) {
      for (const int axis : {0, 1, 2})
        cases.add(repeat_case({dtype, {5, 7, 16}, view}, axis), dtype == f16 && view == View::cropped);
    }
  }
}

}  // namespace numcore::tool::smoke
