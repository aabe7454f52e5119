// The gradients of softmax, the norms, attention's scores and gates. A row's passes after the first find it in the
// cache.

#include <limits>

#include "backend/cpu/simd/rows.hpp"

namespace numcore::math {
namespace {

#define real f32
#include "math/slopes.h"
#undef real
#define real f64
#include "math/slopes.h"
#undef real

}  // namespace
}  // namespace numcore::math

namespace numcore::cpu::NUMCORE_ISA {
namespace {

template <class T>
void of_softmax(const T* y, const T* g, T* out, int length) {
  const T mean = total_of(y, length, [g](T weight, Index i) { return weight * g[i]; });
  transform(y, out, length, [=](T weight, int i) { return weight * (g[i] - mean); });
}

template <class T>
void of_log_softmax(const T* y, const T* g, T* out, int length) {
  const T total = total_of(g, length, [](T value, Index) { return value; });
  transform(y, out, length, [=](T log, int i) { return g[i] - math::decaying_exp(log) * total; });
}

template <class T>
void of_norm(const NormalizeGradientBlock& block, const T* x, const T* g, T* out) {
  const int length = block.length;
  const bool centres = block.normalizer == Normalizer::layer;
  const auto* weight = static_cast<const T*>(block.weight);
  const Standardizer<T> standard(x, length, centres, block.epsilon);
  const auto average = [&](auto term) { return total_of(x, length, term) / T(length); };
  const T mean = centres ? average([=](T, Index i) { return g[i] * weight[i]; }) : 0;
  const T along = average([=](T value, Index i) { return g[i] * weight[i] * standard(value); });
  transform(x, out, length,
            [=](T value, int i) { return ((g[i] * weight[i] - mean) - standard(value) * along) * standard.scale; });

  auto* sums = static_cast<T*>(block.of_vectors);
  if (sums == nullptr) return;
  transform(sums, sums, length, [=](T sum, int i) { return sum + g[i] * standard(x[i]); });
  if (centres) transform(sums + length, sums + length, length, [g](T sum, int i) { return sum + g[i]; });
}

template <class T>
void of_normalize(const NormalizeGradientBlock& block) {
  const int length = block.length;
  for (Index start = 0; start < block.rows * length; start += length) {
    const T* x = static_cast<const T*>(block.source) + start;
    const T* g = static_cast<const T*>(block.cotangent) + start;
    T* out = static_cast<T*>(block.out) + start;
    if (block.normalizer == Normalizer::softmax) {
      of_softmax(x, g, out, length);
    } else if (block.normalizer == Normalizer::log_softmax) {
      of_log_softmax(x, g, out, length);
    } else {
      of_norm(block, x, g, out);
    }
    if (block.added == nullptr) continue;
    transform(static_cast<const T*>(block.added) + start, out, length, [out](T more, int i) { return out[i] + more; });
  }
}

template <class T>
void of_scores(const ScoreRow& row) {
  static constexpr T no_score = -std::numeric_limits<T>::infinity();
  const auto* products = static_cast<const T*>(row.products);
  const auto* mask = static_cast<const T*>(row.mask);
  const auto scale = static_cast<T>(row.scale);
  T* weights = static_cast<T*>(row.weights);
  const auto score = [&](auto function) { transform(products, weights, row.keys, function); };
  if (mask == nullptr) {
    score([=](T product, int) { return product * scale; });
  } else if (row.mask_hides) {
    score([=](T product, int i) {
      const T scaled = product * scale;
      return mask[i] != 0 ? scaled : no_score;
    });
  } else {
    score([=](T product, int i) { return product * scale + mask[i]; });
  }

  const T peak = maximum_of(weights, row.keys);
  const T base = peak == no_score ? 0 : peak;
  transform(weights, weights, row.keys, [base](T value, int) { return weight_of(value - base); });
  const T total = total_of(weights, row.keys, [](T weight, Index) { return weight; });
  const T share = total != 0 ? 1 / total : 0;
  transform(weights, weights, row.keys, [share](T weight, int) { return weight * share; });
  of_softmax(weights, static_cast<const T*>(row.cotangent), static_cast<T*>(row.out), row.keys);
}

template <class T, int Activation>
void of_gated(const GatedRun& run) {
  const auto* gate = static_cast<const T*>(run.gate);
  const auto* value = static_cast<const T*>(run.value);
  const auto* g = static_cast<const T*>(run.cotangent);
  auto* of_gate = static_cast<T*>(run.of_gate);
  auto* of_value = static_cast<T*>(run.of_value);
  const Index count = run.count;
  NUMCORE_INDEPENDENT
  for (Index i = 0; i < count; ++i) {
    const T opened = math::activate(Activation, gate[i]);
    const T slope = math::times_slope(Activation, gate[i], opened, g[i] * value[i]);
    of_value[i] = g[i] * opened;
    of_gate[i] = slope;
  }
}

template <class T, int... Activation>
constexpr RowGradientLoops loops_of(std::integer_sequence<int, Activation...>) {
  return {of_normalize<T>, of_scores<T>, {of_gated<T, Activation>...}};
}

}  // namespace

constinit const ByDType<RowGradientLoops> row_gradient_loops =
    for_each_dtype<RowGradientLoops>([]<DType Compute>() -> RowGradientLoops {
      if constexpr (is_one_of<Compute, f32, f64>) {
        return loops_of<Stored<Compute>>(std::make_integer_sequence<int, activations.size()>());
      }
      return {};
    });

}  // namespace numcore::cpu::NUMCORE_ISA
