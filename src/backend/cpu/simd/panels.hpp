// The work of the factorisations that is not a matrix product, as loops along dense columns. The caches bound it.
#pragma once

#include "backend/cpu/simd/dense_math.hpp"
#include "backend/cpu/thread_pool.hpp"

namespace numcore::cpu::NUMCORE_ISA {

template <class T, class Part>
struct Panels {
  using Math = math::NUMCORE_ISA::Dense<T, Part>;
  static constexpr Index lanes = vector_bytes / sizeof(T);

  static T* column_of(const Columns& a, Index column) { return static_cast<T*>(a.data) + column * a.pitch; }

  /// The sum of what `step(i, sum)` adds, for each `i` below `count`. Steps must be independent.
  template <class Sum, Index Strands = 2 * lanes, class Step>
  [[gnu::always_inline]] static Sum sum_of(Index count, Step step) {
    Sum total{};
    for (Index start = 0; start < count; start += product_run * Strands) {
      const Index end = least(count, start + product_run * Strands);
      Sum sums[Strands]{};
      Index i = start;
      for (; i + Strands <= end; i += Strands) {
        NUMCORE_INDEPENDENT
        for (Index j = 0; j < Strands; ++j) sums[j] = step(i + j, sums[j]);
      }
      Sum rest{};
      for (; i < end; ++i) rest = step(i, rest);
      UNROLL
      for (Index width = Strands / 2; width > 0; width /= 2) {
        for (Index j = 0; j < width; ++j) sums[j] = math::nc_add(sums[j], sums[j + width]);
      }
      total = math::nc_add(total, math::nc_add(sums[0], rest));
    }
    return total;
  }

  /// x^H y
  static T dot(const T* x, const T* y, Index count) {
    return sum_of<T>(count, [=](Index i, T sum) { return Math::plus_product(sum, Math::conjugate(x[i]), y[i]); });
  }

  /// y -= factor x
  static void subtract_multiple(T* __restrict y, T factor, const T* __restrict x, Index count) {
    for (Index i = 0; i < count; ++i) y[i] = Math::minus_product(y[i], factor, x[i]);
  }

  /// y -= a factors, with `a` from row `first_row` on, and four of its columns at a time.
  static void subtract_columns(T* __restrict y, const Columns& a, Index first_row, Index count, const T* factors) {
    Index j = 0;
    for (; j + 4 <= a.columns; j += 4) {
      const T* x = column_of(a, j) + first_row;
      const T f[4]{factors[j], factors[j + 1], factors[j + 2], factors[j + 3]};
      for (Index i = 0; i < count; ++i) {
        T value = y[i];
        UNROLL
        for (Index k = 0; k < 4; ++k) value = Math::minus_product(value, f[k], x[k * a.pitch + i]);
        y[i] = value;
      }
    }
    for (; j < a.columns; ++j) subtract_multiple(y, factors[j], column_of(a, j) + first_row, count);
  }

  /// The first of the largest, with NaN passed over.
  static Index pivot_in(const T* x, Index count) {
    Part sizes[lanes]{};
    Index i = 0;
    for (; i + lanes <= count; i += lanes) {
      NUMCORE_INDEPENDENT
      for (Index j = 0; j < lanes; ++j) sizes[j] = math::larger(Math::rough_size(x[i + j]), sizes[j]);
    }
    Part largest = 0;
    for (; i < count; ++i) largest = math::larger(Math::rough_size(x[i]), largest);
    for (const Part size : sizes) largest = math::larger(size, largest);
    for (i = 0; largest > 0 && Math::rough_size(x[i]) != largest;) ++i;
    return i;
  }

  static void exchange_rows(const Columns& a, const Index* pivots, Index first, Index last) {
    for (Index column = 0; column < a.columns; ++column) {
      T* x = column_of(a, column);
      for (Index i = first; i < last; ++i) {
        const T top = x[i];
        x[i] = x[pivots[i]];
        x[pivots[i]] = top;
      }
    }
  }

  /// Each column is brought up to date only at its turn, so it is written once.
  static void eliminate(const Columns& panel, Index* pivots) {
    for (Index j = 0; j < panel.columns; ++j) {
      T* x = column_of(panel, j);
      const Index count = panel.rows - j;
      for (Index k = 0; k < j; ++k) subtract_multiple(x + k + 1, x[k], column_of(panel, k) + k + 1, j - k - 1);
      subtract_columns(x + j, {panel.data, panel.pitch, panel.rows, j}, j, count, x);
      pivots[j] = j + pivot_in(x + j, count);
      exchange_rows(panel, pivots, j, j + 1);
      if (!math::is_nonzero(x[j])) continue;
      const auto divisor = Math::divisor_of(x[j]);
      for (Index i = j + 1; i < panel.rows; ++i) x[i] = Math::divided(x[i], divisor);
    }
  }

  /// Turns `x` into the vector of its reflector.
  static typename Math::Reflector make_reflector(T* x, Index count) {
    const Part squares = sum_of<Part>(count - 1, [=](Index i, Part sum) { return Math::plus_square(sum, x[i + 1]); });
    const auto reflector = Math::reflector_of(x[0], squares);
    x[0] = Math::one();
    for (Index i = 1; i < count; ++i) x[i] = Math::times(x[i], reflector.scale);
    return reflector;
  }

  /// y = H^H y
  static void reflect_back(T* y, const T* vector, T tau, Index count) {
    subtract_multiple(y, Math::times(Math::conjugate(tau), dot(vector, y, count)), vector, count);
  }

  static void reflect(const Columns& panel, void* taus) {
    for (Index j = 0; j < panel.columns; ++j) {
      T* x = column_of(panel, j) + j;
      const Index count = panel.rows - j;
      const auto reflector = make_reflector(x, count);
      parallel_for(panel.columns - j - 1, count / 16 + 1, [&](Index first, Index last) {
        for (Index later = first; later < last; ++later) {
          reflect_back(x + (later + 1) * panel.pitch, x, reflector.tau, count);
        }
      });
      x[0] = Math::from_real(reflector.beta);
      static_cast<T*>(taus)[j] = reflector.tau;
    }
  }

  /// A few vectors' worth of right-hand sides at a time, in rows of their own.
  static void substitute(const Substitution& job) {
    constexpr Index width = 4 * lanes;
    constexpr Index most = Substitution::largest_order;
    const auto at = [&](const dense::block::Matrices& x, Index row, Index column) -> T& {
      return *reinterpret_cast<T*>(Math::address_in(x, job.matrix, int(row), int(column)));
    };
    T a[most][most];
    typename Math::Divisor divisors[most];
    for (Index i = 0; i < job.order; ++i) {
      for (Index j = 0; j < i; ++j) a[i][j] = at(job.a, i, j);
      divisors[i] = Math::divisor_of(job.has_unit_diagonal ? Math::one() : at(job.a, i, i));
    }
    alignas(vector_bytes) T x[most][width];
    for (Index first = job.first_side; first < job.last_side; first += width) {
      const Index count = least(width, job.last_side - first);
      for (Index i = 0; i < job.order; ++i) {
        for (Index side = 0; side < width; ++side) x[i][side] = side < count ? at(job.b, i, first + side) : T{};
      }
      for (Index i = 0; i < job.order; ++i) {
        T row[width];
        for (Index side = 0; side < width; ++side) row[side] = x[i][side];
        for (Index j = 0; j < i; ++j) {
          NUMCORE_INDEPENDENT
          for (Index side = 0; side < width; ++side) row[side] = Math::minus_product(row[side], a[i][j], x[j][side]);
        }
        NUMCORE_INDEPENDENT
        for (Index side = 0; side < width; ++side) {
          x[i][side] = job.has_unit_diagonal ? row[side] : Math::divided(row[side], divisors[i]);
        }
      }
      for (Index i = 0; i < job.order; ++i) {
        for (Index side = 0; side < count; ++side) at(job.b, i, first + side) = x[i][side];
      }
    }
  }

  static Index first_bad_pivot(const dense::block::Matrices& a, Index matrix, Index order, bool must_be_positive) {
    for (int i = 0; i < order; ++i) {
      if (Math::is_bad_pivot(Math::load_number(Math::address_in(a, matrix, i, i)), must_be_positive)) return i;
    }
    return -1;
  }
};

}  // namespace numcore::cpu::NUMCORE_ISA
