#include "numcore/elementwise.hpp"
#include "numcore/nn/normalization.hpp"
#include "numcore/reduce.hpp"
#include "ops/apply.hpp"
#include "ops/dtypes.hpp"
#include "ops/nn/rows.hpp"
#include "ops/program.hpp"

namespace numcore {
namespace {

Tensor normalize_short(std::string_view operation, Normalizer normalizer, const Tensor& rows) {
  Tensor out = new_tensor(operation, rows.shape(), rows.dtype(), rows.device());
  apply(Normalize{normalizer, rows, out});
  return out;
}

Tensor normalize_long(std::string_view operation, Normalizer normalizer, const Tensor& rows) {
  const auto [maximum, log_sum] = softmax_terms(operation, rows);
  Program program(operation, maximum.dtype());
  const auto shifted = program.step(Function::subtract, {program.input(rows), program.input(maximum)});
  if (normalizer == Normalizer::log_softmax) {
    return program.run(program.step(Function::subtract, {shifted, program.input(log_sum)}), rows.dtype());
  }
  const auto growth = program.step(Function::exp, {shifted});
  return program.run(program.step(Function::divide, {growth, program.input(exp(log_sum))}), rows.dtype());
}

Tensor normalize(std::string_view operation, Normalizer normalizer, const Tensor& x, Int along) {
  const DType dtype = real_result(operation, {&x});
  const int axis = checked_axis(operation, along, std::max(x.rank(), 1));
  if (x.size() == 0) return new_tensor(operation, x.shape(), dtype, x.device());
  const bool is_last = axis + 1 >= x.rank();
  const Tensor lines = x.rank() == 0 ? reshape(x, 1) : is_last ? x : moveaxis(x, axis, -1);
  const Tensor rows = as_rows(operation, lines, dtype);
  const Tensor out = (has_short_rows(rows) ? normalize_short : normalize_long)(operation, normalizer, rows);
  return is_last ? reshape(out, x.shape()) : contiguous(moveaxis(reshape(out, lines.shape()), -1, axis));
}

}  // namespace

SoftmaxTerms softmax_terms(std::string_view operation, const Tensor& rows) {
  const DType compute = compute_type(rows.dtype());
  if (has_short_rows(rows)) {
    const Tensor both = new_tensor(operation, {rows.shape()[0], 2}, compute, rows.device());
    apply(Normalize{Normalizer::softmax_terms, rows, both});
    return {narrow(both, 1, 0, 1), narrow(both, 1, 1, 1)};
  }
  const Tensor maximum = statistic(operation, Reducer::max, rows, axis_set({1}), compute);
  Program program(operation, compute);
  const auto shifted = program.step(Function::subtract, {program.input(rows), program.input(maximum)});
  const Tensor growth = program.run(program.step(Function::exp, {shifted}), compute);
  return {maximum, log(sum(growth, {.axis = 1, .keepdims = true}))};
}

Tensor nn::softmax(const Tensor& x, const SoftmaxOptions& options) {
  return normalize("nn.softmax", Normalizer::softmax, x, options.axis);
}
Tensor nn::log_softmax(const Tensor& x, const SoftmaxOptions& options) {
  return normalize("nn.log_softmax", Normalizer::log_softmax, x, options.axis);
}

}  // namespace numcore
