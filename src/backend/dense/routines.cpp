#include "backend/dense/routines.hpp"

#include <limits>

#include "backend/dense/matrices.hpp"
#include "backend/dense/reflectors.hpp"

namespace numcore::dense {
namespace {

using Job = Routines::Call::Job;

bool is_taken(Steps& steps, const Tensor& a) {
  return steps.routines() != nullptr && batch_of(a) == 1 && steps.routines()->takes(a);
}

Tensor copy_of(Steps& steps, const Tensor& a) {
  Tensor work = new_columns(steps, 1, rows_of(a), columns_of(a), a.dtype());
  assign(steps, work, a);
  return work;
}

/// Sets `x`, which is [1, length], to NaN if `info` tells of a failure: all of it, or from that place on.
void mark_failure(Steps& steps, const Tensor& x, const Tensor& info, bool spoils_all) {
  const Tensor place = steps.allocate({1}, u32);
  const Tensor is_spoiled = steps.allocate({columns_of(x)}, bool_);
  // Success wraps round to the greatest number.
  steps.run(Map{Function::subtract, u32, {&info, constant(1, u32)}, place});
  const MapInput position = spoils_all ? MapInput(constant(columns_of(x), u32)) : Position{};
  steps.run(Map{Function::less_equal, u32, {&place, position}, is_spoiled});
  const ElementBits nan = constant(std::numeric_limits<double>::quiet_NaN(), x.dtype());
  steps.run(Map{Function::where, x.dtype(), {&is_spoiled, nan, &x}, x});
}

}  // namespace

bool try_vendor(Steps& steps, const Lu& lu) {
  if (rows_of(lu.a) != columns_of(lu.a) || !is_taken(steps, lu.a)) return false;
  assign(steps, lu.out, lu.a);
  if (!steps.routines()->run({Job::lu, lu.out, &lu.pivots, steps.allocate({1}, i32)})) return false;
  steps.run(Map{Function::subtract, i64, {&lu.pivots, constant(1, i64)}, lu.pivots});
  // With NaN in the matrix, a library may name no row.
  steps.run(Map{Function::clip, i64, {&lu.pivots, constant(0, i64), constant(rows_of(lu.a) - 1, i64)}, lu.pivots});
  return true;
}

bool try_vendor(Steps& steps, const Cholesky& cholesky) {
  if (!is_taken(steps, cholesky.a)) return false;
  const Tensor work = copy_of(steps, cholesky.a);
  const Tensor info = steps.allocate({1}, i32);
  if (!steps.routines()->run({Job::cholesky, work, nullptr, info})) return false;
  assign(steps, cholesky.out, work);
  mark_failure(steps, diagonal_of(cholesky.out), info, /*spoils_all=*/false);
  return true;
}

bool try_vendor(Steps& steps, const Qr& qr) {
  return is_taken(steps, qr.a) && factor_qr(steps, qr, [&](const Reflectors& reflectors) {
           return steps.routines()->run({Job::qr, reflectors.vectors, &reflectors.taus, steps.allocate({1}, i32)});
         });
}

bool try_vendor(Steps& steps, const HermitianEigen& eigen) {
  const Job job = eigen.vectors != nullptr ? Job::eigenvectors : Job::eigenvalues;
  if (!is_taken(steps, eigen.a)) return false;
  // A matrix that was not finite is now all NaN, which must not reach an iteration. Its scale will spoil the values.
  const Tensor work = new_columns(steps, 1, rows_of(eigen.a), rows_of(eigen.a), eigen.a.dtype());
  const Tensor is_bad = steps.allocate({1, 1}, bool_);
  const Tensor first = narrow(row_of(eigen.a, 0), 1, 0, 1);
  steps.run(Map{Function::not_equal, first.dtype(), {&first, &first}, is_bad});
  steps.run(Map{Function::where, work.dtype(), {&is_bad, ElementBits{}, &eigen.a}, work});
  const Tensor info = steps.allocate({1}, i32);
  if (!steps.routines()->run({job, work, &eigen.out, info})) return false;
  mark_failure(steps, eigen.out, info, /*spoils_all=*/true);
  if (eigen.vectors != nullptr) assign(steps, *eigen.vectors, work);
  return true;
}

}  // namespace numcore::dense
