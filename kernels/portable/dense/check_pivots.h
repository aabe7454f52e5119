// Reports the first bad pivot on the diagonal of a matrix. A thread takes one pivot, and only a bad one looks further.
// The launch bounds it.

#include "portable/dense/numbers.h"

PARAMS_FROM(PivotCheckParameters)

KERNEL(256) {
  const i64 matrix = i64(quotient(global_id, u64(p.order)));
  const i32 pivot = i32(global_id - u64(matrix) * u64(p.order));
  const bool must_be_positive = p.must_be_positive != 0;
  if (matrix >= p.count || !is_bad_pivot(load_number(address_in(p.a, matrix, pivot, pivot)), must_be_positive)) return;
  for (i32 i = pivot - 1; i >= 0; --i) {
    if (is_bad_pivot(load_number(address_in(p.a, matrix, i, i)), must_be_positive)) return;
  }
  report_pivot(p.report, must_be_positive, matrix, p.count, pivot);
}
