// The collective operations, and their gradients.
//
// A library only moves elements, and adds the wide dtypes. Any other reduction deals a share of the elements to each
// rank, which reduces them with numcore's own operations. That moves no more bytes than a ring would, and has those
// operations' rounding, treatment of NaN and gradients.

#include "core/format.hpp"
#include "distributed/group.hpp"
#include "interop/component.hpp"
#include "numcore/create.hpp"
#include "numcore/elementwise.hpp"
#include "numcore/reduce.hpp"
#include "numcore/shape.hpp"

namespace numcore::distributed {
namespace {

using component::linear_step;
using detail::begin_collective;
using detail::Route;

Route route_of(const Communicator& ranks, const Tensor& x) {
  return detail::CommunicatorAccess::group(ranks).route(x.device());
}

void require_reducible(std::string_view operation, DType dtype, Reduction reduction) {
  if (reduction > Reduction::min) {
    fail(ErrorKind::value, "{}: there is no reduction number {}", operation, static_cast<int>(reduction));
  }
  if (reduction == Reduction::mean && !is_float(dtype) && !is_complex(dtype)) {
    fail(ErrorKind::dtype, "{}: a mean needs floats, not {}; use astype first", operation, dtype);
  }
  if ((reduction == Reduction::max || reduction == Reduction::min) && is_complex(dtype)) {
    fail(ErrorKind::dtype, "{}: complex numbers have no order: {}", operation, dtype);
  }
}

void require_block_for_each(std::string_view operation, const Communicator& ranks, const Tensor& x) {
  if (x.rank() > 0 && x.shape()[0] == ranks.size()) return;
  fail(ErrorKind::shape, "{}: the first axis needs an entry for each of {} ranks: {}; reshape it first", operation,
       ranks.size(), x.shape());
}

// The linear steps. Each has another as its transpose.

/// `transpose`, once the ranks agree that it is that of the same call. Two calls' gradients may well have one shape.
template <class Transpose>
auto in_step(const Communicator& ranks, Transpose transpose) {
  return [ranks, transpose, origin = detail::CommunicatorAccess::group(ranks).calls()](const Tensor& g) {
    begin_collective(ranks, {.operation = "a backward pass", .origin = origin});
    return transpose(ranks, g);
  };
}

/// The result, of this shape, of one of the library's collectives.
Tensor transported(const Communicator& ranks, void (Collectives::*collective)(const Tensor&, const Tensor&),
                   const Tensor& x, const Shape& shape) {
  const Route route = route_of(ranks, x);
  const Tensor out = route.buffer(shape, x.dtype());
  if (x.size() > 0) (route.library().*collective)(route.departure(x), out);
  return route.arrival(out);
}

Tensor summed(const Communicator& ranks, const Tensor& x) {
  return linear_step(
      "all_reduce", x, [&] { return transported(ranks, &Collectives::all_reduce, x, x.shape()); },
      in_step(ranks, [](const Communicator& all, const Tensor& g) { return all.all_reduce(g); }));
}

Tensor gathered(const Communicator& ranks, const Tensor& x) {
  Shape shape = x.shape();
  shape.insert(0, ranks.size());
  return linear_step(
      "all_gather", x, [&] { return transported(ranks, &Collectives::all_gather, x, shape); },
      in_step(ranks, [](const Communicator& all, const Tensor& g) { return all.reduce_scatter(g); }));
}

Tensor summed_and_scattered(const Communicator& ranks, const Tensor& x) {
  return linear_step(
      "reduce_scatter", x, [&] { return transported(ranks, &Collectives::reduce_scatter, x, x(0).shape()); },
      in_step(ranks, [](const Communicator& all, const Tensor& g) { return all.all_gather(g); }));
}

Tensor dealt(const Communicator& ranks, const Tensor& x) {
  return linear_step(
      "all_to_all", x, [&] { return transported(ranks, &Collectives::all_to_all, x, x.shape()); },
      in_step(ranks, [](const Communicator& all, const Tensor& g) { return all.all_to_all(g); }));
}

// Reductions.

bool is_library_sum(const Tensor& x, Reduction reduction) {
  return (reduction == Reduction::sum || reduction == Reduction::mean) && is_summed_in_transit(x.dtype());
}

Tensor from_sum(const Communicator& ranks, const Tensor& total, Reduction reduction) {
  return reduction == Reduction::mean ? divide(total, ranks.size()) : total;
}

Tensor along_first_axis(const Tensor& x, Reduction reduction) {
  if (x.dtype() == bool_) {
    return reduction == Reduction::sum || reduction == Reduction::max ? any(x, {.axis = 0}) : all(x, {.axis = 0});
  }
  switch (reduction) {
    case Reduction::sum: return sum(x, {.axis = 0, .dtype = x.dtype()});
    case Reduction::mean: return mean(x, {.axis = 0});
    case Reduction::prod: return prod(x, {.axis = 0, .dtype = x.dtype()});
    case Reduction::max: return max(x, {.axis = 0});
    default: return min(x, {.axis = 0});
  }
}

Tensor reduced_and_scattered(const Communicator& ranks, const Tensor& x, Reduction reduction) {
  if (is_library_sum(x, reduction)) return from_sum(ranks, summed_and_scattered(ranks, x), reduction);
  return along_first_axis(dealt(ranks, x), reduction);
}

Tensor reduced(const Communicator& ranks, const Tensor& x, Reduction reduction) {
  if (is_library_sum(x, reduction)) return from_sum(ranks, summed(ranks, x), reduction);
  const std::int64_t share = (x.size() + ranks.size() - 1) / ranks.size();
  const std::int64_t padding = share * ranks.size() - x.size();
  const Tensor flat = reshape(x, x.size());
  const Tensor shares = reshape(padding > 0 ? pad(flat, {{0, padding}}) : flat, {ranks.size(), share});
  const Tensor whole = gathered(ranks, reduced_and_scattered(ranks, shares, reduction));
  return reshape(reshape(whole, whole.size())(slice(0, x.size())), x.shape());
}

Tensor reduced_on_root(const Communicator& ranks, const Tensor& x, int root, Reduction reduction) {
  const bool is_root = ranks.rank() == root;
  if (!is_library_sum(x, reduction)) {
    const Tensor everywhere = reduced(ranks, x, reduction);
    return is_root ? everywhere : Tensor();
  }
  const Route route = route_of(ranks, x);
  const Tensor out = is_root ? route.buffer(x.shape(), x.dtype()) : Tensor();
  if (x.size() > 0) route.library().reduce(route.departure(x), out, root);
  return is_root ? from_sum(ranks, route.arrival(out), reduction) : Tensor();
}

}  // namespace

Tensor Communicator::all_reduce(const Tensor& x, const ReductionOptions& options) const {
  begin_collective(*this, {.operation = "all_reduce", .tensors = {&x, 1}, .reduction = options.reduction});
  require_reducible("all_reduce", x.dtype(), options.reduction);
  return reduced(*this, x, options.reduction);
}

Tensor Communicator::reduce(const Tensor& x, Int root, const ReductionOptions& options) const {
  begin_collective(*this, {.operation = "reduce", .tensors = {&x, 1}, .reduction = options.reduction, .root = root});
  require_reducible("reduce", x.dtype(), options.reduction);
  const int target = group_->checked_rank("reduce", root);
  return linear_step(
      "reduce", x, [&] { return reduced_on_root(*this, x, target, options.reduction); }, nullptr);
}

Tensor Communicator::broadcast(const Tensor& x, Int root) const {
  begin_collective(*this, {.operation = "broadcast", .tensors = {&x, 1}, .root = root});
  const int source = group_->checked_rank("broadcast", root);
  const bool is_root = rank() == source;
  const auto compute = [&] {
    const Route route = route_of(*this, x);
    const Tensor buffer = route.buffer(x.shape(), x.dtype());
    if (is_root) buffer.copy_from(x);
    if (x.size() > 0) route.library().broadcast(buffer, source);
    return route.arrival(buffer);
  };
  // The other ranks' zeros depend on the sum too, so that they take part in higher derivatives.
  const auto transpose = [is_root](const Communicator& ranks, const Tensor& g) {
    return where(full({}, is_root, {.device = g.device()}), ranks.all_reduce(g), 0);
  };
  return linear_step("broadcast", x, compute, in_step(*this, transpose));
}

Tensor Communicator::all_gather(const Tensor& x) const {
  begin_collective(*this, {.operation = "all_gather", .tensors = {&x, 1}});
  return gathered(*this, x);
}

Tensor Communicator::reduce_scatter(const Tensor& x, const ReductionOptions& options) const {
  begin_collective(*this, {.operation = "reduce_scatter", .tensors = {&x, 1}, .reduction = options.reduction});
  require_reducible("reduce_scatter", x.dtype(), options.reduction);
  require_block_for_each("reduce_scatter", *this, x);
  return reduced_and_scattered(*this, x, options.reduction);
}

Tensor Communicator::all_to_all(const Tensor& x) const {
  begin_collective(*this, {.operation = "all_to_all", .tensors = {&x, 1}});
  require_block_for_each("all_to_all", *this, x);
  return dealt(*this, x);
}

void Communicator::barrier() const {
  begin_collective(*this, {.operation = "barrier"});
  detail::check_mpi(MPI_Barrier(group_->channel().handle()));
}

}  // namespace numcore::distributed
