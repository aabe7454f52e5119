// Softmax and the norms, a row at a time. Its passes after the first find the row in the cache.

#include "backend/cpu/row_loops.hpp"
#include "backend/cpu/simd/fold.hpp"

namespace numcore::cpu::NUMCORE_ISA {
namespace {

/// The sum of `term(x[i])`. Runs are added in lanes, and their totals in f64.
template <class T, class Term>
T total_of(const T* x, int length, Term term) {
  constexpr int run = 512;
  double total = 0;
  for (int start = 0; start < length; start += run) {
    T part;
    Row<T>{x + start, least(run, length - start)}.fold(
        &part, [](T a, T b) { return a + b; }, [term](T value, int, int) { return term(value); });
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

template <class T>
void softmax(Normalizer normalizer, const T* x, T* out, int length) {
  const T maximum = maximum_of(x, length);
  const auto growth = [maximum](T value, int = 0) { return math::decaying_exp(value - maximum); };
  if (normalizer == Normalizer::softmax) {
    transform(x, out, length, growth);
    const T scale = 1 / total_of(out, length, [](T value) { return value; });
    return transform(out, out, length, [scale](T value, int) { return value * scale; });
  }
  const T log_sum = math::nc_log(total_of(x, length, growth));
  if (normalizer == Normalizer::log_softmax) {
    return transform(x, out, length, [=](T value, int) { return (value - maximum) - log_sum; });
  }
  out[0] = maximum;
  out[1] = log_sum;
}

template <class T>
void norm(const NormalizeBlock& block, const T* x, T* out) {
  const int length = block.length;
  const auto average = [&](auto term) { return total_of(x, length, term) / T(length); };
  const bool centres = block.normalizer == Normalizer::layer;
  const T mean = centres ? average([](T value) { return value; }) : 0;
  // What rounding left of the mean, which a small variance would magnify (Chan, Golub and LeVeque, 1983).
  const T drift = centres ? average([mean](T value) { return value - mean; }) : 0;
  const T variance =
      math::nc_relu(average([mean](T value) { return (value - mean) * (value - mean); }) - drift * drift);
  const T scale = math::nc_rsqrt(variance + static_cast<T>(block.epsilon));
  const auto standard = [=](T value, int = 0) { return ((value - mean) - drift) * scale; };
  const auto* weight = static_cast<const T*>(block.weight);
  const auto* bias = static_cast<const T*>(block.bias);
  if (weight != nullptr && bias != nullptr) {
    transform(x, out, length, [=](T value, int i) { return math::multiply_add(standard(value), weight[i], bias[i]); });
  } else if (weight != nullptr) {
    transform(x, out, length, [=](T value, int i) { return standard(value) * weight[i]; });
  } else if (bias != nullptr) {
    transform(x, out, length, [=](T value, int i) { return standard(value) + bias[i]; });
  } else {
    transform(x, out, length, standard);
  }
}

template <class T>
void normalize(const NormalizeBlock& block) {
  const Index out_stride = block.normalizer == Normalizer::softmax_terms ? 2 : block.length;
  for (Index row = 0; row < block.rows; ++row) {
    const T* x = static_cast<const T*>(block.source) + row * block.stride;
    T* out = static_cast<T*>(block.out) + row * out_stride;
    block.normalizer >= Normalizer::layer ? norm(block, x, out) : softmax(block.normalizer, x, out, block.length);
  }
}

}  // namespace

constinit const RowLoops row_loops{for_each_dtype<NormalizeLoop>([]<DType Compute>() -> NormalizeLoop {
  if constexpr (is_one_of<Compute, f32, f64>) return normalize<Stored<Compute>>;
  return nullptr;
})};

}  // namespace numcore::cpu::NUMCORE_ISA
