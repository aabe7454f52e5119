// Sorting and selecting.

#include <algorithm>
#include <numeric>

#include "smoke/cases/indexing.hpp"
#include "text.hpp"

namespace numcore::tool::smoke {
namespace {

/// The first `kept` of each line in order, or their indices.
Expected ordered(const Array& source, int axis, bool descending, std::int64_t kept, bool gives_indices) {
  const std::int64_t extent = source.shape[axis];
  const std::int64_t inner = dense_strides(source.shape)[axis];
  Array out{source.shape, std::vector<Number>(source.values.size() / extent * kept)};
  out.shape[axis] = kept;
  std::vector<std::int64_t> order(extent);
  for (std::int64_t line = 0; line < std::ssize(source.values) / extent; ++line) {
    const auto at = [&](std::int64_t i) { return source.values[(line / inner * extent + i) * inner + line % inner]; };
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(
        order, [&](Number a, Number b) { return descending ? sorts_before(b, a) : sorts_before(a, b); }, at);
    for (std::int64_t i = 0; i < kept; ++i) {
      out.values[(line / inner * kept + i) * inner + line % inner] =
          gives_indices ? static_cast<Real>(order[i]) : at(order[i]);
    }
  }
  return {std::move(out)};
}

void add_sorts(Cases& cases, const Input& input, int axis, bool descending = false, bool also_specialized = false) {
  for (const bool gives_indices : {false, true}) {
    cases.add(
        {text(gives_indices ? "argsort" : "sort", "(a, ", axis, descending ? ", True)" : ")"),
         {input},
         gives_indices ? i64 : input.dtype,
         [=](Arrays arrays) { return ordered(arrays[0], axis, descending, arrays[0].shape[axis], gives_indices); }},
        also_specialized);
  }
}

Case topk_case(const Input& input, std::int64_t k, bool largest = true, bool gives_indices = true) {
  return {text("topk(a, ", k, ", largest=", largest ? "True" : "False", gives_indices ? ")[1]" : ")[0]"),
          {input},
          gives_indices ? i64 : input.dtype,
          [=](Arrays arrays) { return ordered(arrays[0], arrays[0].shape.size() - 1, largest, k, gives_indices); }};
}

Values by_position(std::string name, Real (*value)(Real)) {
  return {std::move(name),
          [value](DType, std::int64_t position, Dice&) -> Number { return value(static_cast<Real>(position)); }};
}

}  // namespace

void add_sort_cases(Cases& cases) {
  for (const DType dtype : all_dtypes) {
    if (is_complex(dtype)) continue;
    const Values mixed = sprinkled(ordinary(), among("special", special_values(dtype)), 3);
    for (const bool descending : {false, true}) {
      for (const Shape& shape : {Shape{30, 9}, Shape{3, 300}, Shape{1, 4500}}) {
        add_sorts(cases, {dtype, shape, View::dense, mixed}, 1, descending, dtype == f32 && !descending);
      }
      cases.add(topk_case({dtype, {2, 4500}, View::dense, mixed}, 40, descending),
                descending && (dtype == f16 || dtype == i64));
    }
    cases.add(topk_case({dtype, {2, 1500}, View::misaligned, mixed}, 9, true, false), dtype == f32);
  }
  for (const std::int64_t length : threshold_lengths) {
    const Shape shape{length < 5000 ? 5000 / length + 1 : 1, length};
    add_sorts(cases, {f32, shape}, 1);
    if (length < 5000) add_sorts(cases, {i64, {2, length}}, 1);
    cases.add(topk_case({f32, {2, length}}, 1));
  }
  for (const std::int64_t length : {24, 25}) add_sorts(cases, {i32, {400, length}}, 1);
  // Where selecting gives way to sorting, and a last tile that has fewer than are wanted.
  for (const std::int64_t k : {64, 65, 2048, 2049, 4100}) cases.add(topk_case({f32, {2, 4100}}, k));
  for (const std::int64_t k : {512, 513}) cases.add(topk_case({f32, {2, 1024}}, k));

  // Rows that the CPU's threads share.
  const Shape long_row{140001};
  for (const Values& values :
       {ordinary(), among("of three", {-0.0L, 0, 1}), by_position("rising", [](Real i) { return i; }),
        by_position("falling", [](Real i) { return -i; })}) {
    add_sorts(cases, {f32, long_row, View::dense, values}, 0);
    cases.add(topk_case({f32, long_row, View::dense, values}, 300));
  }
  // Wide keys that differ only in their low bits, alone and beside far ones.
  const Values close = uniform(0x1p63L, 0x1p63L + 0x1p16L);
  for (const Values& values : {close, sprinkled(close, ordinary(), 100)})
    add_sorts(cases, {u64, {9000}, View::dense, values}, 0);
  for (const View view : awkward_views) {
    for (const int axis : {0, 1, 2}) add_sorts(cases, {f32, {5, 33, 7}, view}, axis);
  }
}

}  // namespace numcore::tool::smoke
