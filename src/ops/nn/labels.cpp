#include "numcore/nn/labels.hpp"

#include <limits>

#include "numcore/operators.hpp"
#include "ops/gather.hpp"
#include "ops/nn/operands.hpp"
#include "ops/nn/rows.hpp"

namespace numcore::nn {

Tensor embedding(const Tensor& indices, const Tensor& table) {
  if (table.rank() != 2) fail(ErrorKind::shape, "nn.embedding: the table must be a matrix, not {}", table.shape());
  return take_as("nn.embedding", table, indices, 0);
}

Tensor cross_entropy(const Tensor& logits, const Tensor& labels) {
  constexpr const char* operation = "nn.cross_entropy";
  const DType dtype = real_result(operation, {&logits});
  require_same_device(operation, logits.device(), labels.device());
  if (!is_integer(labels.dtype()))
    fail(ErrorKind::dtype, "{}: the labels must be integers, not {}", operation, labels.dtype());
  const Tensor lines = logits.rank() > 2 ? moveaxis(logits, 1, -1) : logits;
  Shape others = lines.shape();
  if (!others.empty()) others.erase(-1);
  if (lines.rank() == 0 || lines.shape()[-1] == 0 || others != labels.shape()) {
    fail(ErrorKind::shape, "{}: logits of [batch, classes, ...] need labels of [batch, ...], and a class: {} and {}",
         operation, logits.shape(), labels.shape());
  }
  if (labels.size() == 0)
    return new_filled(operation, {}, std::numeric_limits<double>::quiet_NaN(), dtype, logits.device());

  const Tensor rows = as_rows(operation, lines, dtype);
  const Tensor chosen = take_along_axis_as(operation, rows, reshape(labels, {-1, 1}), 1);
  const auto [maximum, log_sum] = softmax_terms(operation, rows);
  // The large terms cancel first, so a small loss keeps its digits beside large logits.
  const Tensor losses = (maximum - chosen) + log_sum;
  Tensor out = new_tensor(operation, {}, dtype, logits.device());
  apply(Reduce{Reducer::sum, losses.dtype(), losses, axis_set({0, 1}), out, static_cast<double>(labels.size())});
  return out;
}

}  // namespace numcore::nn
