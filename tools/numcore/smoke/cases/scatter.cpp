// The operations that follow indices to write.

#include <algorithm>
#include <cmath>

#include "smoke/cases/indexing.hpp"
#include "text.hpp"

namespace numcore::tool::smoke {
namespace {

Number combined(std::string_view reduce, Number a, Number b, DType dtype) {
  if (reduce == "replace") return b;
  if (reduce == "max" || reduce == "min") {
    if (std::isnan(a.real()) || std::isnan(b.real())) return not_a_number;
    const bool a_is_less = a == b ? std::signbit(a.real()) : a.real() < b.real();
    return a_is_less == (reduce == "max") ? b : a;
  }
  if (is_inexact(dtype)) return reduce != "prod" ? a + b : is_complex(dtype) ? a * b : a.real() * b.real();
  return wrap(reduce == "prod" ? times(whole(a), whole(b)) : whole(a) + whole(b), dtype);
}

/// `indices` has the shape of `values`.
Expected scattered(Array out, const Array& indices, const Array& values, int axis, std::string_view reduce,
                   bool include_self, DType dtype) {
  std::vector<Real> counts(out.values.size(), include_self ? 1 : 0);
  std::vector<Real> terms(out.values.size());
  std::ranges::transform(out.values, terms.begin(), finite_magnitude);
  for (std::int64_t i = 0; i < std::ssize(values.values); ++i) {
    const std::int64_t at =
        moved_along(values.shape, i, axis, position_meant(indices.values[i], out.shape[axis]), out.shape);
    out.values[at] = counts[at]++ == 0 ? values.values[i] : combined(reduce, out.values[at], values.values[i], dtype);
    terms[at] += finite_magnitude(values.values[i]);
  }
  for (std::size_t at = 0; reduce == "mean" && at < counts.size(); ++at) {
    out.values[at] /= std::max<Real>(counts[at], 1);
    terms[at] /= std::max<Real>(counts[at], 1);
  }
  if (reduce != "sum" && reduce != "mean") terms.clear();
  return {std::move(out), std::move(terms)};
}

/// `values` go along `axis` into a tensor that has this `extent` there.
Case scatter_case(const char* reduce, const Input& values, int axis, std::int64_t extent, bool include_self = true) {
  const std::string_view name = reduce;
  const DType dtype = values.dtype;
  Input target = values;
  target.shape[axis] = extent;
  return {name == "replace" ? text("put_along_axis(a, b, c, ", axis, ")")
                            : text("scatter_reduce(a, b, c, ", axis, ", '", name, include_self ? "')" : "', False)"),
          {target, {i64, values.shape, values.view, indices_into(extent)}, values},
          dtype,
          [=](Arrays arrays) { return scattered(arrays[0], arrays[1], arrays[2], axis, name, include_self, dtype); },
          name == "sum" || name == "mean" || name == "prod" ? 8.0 : 0.0};
}

/// Whole rows, whose elements share an index.
Case rows_case(DType dtype, std::int64_t count, std::int64_t width, bool accumulates) {
  constexpr std::int64_t extent = 11;
  return {accumulates ? "index_put(a, [b], c, True)" : "index_put(a, [b], c)",
          {{dtype, {extent, width}}, {i32, {count}, View::dense, indices_into(extent)}, {dtype, {count, width}}},
          dtype,
          [=](Arrays arrays) {
            const Array indices = spread({{count, 1}, arrays[1].values}, arrays[2].shape);
            return scattered(arrays[0], indices, arrays[2], 0, accumulates ? "sum" : "replace", true, dtype);
          },
          accumulates ? 8.0 : 0.0};
}

Case bincount_case(DType dtype, std::int64_t count, std::int64_t bins) {
  return {text("bincount(a, minlength=", bins, ")"),
          {{dtype, {count}, View::dense, uniform(0, static_cast<Real>(bins) - 0.1L)}},
          i64,
          [=](Arrays arrays) {
            Array counts{{bins}, std::vector<Number>(bins)};
            for (const Number bin : arrays[0].values) counts.values[position_meant(bin, bins)] += 1;
            return Expected{counts};
          }};
}

void add_dtype_cases(Cases& cases, DType dtype) {
  const Input values{dtype, {40, 3}};
  cases.add(scatter_case("replace", values, 0, 17), dtype == f32);
  for (const bool include_self : {true, false}) {
    cases.add(scatter_case("sum", values, 0, 17, include_self), include_self && (dtype == f16 || dtype == i32));
    if (size_of(dtype) > 1 || !is_float(dtype)) {
      cases.add(scatter_case("prod", {dtype, {20, 3}, View::dense, is_inexact(dtype) ? uniform(0.5, 2) : ordinary()}, 0,
                             17, include_self));
      if (is_inexact(dtype)) cases.add(scatter_case("mean", values, 0, 17, include_self));
    }
    if (is_complex(dtype)) continue;
    for (const char* reduce : {"max", "min"}) {
      cases.add(scatter_case(reduce, {dtype, {40, 9}, View::dense, among("special", special_values(dtype))}, 0, 17,
                             include_self),
                include_self && dtype == f32);
    }
  }
  // Few values for the size of the target, which a GPU then does not copy.
  cases.add(scatter_case("sum", {dtype, {30}}, 0, 200));
}

void add_bad_index_cases(Cases& cases) {
  for (const char* reduce : {"replace", "sum", "max"}) {
    for (const DType dtype : {f32, i64}) {
      for (const Real index : {7.0L, -8.0L, 0x1p32L}) {
        Case test = scatter_case(reduce, {dtype, {1025}}, 0, 7, index > 0);
        test.inputs[1].values = with_bad_index(7, index);
        cases.add(failing(std::move(test), ErrorKind::index));
      }
    }
  }
  Case large = scatter_case("sum", {f32, {65536}}, 0, 7);
  large.inputs[1].values = with_bad_index(7, 7);
  cases.add(failing(std::move(large), ErrorKind::index));
}

}  // namespace

void add_scatter_cases(Cases& cases) {
  for (const DType dtype : all_dtypes) add_dtype_cases(cases, dtype);
  add_bad_index_cases(cases);
  for (const std::int64_t length : threshold_lengths) {
    cases.add(scatter_case("replace", {f32, {length}}, 0, 300));
    cases.add(scatter_case("sum", {f32, {length}}, 0, 3));
    cases.add(scatter_case("sum", {f64, {length}}, 0, 1));
  }
  // Terms of one sign, whose errors do not cancel; and sums that the CPU does and does not split.
  for (const DType dtype : {f32, f64, c64}) {
    for (const std::int64_t length : {131071, 131073}) {
      cases.add(scatter_case("sum", {dtype, {length}, View::dense, uniform(1, 2)}, 0, 2));
    }
  }
  for (const DType dtype : {f32, f64}) {
    cases.add(scatter_case("sum", {dtype, {300}, View::dense, sprinkled(ordinary(), not_finite(), 20)}, 0, 30));
  }
  // Indices of one, two and three digits, with room for a bad one.
  for (const std::int64_t extent : {255, 256, 65535, 65536})
    cases.add(scatter_case("replace", {i16, {5000}}, 0, extent));
  cases.add(scatter_case("sum", {f32, {70000}}, 0, 40000), true);
  for (const View view : awkward_views) {
    for (const int axis : {0, 1, 2}) {
      for (const char* reduce : {"replace", "sum", "min"})
        cases.add(scatter_case(reduce, {f32, {5, 19, 18}, view}, axis, 4));
    }
  }
  for (const bool accumulates : {false, true}) {
    for (const std::int64_t width : {2, 15, 16, 17, 257}) {
      for (const std::int64_t count : Dims{1, 5, 70000 / width}) cases.add(rows_case(f32, count, width, accumulates));
    }
  }
  for (const DType dtype : {u8, i32, u64}) {
    for (const std::int64_t count : {1, 1025, 70001}) cases.add(bincount_case(dtype, count, 200));
  }
}

}  // namespace numcore::tool::smoke
