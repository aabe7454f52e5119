// The passes over one row that softmax, the norms, attention and their gradients are made of.
#pragma once

#include "backend/cpu/row_loops.hpp"
#include "backend/cpu/simd/fold.hpp"

namespace numcore::cpu::NUMCORE_ISA {

extern const ByDType<RowGradientLoops> row_gradient_loops;

/// The sum of `term(x[i], i)`. Runs are added in lanes, and their totals in f64.
template <class T, class Term>
T total_of(const T* x, int length, Term term) {
  constexpr int run = 512;
  double total = 0;
  for (int start = 0; start < length; start += run) {
    T part;
    Row<T>{x + start, least(run, length - start)}.fold(
        &part, [](T a, T b) { return a + b; },
        [term, start](T value, int, int at) { return term(value, Index{start} + at); });
    total += part;
  }
  return static_cast<T>(total);
}

template <class T, class Function>
void transform(const T* x, T* out, int length, Function function) {
  NUMCORE_INDEPENDENT
  for (int i = 0; i < length; ++i) out[i] = function(x[i], i);
}

/// A NaN may be passed over here. It comes back in the sum of exponentials.
template <class T>
T maximum_of(const T* x, int length) {
  T maximum;
  Row<T>{x, length}.fold(
      &maximum, [](T a, T b) { return math::larger(a, b); }, [](T value, int, int) { return value; });
  return maximum;
}

/// Attention's exponential. Subnormal weights would count for nothing, and slow some processors down a hundredfold.
template <class T>
[[gnu::always_inline]] inline T weight_of(T difference) {
  constexpr T lowest = sizeof(T) == 4 ? -80 : -700;
  const T weight = math::nc_exp(difference < lowest ? lowest : difference);
  return difference < lowest ? 0 : weight;
}

/// Takes the elements of a row to a mean square of 1 and, if it `centres`, to a mean of 0.
template <class T>
struct Standardizer {
  Standardizer(const T* x, int length, bool centres, double epsilon) {
    const auto average = [&](auto term) { return total_of(x, length, term) / T(length); };
    if (centres) {
      mean = average([](T value, Index) { return value; });
      drift = average([centre = mean](T value, Index) { return value - centre; });
    }
    const T squares = average([centre = mean](T value, Index) { return (value - centre) * (value - centre); });
    scale = math::nc_rsqrt(math::nc_relu(squares - drift * drift) + static_cast<T>(epsilon));
  }

  [[gnu::always_inline]] T operator()(T value, Index /*position*/ = 0) const {
    return ((value - mean) - drift) * scale;
  }

  T mean = 0;
  /// What rounding left of the mean, which a small variance would magnify (Chan, Golub and LeVeque, 1983).
  T drift = 0;
  T scale = 1;
};

}  // namespace numcore::cpu::NUMCORE_ISA
