// Scatter. One thread takes all the values of a column in their order, so nothing is atomic and the last index wins.
// Only a long sum into a vector is split, into parts that its shape decides.

#include <algorithm>
#include <cmath>

#include "backend/cpu/indexed_axis.hpp"
#include "backend/cpu/kernels.hpp"
#include "backend/cpu/machine.hpp"
#include "backend/cpu/matrix.hpp"
#include "backend/cpu/thread_pool.hpp"
#include "backend/cpu/word.hpp"
#include "core/arithmetic.hpp"
#include "core/math.hpp"

namespace numcore::cpu {
namespace {

constexpr Index widest_band = 256;

/// Some neighbouring columns, at one position of the first axis.
struct Band {
  IndexedAxis axis;
  Matrix indices;
  Matrix values;
  Matrix out;

  template <class T>
  [[nodiscard]] T& at(Index position, Index column) const {
    return reinterpret_cast<T*>(out.data())[position * out.row_stride + column];
  }

  [[nodiscard]] Band some_rows(Index start, Index count) const {
    return {axis, indices.some_rows(start, count), values.some_rows(start, count), out};
  }
};

void for_each_band(const Scatter& scatter, FunctionRef<void(const Band&)> body) {
  const Shape& shape = scatter.values.shape();
  const IndexedAxis axis{scatter.operation, is_signed_integer(scatter.indices.dtype()), scatter.out.shape()[1]};
  const Index width = std::clamp<Index>(round_up(shape[0] * shape[2] / thread_count(), 16), 16, widest_band);
  const Index across = ceil_div(shape[2], width);
  struct Operand {
    Matrix first;
    Index stride;
  };
  const auto operand = [&](const Tensor& x, Index rows) {
    const Strides strides = broadcast_strides(x.shape(), x.strides(), 3);
    return Operand{{elements_of(x), rows, shape[2], strides[1], strides[2]}, strides[0]};
  };
  const std::array operands{operand(scatter.indices, shape[1]), operand(scatter.values, shape[1]),
                            operand(scatter.out, axis.extent)};
  parallel_for(shape[0] * across, shape[1] * std::min(width, shape[2]), [&](Index first, Index last) {
    for (Index number = first; number < last; ++number) {
      const auto part = [&](const Operand& of) {
        Matrix matrix = of.first.some_columns(number % across * width, width);
        matrix.first = matrix.first + number / across * of.stride;
        return matrix;
      };
      body({axis, part(operands[0]), part(operands[1]), part(operands[2])});
    }
  });
}

/// Calls `visit(position, column, value)` in order, with each value in the dtype of the output, which is `T`.
template <class T, class Visit>
void for_each_value(const Band& band, Visit visit) {
  constexpr Index capacity = 4 * widest_band;
  Buffer<capacity * sizeof(Index)> index_buffer;
  Buffer<capacity * sizeof(T)> value_buffer;
  const IndexedAxis axis = band.axis;
  const Index columns = band.values.columns;
  const bool shares_indices = band.indices.column_stride == 0 || columns == 1;
  for (Index start = 0; start < band.values.rows; start += capacity / columns) {
    const Band part = band.some_rows(start, capacity / columns);
    const Index rows = part.values.rows;
    const Matrix distinct = shares_indices ? part.indices.some_columns(0, 1) : part.indices;
    const auto* indices = reinterpret_cast<const Index*>(as_dense(distinct, {index_buffer.data(), i64}).data());
    const auto* values =
        reinterpret_cast<const T*>(as_dense(part.values, {value_buffer.data(), band.out.dtype()}).data());
    if (columns == 1) {
      for (Index row = 0; row < rows; ++row) visit(axis.position_of(indices[row]), 0, values[row]);
    } else if (shares_indices) {
      for (Index row = 0; row < rows; ++row) {
        const Index position = axis.position_of(indices[row]);
        for (Index column = 0; column < columns; ++column) visit(position, column, *values++);
      }
    } else {
      for (Index row = 0; row < rows; ++row) {
        for (Index column = 0; column < columns; ++column) visit(axis.position_of(*indices++), column, *values++);
      }
    }
  }
}

template <class T, class Update>
void update_in_place(const Scatter& scatter, Update update) {
  note("scatter");
  for_each_band(scatter, [&](const Band& band) {
    for_each_value<T>(band, [=](Index position, Index column, T value) {
      T& element = band.at<T>(position, column);
      element = update(element, value);
    });
  });
}

/// A sum of `T`s with about twice their precision, so that its error does not grow with the number of terms.
template <class T>
struct Total {
  using Part = decltype(T::re);
  Total<Part> re;
  Total<Part> im;

  static Total of(T x) { return {Total<Part>::of(x.re), Total<Part>::of(x.im)}; }
  void add(Total other) {
    re.add(other.re);
    im.add(other.im);
  }
  [[nodiscard]] T rounded() const { return {re.rounded(), im.rounded()}; }
};

template <>
struct Total<float> {
  double sum;

  static Total of(float x) { return {x}; }
  void add(Total other) { sum += other.sum; }
  [[nodiscard]] float rounded() const { return static_cast<float>(sum); }
};

/// Knuth's two-sum gives the error of each addition.
template <>
struct Total<double> {
  double sum;
  double error;

  static Total of(double x) { return {x, 0}; }
  void add(Total other) {
    const double next = sum + other.sum;
    const double taken = next - sum;
    error += (sum - (next - taken)) + (other.sum - taken) + other.error;
    sum = next;
  }
  [[nodiscard]] double rounded() const { return error != 0 && std::isfinite(error) ? sum + error : sum; }
};

/// The value whose addition changes nothing, not even a zero.
template <class T>
T negative_zero() {
  if constexpr (std::is_floating_point_v<T>) {
    return -T{};
  } else {
    return {-T{}.re, -T{}.im};
  }
}

template <class T>
void sum_band(const Band& band, Index parts) {
  const Index columns = band.values.columns;
  const Index size = band.axis.extent * columns;
  Scratch scratch(parts * size * Index{sizeof(Total<T>)});
  auto* const totals = reinterpret_cast<Total<T>*>(scratch.data());
  // Calls `visit(position, column)` for each element that may receive a value, and perhaps more than once.
  const auto for_each_reached = [&](auto visit) {
    if (band.values.rows < band.axis.extent) {
      return for_each_value<T>(band, [=](Index position, Index column, T) { visit(position, column); });
    }
    for (Index position = 0; position < band.axis.extent; ++position) {
      for (Index column = 0; column < columns; ++column) visit(position, column);
    }
  };

  const Index rows = ceil_div(band.values.rows, parts);
  parallel_for(parts, rows, [&](Index first, Index last) {
    for (Index part = first; part < last; ++part) {
      Total<T>* const own = totals + part * size;
      for_each_reached([=](Index position, Index column) {
        own[position * columns + column] = Total<T>::of(part == 0 ? band.at<T>(position, column) : negative_zero<T>());
      });
      for_each_value<T>(band.some_rows(part * rows, rows), [=](Index position, Index column, T value) {
        own[position * columns + column].add(Total<T>::of(value));
      });
    }
  });
  if (parts > 1) {
    parallel_for(size, parts, [&](Index first, Index last) {
      for (Index part = 1; part < parts; ++part) {
        for (Index i = first; i < last; ++i) totals[i].add(totals[part * size + i]);
      }
    });
  }
  for_each_reached([=](Index position, Index column) {
    band.at<T>(position, column) = totals[position * columns + column].rounded();
  });
}

template <class T>
void sum_accurately(const Scatter& scatter) {
  constexpr Index least_part = 65536;
  constexpr Index most_parts = 16;
  note("scatter_sum");
  const Index rows = scatter.values.shape()[1];
  // A part has totals of its own to clear and to merge, which several values for each must pay for.
  const Index affordable = rows / 4 / std::max(scatter.out.shape()[1], least_part / 4);
  const Index parts = rows == scatter.values.size() ? std::clamp<Index>(affordable, 1, most_parts) : 1;
  for_each_band(scatter, [&](const Band& band) { sum_band<T>(band, parts); });
}

template <class T>
void reduce_as(const Scatter& scatter) {
  if constexpr (std::is_arithmetic_v<T>) {
    if (scatter.combine == Combine::max)
      return update_in_place<T>(scatter, [](T a, T b) { return math::nc_maximum(a, b); });
    if (scatter.combine == Combine::min)
      return update_in_place<T>(scatter, [](T a, T b) { return math::nc_minimum(a, b); });
  }
  if (scatter.combine == Combine::prod)
    return update_in_place<T>(scatter, [](T a, T b) { return math::nc_multiply(a, b); });
  if constexpr (std::is_integral_v<T>) {
    update_in_place<T>(scatter, [](T a, T b) { return math::nc_add(a, b); });
  } else {
    sum_accurately<T>(scatter);
  }
}

}  // namespace

void execute(const Scatter& scatter) {
  if (scatter.combine == Combine::replace) {
    return with_word_of(scatter.out.dtype(), [&]<class Word>(Word) {
      update_in_place<Word>(scatter, [](Word, Word value) { return value; });
    });
  }
  switch (scatter.out.dtype()) {
    case i32: return reduce_as<std::int32_t>(scatter);
    case u32: return reduce_as<std::uint32_t>(scatter);
    case i64: return reduce_as<std::int64_t>(scatter);
    case u64: return reduce_as<std::uint64_t>(scatter);
    case f32: return reduce_as<float>(scatter);
    case f64: return reduce_as<double>(scatter);
    case c64: return reduce_as<math::c64>(scatter);
    default: return reduce_as<math::c128>(scatter);
  }
}

}  // namespace numcore::cpu
