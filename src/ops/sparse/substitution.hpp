// Equations on a device, in levels whose members can be solved at once.
#pragma once

#include <vector>

#include "backend/sparse_primitives.hpp"
#include "ops/sparse/host/equations.hpp"

namespace numcore::sparse {

class Substitution {
 public:
  template <class T>
  Substitution(const Equations<T>& equations, DType dtype, Device device);

  [[nodiscard]] DType dtype() const { return divisors_.dtype(); }
  [[nodiscard]] Device device() const { return divisors_.device(); }
  [[nodiscard]] Index values() const { return terms_.values.size() + divisors_.size(); }

  /// Of a contiguous vector or matrix, in its dtype.
  [[nodiscard]] Tensor operator()(const Tensor& b) const;
  /// It is scheduled on the host.
  [[nodiscard]] Substitution adjoint() const;

 private:
  Rows terms_;  ///< The columns of a row are in no order.
  Tensor divisors_;
  Tensor sources_;
  Tensor results_;
  Tensor batches_;
  std::vector<Substitute::Stage> stages_;
};

}  // namespace numcore::sparse
