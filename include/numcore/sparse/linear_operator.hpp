// What the iterative solvers take for a matrix or a preconditioner: anything that maps a vector to a vector.
#pragma once

#include <concepts>
#include <functional>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include "numcore/sparse/direct.hpp"
#include "numcore/sparse/matrix.hpp"

namespace numcore::sparse {

/// It must be linear, and leave its argument as it is. It may keep what it returns.
using LinearFunction = std::function<Tensor(const Tensor&)>;

/// What a function cannot say for itself. A linear solver takes the last three from the right-hand side.
struct LinearOperatorOptions {
  ByName by_name = {};
  LinearFunction adjoint = {};        ///< The product with the conjugate transpose, for `qmr` and `svds`.
  std::optional<Shape> shape = {};    ///< For the eigensolvers and `svds`.
  std::optional<DType> dtype = {};    ///< By default `f32`.
  std::optional<Device> device = {};  ///< By default the current device.
};

/// A cheap handle, to which matrices, factorisations and functions convert.
class NUMCORE_API LinearOperator {
 public:
  struct State;
  explicit LinearOperator(std::shared_ptr<const State> state) noexcept : state_(std::move(state)) {}
  /// A move copies, so that no handle is ever empty.
  LinearOperator(const LinearOperator&) = default;
  LinearOperator& operator=(const LinearOperator&) = default;
  ~LinearOperator() = default;

  /// The product with a sparse or a dense matrix. Its values are copied, so later changes to them do not reach it.
  LinearOperator(const Matrix& a);
  LinearOperator(const Tensor& a);
  /// `solve(f, x)`: the product with the inverse.
  LinearOperator(const Factorization& f);
  template <class F>
  requires(!std::same_as<F, LinearOperator> && std::is_invocable_r_v<Tensor, F&, const Tensor&>)
      LinearOperator(F function, const LinearOperatorOptions& options = {})
      : LinearOperator(of_function(std::move(function), options)) {}

  /// Nothing for a function that was given none.
  [[nodiscard]] std::optional<Shape> shape() const;
  /// The product with a vector, as a new tensor.
  [[nodiscard]] Tensor operator()(const Tensor& x) const;
  /// The conjugate transpose. For a function that was given none, that is a `value` error.
  [[nodiscard]] LinearOperator adjoint() const;

 private:
  [[nodiscard]] static LinearOperator of_function(LinearFunction function, const LinearOperatorOptions& options);
  friend const State& state_of(const LinearOperator& a) noexcept { return *a.state_; }

  std::shared_ptr<const State> state_;
};

}  // namespace numcore::sparse
