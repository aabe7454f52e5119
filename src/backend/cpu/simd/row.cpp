// Softmax and the norms, a row at a time. Its passes after the first find the row in the cache.

#include "backend/cpu/simd/rows.hpp"

namespace numcore::cpu::NUMCORE_ISA {
namespace {

template <class T>
void softmax(Normalizer normalizer, const T* x, T* out, int length) {
  const T maximum = maximum_of(x, length);
  const auto growth = [maximum](T value, Index) { return math::decaying_exp(value - maximum); };
  if (normalizer == Normalizer::softmax) {
    transform(x, out, length, growth);
    const T scale = 1 / total_of(out, length, [](T value, Index) { return value; });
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
  const Standardizer<T> standard(x, length, block.normalizer == Normalizer::layer, block.epsilon);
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
                                   }),
                                   row_gradient_loops};

}  // namespace numcore::cpu::NUMCORE_ISA
