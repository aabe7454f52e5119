#include "numcore/nn/labels.hpp"

#include <limits>

#include "numcore/create.hpp"
#include "numcore/operators.hpp"
#include "numcore/reduce.hpp"
#include "ops/gather.hpp"
#include "ops/nn/operands.hpp"
#include "ops/nn/rows.hpp"

namespace numcore::nn {

Tensor embedding(const Tensor& indices, const Tensor& table) {
  if (table.rank() != 2) fail(ErrorKind::shape, "nn.embedding: the table must be a matrix, not {}", table.shape());
  return take_as("nn.embedding", table, indices, 0);
}

Tensor cross_entropy(const Tensor& logits, const Tensor& labels, const CrossEntropyOptions& options) {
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
  const Tensor column = reshape(labels, {-1, 1});
  const Tensor counts =
      options.ignore_index ? column != std::int64_t{*options.ignore_index} : ones_like(column, {.dtype = bool_});
  const Tensor chosen = take_along_axis_as(operation, rows, where(counts, column, 0), 1);
  const auto [maximum, log_sum] = softmax_terms(operation, rows);
  // The large terms cancel first, so a small loss keeps its digits beside large logits.
  const Tensor total = sum(where(counts, (maximum - chosen) + log_sum, 0));
  const Tensor loss = total / count_nonzero(counts);
  return loss.dtype() == dtype ? loss : astype(loss, dtype);
}

}  // namespace numcore::nn
