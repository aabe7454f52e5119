// The names of lowbit.hpp.

#include "numcore/lowbit.hpp"

#include "registry/family.hpp"

namespace numcore::registry {

template <>
ScaledMatmulOptions Arguments::next() {
  return {.scale_a = next<Operand>(), .scale_b = next<Operand>(), .dtype = next<DType>()};
}

template <>
Semiring Arguments::next() {
  using enum Semiring;
  return next_choice<Semiring>({{"min_plus", min_plus},
                                {"max_plus", max_plus},
                                {"max_min", max_min},
                                {"min_max", min_max},
                                {"or_and", or_and},
                                {"plus_max", plus_max}});
}

template <>
WeightFormat Arguments::next() {
  using enum WeightFormat;
  return next_choice<WeightFormat>({{"fp6_e3m2", fp6_e3m2}, {"int8", int8}, {"int4", int4}});
}

template <>
DequantizeOptions Arguments::next() {
  return {.dtype = next<DType>()};
}

template <>
QuantizedMatrix Arguments::next() {
  return next_exactly<QuantizedMatrix>("what quantize gives");
}

template <>
sparse::PrunedMatrix Arguments::next() {
  return next_exactly<sparse::PrunedMatrix>("what sparse.prune_24 gives");
}

void add_lowbit(Family family) {
  family.add("scaled_matmul(a, b, scale_a=1, scale_b=1, dtype='f32')", scaled_matmul);
  family.add("semiring_matmul(a, b, semiring)", semiring_matmul);
  family.add("gather_matmul(x, w, indices)", gather_matmul);
  family.add("segment_matmul(x, w, offsets)", segment_matmul);
  family.add("quantize(w, format)", quantize);
  family.add("dequantize(q, dtype='f32')", dequantize);
  family.add("quantized_matmul(x, q)", quantized_matmul);
  family.add("sparse.prune_24(w)", sparse::prune_24);
  family.add("sparse.matmul_24(x, p)", sparse::matmul_24);
}

}  // namespace numcore::registry
