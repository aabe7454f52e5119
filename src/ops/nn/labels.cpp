#include "numcore/nn/labels.hpp"

#include <limits>

#include "numcore/operators.hpp"
#include "numcore/reduce.hpp"
#include "ops/apply.hpp"
#include "ops/dtypes.hpp"
#include "ops/gather.hpp"
#include "ops/gradients/layers.hpp"
#include "ops/nn/rows.hpp"

namespace numcore::nn {
namespace {

constexpr const char* operation = "nn.cross_entropy";

/// A column in the compute type.
Tensor losses_of(const Tensor& rows, const Tensor& labels) {
  Tensor maximum;
  const auto compute = [&] {
    const Tensor chosen = take_along_axis_as(operation, rows, labels, 1);
    const SoftmaxTerms terms = softmax_terms(operation, rows);
    maximum = terms.maximum;
    // The large terms cancel first, so a small loss keeps its digits beside large logits.
    return Tensors{(maximum - chosen) + terms.log_sum, terms.log_sum};
  };
  const auto derive = [&](const Tensors& results) { return cross_entropy_pullback(rows, labels, maximum, results[1]); };
  return with_gradient(operation, std::span(&rows, 1), compute, derive).front();
}

}  // namespace

Tensor embedding(const Tensor& indices, const Tensor& table) {
  if (table.rank() != 2) fail(ErrorKind::shape, "nn.embedding: the table must be a matrix, not {}", table.shape());
  return take_as("nn.embedding", table, indices, 0);
}

Tensor cross_entropy(const Tensor& logits, const Tensor& labels, const CrossEntropyOptions& options) {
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
  const auto mean_loss = [&] {
    if (!options.ignore_index) return mean(losses_of(rows, column));
    const Tensor counts = column != std::int64_t{*options.ignore_index};
    return sum(where(counts, losses_of(rows, where(counts, column, 0)), 0)) / count_nonzero(counts);
  };
  const Tensor loss = mean_loss();
  return loss.dtype() == dtype ? loss : astype(loss, dtype);
}

}  // namespace numcore::nn
