// The primitives that scatter, sort, compact and search. What primitives.hpp says of all holds for these.
#pragma once

#include "backend/primitives.hpp"

namespace numcore {

/// What becomes of an element and the values that are scattered to it.
enum class Combine : std::uint8_t {
  replace,  ///< The last value takes its place.
  sum,      ///< As accurate as pairwise summation.
  prod,
  max,  ///< Not of complex numbers. NaN wins, and +0 over -0.
  min,  ///< Likewise, with -0 under +0.
};

/// Combines `values[a, i, b]` into `out[a, indices[a, i, b], b]`, in place.
///
/// All three have rank 3, and `out` is row-major. `indices`, which are as for a `Gather`, broadcast to `values`, which
/// is not empty. To `replace`, `out` has the dtype of `values`; otherwise it has the compute type of that dtype.
/// Only a large `sum` in f32 on a GPU may depend on timing, and that is formed in f64.
struct Scatter {
  static constexpr Primitive kind = Primitive::scatter;
  const char* operation;  ///< A literal, for the message of an `index` error.
  Combine combine;
  const Tensor& indices;
  const Tensor& values;
  const Tensor& out;

  [[nodiscard]] Scatter through(Visitor& v) const {
    return {v.setting(operation), v.setting(combine), v.reads(indices), v.reads(values), v.updates(out)};
  }
};

/// Each row of `source` in the stable order of its `Ordering`, bit for bit. Both are row-major matrices of one shape.
struct Sort {
  static constexpr Primitive kind = Primitive::sort;
  const Tensor& source;
  bool descending;
  const Tensor& out;

  [[nodiscard]] Sort through(Visitor& v) const { return {v.reads(source), v.setting(descending), v.writes(out)}; }
};

/// The positions from which a `Sort` would take its elements, in the row-major i64 `out`. If that has shorter rows
/// than `source`, it gets the first of them.
struct ArgSort {
  static constexpr Primitive kind = Primitive::sort;
  const Tensor& source;
  bool descending;
  const Tensor& out;

  [[nodiscard]] ArgSort through(Visitor& v) const { return {v.reads(source), v.setting(descending), v.writes(out)}; }
};

/// How many elements are true in each block of a dense bool vector, in the dense i64 `out`.
struct Tally {
  static constexpr Primitive kind = Primitive::compact;
  static constexpr std::int64_t block = 4096;
  const Tensor& mask;
  const Tensor& out;

  [[nodiscard]] Tally through(Visitor& v) const { return {v.reads(mask), v.writes(out)}; }
};

/// The elements of `source` where `mask` is true, or without a source their positions as i64. All are dense vectors.
struct Compact {
  static constexpr Primitive kind = Primitive::compact;
  const Tensor& mask;
  const Tensor& ends;  ///< The running sums of the mask's `Tally`. The last is the size of `out`.
  const Tensor* source;
  const Tensor& out;

  [[nodiscard]] Compact through(Visitor& v) const {
    return {v.reads(mask), v.reads(ends), v.reads(source), v.writes(out)};
  }
};

/// For each of `values`, how many elements of the vector `sorted` come before it in their `Ordering`, as i64.
/// All are row-major, and the inputs have one dtype.
struct Search {
  static constexpr Primitive kind = Primitive::search;
  const Tensor& sorted;
  const Tensor& values;
  bool after_equals;  ///< Whether equal elements count too.
  const Tensor& out;

  [[nodiscard]] Search through(Visitor& v) const {
    return {v.reads(sorted), v.reads(values), v.setting(after_equals), v.writes(out)};
  }
};

}  // namespace numcore

#define NUMCORE_INDEXING_PRIMITIVES(X) X(Scatter) X(Sort) X(ArgSort) X(Tally) X(Compact) X(Search)
