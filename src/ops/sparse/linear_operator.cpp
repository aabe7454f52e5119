#include "ops/sparse/linear_operator.hpp"

#include "numcore/elementwise.hpp"
#include "numcore/matmul.hpp"
#include "numcore/shape.hpp"
#include "ops/apply.hpp"
#include "ops/gradients/rule.hpp"
#include "ops/sparse/factorization.hpp"

namespace numcore::sparse {
namespace {

constexpr std::string_view name = "sparse.LinearOperator";

Shape reversed(const Shape& shape) { return {shape[1], shape[0]}; }

const Shape& matrix_shape(const Shape& shape) {
  if (shape.size() == 2 && shape[0] >= 0 && shape[1] >= 0) return shape;
  fail(ErrorKind::shape, "{}: a matrix has two axes, of no negative extent, not {}", name, shape);
}

/// The rows of what is stored transposed are gathered, and so a copy already.
Matrix copy_by_rows(const Matrix& a) { return to_csr(state_of(a).is_transposed ? a : astype(a, a.dtype())); }

/// The operator of a sparse or a dense matrix that nothing else can write to.
template <class AnyMatrix>
LinearOperator product_with(const AnyMatrix& copy, const Tensor& origin) {
  const auto check = [copy](std::string_view operation) {
    const DType dtype = value_type(copy.dtype());
    require_hermitian(operation, dtype == copy.dtype() ? copy : astype(copy, dtype), dtype);
  };
  return new_operator({.multiply = [copy](const Tensor& x) { return matmul(copy, x); },
                       .adjoint = [copy] { return LinearOperator(conj(transpose(copy))); },
                       .shape = matrix_shape(copy.shape()),
                       .dtype = copy.dtype(),
                       .device = copy.device(),
                       .origin = origin,
                       .require_hermitian = check});
}

}  // namespace

LinearOperator new_operator(LinearOperator::State state) {
  return LinearOperator(std::make_shared<const LinearOperator::State>(std::move(state)));
}

LinearOperator::LinearOperator(const Matrix& a) : LinearOperator(product_with(copy_by_rows(a), a.values())) {}

LinearOperator::LinearOperator(const Tensor& a) : LinearOperator(product_with(a.clone(), a)) {}

LinearOperator::LinearOperator(const Factorization& f)
    : LinearOperator(new_operator({.multiply = [f](const Tensor& x) { return solve(f, x); },
                                   .adjoint = [f] { return LinearOperator(adjoint_of(f)); },
                                   .shape = reversed(f.shape()),
                                   .dtype = f.dtype(),
                                   .device = f.device(),
                                   .origin = state_of(f).origin.values()})) {}

LinearOperator LinearOperator::of_function(LinearFunction function, const LinearOperatorOptions& options) {
  if (!function) fail(ErrorKind::value, "{}: the function is empty", name);
  if (options.shape) matrix_shape(*options.shape);
  if (options.dtype) require_valid(name, *options.dtype);
  // Both ways call one copy of the function, in case it has a state.
  const auto shared = std::make_shared<const LinearFunction>(std::move(function));
  const LinearFunction forward = [shared](const Tensor& x) { return (*shared)(x); };
  const auto adjoint = [forward, options] {
    LinearOperatorOptions turned = options;
    turned.adjoint = forward;
    if (options.shape) turned.shape = reversed(*options.shape);
    return of_function(options.adjoint, turned);
  };
  // The copy is the caller's to overwrite, whether the function returns its argument or something that it keeps.
  return new_operator({.multiply = [shared](const Tensor& x) { return (*shared)(x).clone(); },
                       .adjoint = options.adjoint ? adjoint : std::function<LinearOperator()>(),
                       .shape = options.shape,
                       .dtype = options.dtype,
                       .device = options.device});
}

std::optional<Shape> LinearOperator::shape() const { return state_->shape; }

Tensor LinearOperator::operator()(const Tensor& x) const {
  require_operand(name, *this, x);
  return state_->multiply(x);
}

LinearOperator LinearOperator::adjoint() const { return adjoint_for(name, *this); }

void require_operand(std::string_view operation, const LinearOperator& a, const Tensor& x) {
  const LinearOperator::State& state = state_of(a);
  if (state.device) require_same_device(operation, *state.device, x.device());
  if (x.rank() != 1) fail(ErrorKind::shape, "{}: takes a vector, not {}", operation, x.shape());
  if (state.shape && (*state.shape)[1] != x.size()) {
    fail(ErrorKind::shape, "{}: inner sizes differ: {} and {}", operation, *state.shape, x.shape());
  }
}

Tensor product(std::string_view operation, const LinearOperator& a, const Tensor& x) {
  const LinearOperator::State& state = state_of(a);
  const Tensor y = state.multiply(x);
  require_same_device(operation, x.device(), y.device());
  if (const Shape expected{state.shape ? (*state.shape)[0] : x.size()}; y.shape() != expected) {
    fail(ErrorKind::shape, "{}: the function must give {} for a vector {}, not {}", operation, expected, x.shape(),
         y.shape());
  }
  if (is_complex(y.dtype()) && !is_complex(x.dtype())) {
    fail(ErrorKind::dtype, "{}: the problem is in {}, but an operator gives {}; make the problem complex", operation,
         x.dtype(), y.dtype());
  }
  if (is_followed(y)) {
    fail(ErrorKind::unsupported, "{}: it has no gradient, but its function reads a tensor that needs one", operation);
  }
  return in_dtype(operation, y, x.dtype());
}

LinearOperator adjoint_for(std::string_view operation, const LinearOperator& a) {
  if (state_of(a).adjoint) return state_of(a).adjoint();
  fail(ErrorKind::value, "{}: the function has no adjoint; give one as LinearOperator(f, {{.adjoint = g}})", operation);
}

}  // namespace numcore::sparse
