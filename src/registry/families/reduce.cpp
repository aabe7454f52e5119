// The names of reduce.hpp.

#include "numcore/reduce.hpp"

#include "registry/family.hpp"

namespace numcore::registry {

template <>
ReduceOptions Arguments::next() {
  return {.axis = next<Axes>(), .keepdims = next<bool>()};
}

template <>
AccumulateOptions Arguments::next() {
  return {.axis = next<Axes>(), .keepdims = next<bool>(), .dtype = next_optional<DType>()};
}

template <>
ArgReduceOptions Arguments::next() {
  return {.axis = next_optional<Int>(), .keepdims = next<bool>()};
}

template <>
VarianceOptions Arguments::next() {
  return {.axis = next<Axes>(), .keepdims = next<bool>(), .ddof = next<double>()};
}

template <>
ScanOptions Arguments::next() {
  return {.axis = next_optional<Int>(), .dtype = next_optional<DType>()};
}

void add_reduce(Family family) {
  family.add("sum(x, axis=None, keepdims=False, dtype=None)", sum);
  family.add("prod(x, axis=None, keepdims=False, dtype=None)", prod);
  family.add("mean(x, axis=None, keepdims=False, dtype=None)", mean);
  family.add("max(x, axis=None, keepdims=False)", max);
  family.add("min(x, axis=None, keepdims=False)", min);
  family.add("all(x, axis=None, keepdims=False)", all);
  family.add("any(x, axis=None, keepdims=False)", any);
  family.add("count_nonzero(x, axis=None, keepdims=False)", count_nonzero);
  family.add("logsumexp(x, axis=None, keepdims=False)", logsumexp);
  family.add("argmax(x, axis=None, keepdims=False)", argmax);
  family.add("argmin(x, axis=None, keepdims=False)", argmin);
  family.add("var(x, axis=None, keepdims=False, ddof=0)", var);
  family.add("stddev(x, axis=None, keepdims=False, ddof=0)", stddev);
  family.add("cumsum(x, axis=None, dtype=None)", cumsum);
  family.add("cumprod(x, axis=None, dtype=None)", cumprod);
}

}  // namespace numcore::registry
