// The forms of a tensor that are sequences of SVDs: Tucker's (De Lathauwer, De Moor and Vandewalle, 2000) and the
// tensor train (Oseledets, 2011).

#include <algorithm>
#include <cmath>

#include "ops/linalg/unfolding.hpp"

namespace numcore::linalg {
namespace {

/// `x` in the bases that the factors are, along each axis but `skipped`.
Tensor projected(Tensor x, const Tensors& factors, int skipped = -1) {
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (axis != skipped) x = mode_product(x, adjoint(factors[axis]), axis);
  }
  return x;
}

TuckerResult truncated(std::string_view operation, const Tensor& x, const Dims& ranks) {
  if (ranks.size() != x.rank() ||
      !std::ranges::equal(ranks, x.shape(), [](Index rank, Index extent) { return rank >= 1 && rank <= extent; })) {
    fail(ErrorKind::value, "{}: each axis needs a rank from 1 to its extent: {} for {}", operation, ranks, x.shape());
  }
  Tensors factors;
  for (int axis = 0; axis < x.rank(); ++axis) factors.push_back(leading_vectors(unfolded(x, axis), ranks[axis]));
  return {projected(x, factors), factors};
}

}  // namespace

Tensor decomposable(std::string_view operation, const Tensor& x, int least_rank) {
  if (x.rank() < least_rank || x.size() == 0) {
    fail(ErrorKind::shape, "{}: takes a tensor with elements, of rank {} or more: {}", operation, least_rank,
         x.shape());
  }
  return in_dtype(operation, x, working_type(x.dtype()));
}

void require_at_least(std::string_view operation, std::string_view name, double value, double least) {
  if (!(value >= least)) fail(ErrorKind::value, "{}: {} must be at least {}, not {}", operation, name, least, value);
}

Tensor mode_product(const Tensor& x, const Tensor& m, Int axis) {
  constexpr std::string_view operation = "linalg.mode_product";
  const int along = checked_axis(operation, axis, x.rank());
  require_same_device(operation, x.device(), m.device());
  if (m.rank() != 2 || columns_of(m) != x.shape()[along]) {
    fail(ErrorKind::shape, "{}: m must be a matrix with a column for each position on axis {}: {} and {}", operation,
         along, x.shape(), m.shape());
  }
  return moveaxis(tensordot(m, x, 1, along), 0, along);
}

TuckerResult hosvd(const Tensor& x, const Dims& ranks) {
  return truncated("linalg.hosvd", decomposable("linalg.hosvd", x, 1), ranks);
}

TuckerResult tucker(const Tensor& x, const Dims& ranks, const TuckerOptions& options) {
  constexpr std::string_view operation = "linalg.tucker";
  const Tensor values = decomposable(operation, x, 1);
  const double tol = options.tol.value_or(16 * epsilon_of(values.dtype()));
  require_at_least(operation, "tol", tol, 0);
  require_at_least(operation, "max_iterations", static_cast<double>(options.max_iterations), 0);
  require_untraced(operation);

  TuckerResult form = truncated(operation, values, ranks);
  const Tensor size = norm(values);
  // What the core lacks of the squared norm is the squared error.
  const auto share_kept = [&] { return value_of(square(norm(form.core) / size)); };
  double kept = share_kept();
  for (Index round = 0; round < options.max_iterations; ++round) {
    for (int axis = 0; axis < values.rank(); ++axis) {
      const Tensor rest = projected(values, form.factors, axis);
      form.factors[axis] = leading_vectors(unfolded(rest, axis), ranks[axis]);
      if (axis == values.rank() - 1) form.core = mode_product(rest, adjoint(form.factors[axis]), axis);
    }
    const double before = std::exchange(kept, share_kept());
    if (!(kept - before > tol)) break;
  }
  return form;
}

TensorTrainResult tensor_train(const Tensor& x, Int max_rank, const TensorTrainOptions& options) {
  constexpr std::string_view operation = "linalg.tensor_train";
  Tensor rest = decomposable(operation, x, 1);
  require_at_least(operation, "max_rank", static_cast<double>(max_rank), 1);
  require_at_least(operation, "tol", options.tol, 0);
  if (options.tol > 0) require_untraced(operation);
  const Tensor size = options.tol > 0 ? norm(rest) : Tensor();

  TensorTrainResult form;
  Index bond = 1;
  for (int axis = 0; axis + 1 < x.rank(); ++axis) {
    const auto [u, s, vh] = svd(reshape(rest, {bond * x.shape()[axis], -1}), {.full_matrices = false});
    Index rank = std::min<Index>(max_rank, s.size());
    if (options.tol > 0) {
      // The squared errors of the cuts add up, and each gets an equal share.
      const Tensor can_go = cumsum(flip(square(s / size))) <= options.tol * options.tol / (x.rank() - 1);
      rank = std::clamp<Index>(s.size() - count_nonzero(can_go).item<Index>(), 1, rank);
    }
    form.cores.push_back(reshape(contiguous(first_columns(u, rank)), {bond, x.shape()[axis], rank}));
    rest = as_column(first_columns(s, rank)) * first_rows(vh, rank);
    bond = rank;
  }
  form.cores.push_back(reshape(x.rank() > 1 ? rest : rest.clone(), {bond, x.shape()[-1], 1}));
  return form;
}

Tensor reconstruct(const TuckerResult& form) {
  if (std::ssize(form.factors) != form.core.rank()) {
    fail(ErrorKind::shape, "linalg.reconstruct: a core of {} needs as many factors as axes, not {}", form.core.shape(),
         form.factors.size());
  }
  Tensor x = form.core;
  for (int axis = 0; axis < x.rank(); ++axis) x = mode_product(x, form.factors[axis], axis);
  return x;
}

Tensor reconstruct(const TensorTrainResult& form) {
  constexpr std::string_view operation = "linalg.reconstruct";
  if (form.cores.empty()) fail(ErrorKind::shape, "{}: a tensor train needs a core", operation);
  Shape shape;
  Tensor x = identity(1, form.cores.front());
  for (const Tensor& core : form.cores) {
    if (core.rank() != 3 || core.shape()[0] != columns_of(x) ||
        (&core == &form.cores.back() && columns_of(core) != 1)) {
      fail(ErrorKind::shape, "{}: core {} must be [{}, n, r], with an r of 1 for the last, and is {}", operation,
           shape.size(), columns_of(x), core.shape());
    }
    shape.push_back(rows_of(core));
    x = reshape(tensordot(x, core, 1), {checked_size(operation, shape), columns_of(core)});
  }
  return reshape(x, shape);
}

}  // namespace numcore::linalg
