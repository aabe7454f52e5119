// The names of matmul.hpp.

#include "numcore/matmul.hpp"

#include "registry/family.hpp"

namespace numcore::registry {

template <>
MatmulOptions Arguments::next() {
  return {.precision = next_choice<Precision>({{"exact", Precision::exact}, {"tf32", Precision::tf32}})};
}

namespace {

/// Either operand may be sparse. Such a product is always exact.
Value dense_or_sparse_product(Arguments& arguments) {
  const auto next_operand = [&] {
    const Value& value = arguments.take();
    const auto* matrix = value.get_if<sparse::Matrix>();
    return std::pair(matrix, matrix != nullptr ? Tensor() : arguments.to_tensor(value));
  };
  const auto [left, a] = next_operand();
  const auto [right, b] = next_operand();
  const auto options = arguments.next<MatmulOptions>();
  if (left != nullptr && right != nullptr) return sparse::matmul(*left, *right);
  if (left != nullptr) return sparse::matmul(*left, b);
  return right != nullptr ? sparse::matmul(a, *right) : matmul(a, b, options);
}

Tensor tensordot_by_count_or_axes(Arguments& arguments) {
  const auto a = arguments.next<Tensor>();
  const auto b = arguments.next<Tensor>();
  const Value& axes = arguments.take();
  const auto* pair = axes.get_if<List>();
  if (pair == nullptr) return tensordot(a, b, arguments.to_integer(axes));
  if (pair->size() != 2) arguments.refuse(axes, "a count, or [axes of a, axes of b]");
  return tensordot(a, b, arguments.to_integers(pair->front()), arguments.to_integers(pair->back()));
}

}  // namespace

void add_matmul(Family family) {
  family.add("matmul(a, b, precision='exact')", dense_or_sparse_product);
  family.add("einsum(spec, xs, precision='exact')", einsum);
  family.add("tensordot(a, b, axes=2)", tensordot_by_count_or_axes);
  family.add("outer(a, b)", outer);
  family.add("kron(a, b)", kron);
  family.add("khatri_rao(a, b)", khatri_rao);
}

}  // namespace numcore::registry
