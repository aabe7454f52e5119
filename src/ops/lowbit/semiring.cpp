// Products in semirings. They are totals over each pair of a row and a column, as distances are.

#include <algorithm>
#include <limits>

#include "backend/statistics_primitives.hpp"
#include "numcore/lowbit.hpp"
#include "numcore/operators.hpp"
#include "numcore/shape.hpp"
#include "ops/apply.hpp"
#include "ops/contraction.hpp"
#include "ops/gradients/rule.hpp"

namespace numcore {
namespace {

constexpr std::string_view operation = "semiring_matmul";

struct Total {
  Term term;
  Function merge;
};

Total total_of(Semiring semiring) {
  switch (semiring) {
    case Semiring::min_plus: return {Term::min_plus, Function::minimum};
    case Semiring::max_plus: return {Term::max_plus, Function::maximum};
    case Semiring::max_min: return {Term::max_min, Function::maximum};
    case Semiring::min_max: return {Term::min_max, Function::minimum};
    case Semiring::plus_max: return {Term::plus_max, Function::add};
    default: fail(ErrorKind::value, "{}: there is no semiring number {}", operation, static_cast<int>(semiring));
  }
}

void multiply_into(const Tensor& out, const Tensor& rows, const Tensor& columns, Total total) {
  const std::int64_t depth = rows.shape()[1];
  const Tensor later = depth > Distances::longest ? new_tensor(operation, out.shape(), out.dtype(), out.device()) : out;
  for (std::int64_t first = 0; first < depth; first += Distances::longest) {
    const auto piece = [&](const Tensor& x) {
      return contiguous(
          in_dtype(operation, narrow(x, 1, first, std::min(Distances::longest, depth - first)), out.dtype()));
    };
    apply(Distances{total.term, 0, false, piece(rows), piece(columns), first == 0 ? out : later});
    if (first > 0) apply(Map{total.merge, out.dtype(), {&out, &later}, out});
  }
}

Tensor product_of(const MatrixOperands& factors, Total total, DType dtype) {
  const DType compute = dtype == u32 ? i64 : is_float(dtype) || dtype == i64 ? compute_type(dtype) : i32;
  const Tensor out = new_tensor(operation, factors.result, compute, factors.a.device());
  if (factors.a.size() == 0) {
    // Saturation turns an infinity into an integer's limit.
    const double infinity = std::numeric_limits<double>::infinity();
    const double neutral = total.merge == Function::add ? 0 : total.merge == Function::minimum ? infinity : -infinity;
    return in_dtype(operation, new_filled(operation, out.shape(), neutral, f32, out.device()), dtype);
  }
  if (out.size() > 0) {
    const auto batched = [](const Tensor& x) { return reshape(x, {-1, x.shape()[-2], x.shape()[-1]}); };
    const std::array batches{batched(out), batched(factors.a), batched(swapaxes(factors.b, -1, -2))};
    for (std::int64_t i = 0; i < batches[0].shape()[0]; ++i)
      multiply_into(batches[0](i), batches[1](i), batches[2](i), total);
  }
  return in_dtype(operation, out, dtype);
}

/// For integers of up to 32 bits. They go into the high bits of an i32, so that each sum wraps as it would in their own
/// dtype, and flipping the top bit gives unsigned ones the order of signed ones.
Tensor wrapping_product(const Tensor& a, const Tensor& b, Total total, DType dtype) {
  const int shift = 32 - 8 * static_cast<int>(size_of(dtype));
  const std::int32_t flip = is_unsigned_integer(dtype) ? std::numeric_limits<std::int32_t>::min() : 0;
  const auto raised = [&](const Tensor& x) { return left_shift(astype(x, i32), shift); };
  const Tensor product = product_of(MatrixOperands(operation, raised(a) ^ flip, raised(b)), total, i32);
  return astype(right_shift(product ^ flip, shift), dtype);
}

}  // namespace

Tensor semiring_matmul(const Tensor& a, const Tensor& b, Semiring semiring) {
  const MatrixOperands factors(operation, a, b);
  const DType dtype = promote_types(a.dtype(), b.dtype());
  // Counts cannot cancel, so a product of ones and zeros on the matrix units tells whether there is any.
  if (semiring == Semiring::or_and) return matmul(astype(a != 0, f16), astype(b != 0, f16)) > 0;
  const Total total = total_of(semiring);
  if (is_complex(dtype) || dtype == u64 || dtype == bool_) {
    fail(ErrorKind::dtype, "{}: this semiring takes real floats, and integers that fit i64, not {}", operation, dtype);
  }
  const bool adds = semiring == Semiring::min_plus || semiring == Semiring::max_plus;
  if (adds && !is_float(dtype) && dtype != i32 && dtype != i64) return wrapping_product(a, b, total, dtype);
  return without_gradient(operation, std::array{a, b}, [&] { return Tensors{product_of(factors, total, dtype)}; })
      .front();
}

}  // namespace numcore
