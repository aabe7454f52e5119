// What the CPU's sparse kernels share. Memory bounds them, so they are compiled for one instruction set.
#pragma once

#include <algorithm>
#include <array>
#include <complex>

#include "backend/cpu/kernels.hpp"
#include "backend/cpu/memory.hpp"

namespace numcore::cpu {

/// Calls `body<T>()` with the C++ type of `values`.
template <class Body>
void with_value_type(const Tensor& values, const Body& body) {
  switch (values.dtype()) {
    case f32: return body.template operator()<float>();
    case f64: return body.template operator()<double>();
    case c64: return body.template operator()<std::complex<float>>();
    default: return body.template operator()<std::complex<double>>();
  }
}

/// Calls `body<T, I>()` with the C++ types of `values` and `indices`.
template <class Body>
void with_types(const Tensor& values, const Tensor& indices, const Body& body) {
  with_value_type(values, [&]<class T>() {
    indices.dtype() == i32 ? body.template operator()<T, std::int32_t>() : body.template operator()<T, std::int64_t>();
  });
}

/// `a * b`. That of `std::complex` would branch to rescue infinities, which no other product does.
template <class T>
[[nodiscard]] T times(T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    return a * b;
  } else {
    return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
  }
}

template <class T, class I>
struct Rows {
  /// The columns of a dense matrix whose sums fit in the vector registers.
  static constexpr Index strip = 128 / sizeof(T);

  explicit Rows(const CompressedRows& rows)
      : pointers(data_of<I>(rows.pointers)), columns(data_of<I>(rows.columns)), values(data_of<T>(rows.values)) {}

  /// The entries from `first` up to `end`, times the elements of `x` in their columns.
  [[nodiscard]] T dot(Index first, Index end, const T* x, Index stride) const {
    T sum{};
    if (end - first >= 16) {
      // Several sums do not wait for each other, and each has less to round.
      std::array<T, 4> sums{};
      for (; first + 4 <= end; first += 4) {
        for (Index i = 0; i < 4; ++i) sums[i] += times(values[first + i], x[columns[first + i] * stride]);
      }
      sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    }
    for (; first < end; ++first) sum += times(values[first], x[columns[first] * stride]);
    return sum;
  }

  /// The same for each of `width` adjacent columns of a matrix, whose sums go to `deliver(column, sum)`.
  template <Index Strip = strip, class Deliver>
  void dots(Index first, Index end, const T* x, Index stride, Index width, const Deliver& deliver,
            Index column = 0) const {
    for (; column + Strip <= width; column += Strip) {
      std::array<T, Strip> sums{};
      for (Index k = first; k < end; ++k) {
        const T* row = x + columns[k] * stride + column;
        for (Index j = 0; j < Strip; ++j) sums[j] += times(values[k], row[j]);
      }
      for (Index j = 0; j < Strip; ++j) deliver(column + j, sums[j]);
    }
    if constexpr (Strip > 1) {
      if (column < width) dots<std::max<Index>(Strip / 4, 1)>(first, end, x, stride, width, deliver, column);
    }
  }

  const I* pointers;
  const I* columns;
  const T* values;
};

}  // namespace numcore::cpu
