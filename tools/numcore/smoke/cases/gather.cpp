// The operations that follow indices to read: the takes, `one_hot`, and `repeat` with a count for each position.

#include "numcore/shape.hpp"
#include "smoke/cases/indexing.hpp"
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

Case one_hot_case(Input indices, DType dtype) {
  return {text("one_hot(a, ", classes, ", '", dtype, "')"), {std::move(indices)}, dtype, one_hot_rows};
}

Case bad_index_case(DType dtype, Real index) {
  return failing(one_hot_case({dtype, {1025}, View::dense, with_bad_index(classes, index)}, f32), ErrorKind::index);
}

/// `source[..., index_for(i), ...]` for each element `i` of `shape`.
Expected gathered(const Array& source, const Shape& shape, int axis,
                  const std::function<Number(std::int64_t)>& index_for) {
  return {tabulate(shape, [&](std::int64_t i) {
    return source.values[moved_along(shape, i, axis, position_meant(index_for(i), source.shape[axis]), source.shape)];
  })};
}

Case take_case(const Input& source, int axis, std::int64_t count) {
  Shape shape = source.shape;
  shape[axis] = count;
  return {text("take(a, b, ", axis, ")"),
          {source, {i64, {count}, View::dense, indices_into(source.shape[axis])}},
          source.dtype,
          [=](Arrays arrays) {
            const std::int64_t inner = dense_strides(shape)[axis];
            return gathered(arrays[0], shape, axis,
                            [&](std::int64_t i) { return arrays[1].values[i / inner % count]; });
          }};
}

Case take_along_axis_case(View view, int axis) {
  Shape shape{5, 7, 16};
  const Input source{f32, shape, view};
  shape[axis] = 9;
  return {text("take_along_axis(a, b, ", axis, ")"),
          {source, {i16, shape, view, indices_into(source.shape[axis])}},
          f32,
          [=](Arrays arrays) {
            return gathered(arrays[0], shape, axis, [&](std::int64_t i) { return arrays[1].values[i]; });
          }};
}

Case gather_nd_case(Values indices) {
  return {
      "gather_nd(a, b)", {{f32, {5, 5, 3}}, {i32, {400, 2}, View::dense, std::move(indices)}}, f32, [](Arrays arrays) {
        return Expected{tabulate({400, 3}, [&](std::int64_t i) {
          const auto coordinate = [&](int axis) { return position_meant(arrays[1].values[i / 3 * 2 + axis], 5); };
          return arrays[0].values[(coordinate(0) * 5 + coordinate(1)) * 3 + i % 3];
        })};
      }};
}

void add_take_cases(Cases& cases) {
  for (const DType dtype : one_of_each_size) {
    // Rows move in packs of every size.
    for (const std::int64_t width : {1, 2, 4, 8, 16, 17, 48}) {
      cases.add(take_case({dtype, {9, width}}, 0, 345), dtype == f32 && width == 16);
    }
    for (const View view : awkward_views) cases.add(take_case({dtype, {3, 7, 16}, view}, 1, 11));
  }
  for (const View view : awkward_views) {
    for (const int axis : {0, 1, 2}) cases.add(take_along_axis_case(view, axis));
  }
  cases.add(gather_nd_case(indices_into(5)));
  cases.add(failing(gather_nd_case(with_bad_index(5, 5)), ErrorKind::index));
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
  add_take_cases(cases);
  for (const DType dtype : all_dtypes) {
    cases.add(one_hot_case({i64, {67}, View::dense, indices_into(classes)}, dtype), dtype == f32);
    if (!is_integer(dtype)) continue;
    cases.add(one_hot_case({dtype, {67}, View::dense, indices_into(classes)}, f32));
    cases.add(bad_index_case(dtype, classes), dtype == i32);
    cases.add(bad_index_case(dtype, static_cast<Real>(highest_of(dtype))));
    if (is_signed_integer(dtype)) cases.add(bad_index_case(dtype, -classes - 1));
  }
  cases.add(bad_index_case(i64, 0x1p32L));
  for (const std::int64_t length : threshold_lengths) cases.add(repeat_case({f32, {length + 1}}, 0));
  for (const View view : awkward_views) {
    cases.add(one_hot_case({i32, {9, 13}, view, indices_into(classes)}, u8));
    for (const DType dtype : one_of_each_size) {
      for (const int axis : {0, 1, 2})
        cases.add(repeat_case({dtype, {5, 7, 16}, view}, axis), dtype == f16 && view == View::cropped);
    }
  }
}

}  // namespace numcore::tool::smoke
