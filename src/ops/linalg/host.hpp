// Running an algorithm of ops/schur/ on each member of a batch.
#pragma once

#include <type_traits>
#include <vector>

#include "core/function_ref.hpp"
#include "ops/linalg/operands.hpp"
#include "ops/schur/matrix.hpp"

namespace numcore::linalg {

using schur::Complex;
using schur::Matrix;

/// A batch of matrices on the host, row-major. Vectors are single columns.
struct HostMatrices {
  Index rows;
  Index columns;
  std::vector<Complex> elements;
};

/// One member's inputs and results, by their positions in the call of `on_host`.
class Member {
 public:
  Member(std::span<const HostMatrices> inputs, std::span<HostMatrices> results, Index index)
      : inputs_(inputs), results_(results), index_(index) {}

  template <class T>
  [[nodiscard]] Matrix<T> input(std::size_t position) const {
    const HostMatrices& x = inputs_[position];
    return Matrix<T>::tabulate(x.rows, x.columns, [&](Index i, Index j) {
      const Complex& element = x.elements[(index_ * x.rows + i) * x.columns + j];
      if constexpr (schur::is_real<T>)
        return element.real();
      else
        return element;
    });
  }

  /// The same, for an algorithm that needs finite numbers.
  template <class T>
  [[nodiscard]] Matrix<T> finite_input(std::size_t position) const {
    Matrix<T> a = input<T>(position);
    if (!a.all_of([&](Index i, Index j) { return schur::is_finite(a(i, j)); })) throw schur::Failure("is not finite");
    return a;
  }

  /// A real result takes the real parts.
  template <class T>
  void set(std::size_t position, const Matrix<T>& a) const {
    HostMatrices& x = results_[position];
    for (Index i = 0; i < x.rows; ++i) {
      for (Index j = 0; j < x.columns; ++j) x.elements[(index_ * x.rows + i) * x.columns + j] = a(i, j);
    }
  }

 private:
  std::span<const HostMatrices> inputs_;
  std::span<HostMatrices> results_;
  Index index_;
};

struct HostJob {
  struct Result {
    Shape inner;  ///< Of one member: a vector or a matrix.
    DType dtype;
  };
  enum class Threads : bool { all, callers };

  std::string_view operation;
  Tensors inputs;  ///< Matrices of one working type on one device, whose batches broadcast.
  std::vector<Result> results;
  Threads threads = Threads::all;
};

/// The results are on the device of the inputs, and have no gradient. A `schur::Failure` becomes a `linalg` error.
[[nodiscard]] Tensors on_host(const HostJob& job, FunctionRef<void(const Member&)> work);

/// Likewise, with `work(member, T{})` for the `T` that the inputs need: `double` or `Complex`.
template <class Work>
[[nodiscard]] Tensors on_host_by_type(const HostJob& job, const Work& work) {
  const bool needs_complex = is_complex(job.inputs.front().dtype());
  return on_host(job, [&](const Member& member) { needs_complex ? work(member, Complex{}) : work(member, 0.0); });
}

}  // namespace numcore::linalg
