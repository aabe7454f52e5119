// Whole factorisations by a vendor's library, and the primitives in terms of them.
#pragma once

#include "backend/dense/steps.hpp"

namespace numcore::dense {

class Routines {
 public:
  struct Call {
    enum class Job : std::uint8_t {
      lu,           ///< `results` are the pivots, as i64 that count from 1.
      cholesky,     ///< Of the lower triangle. There are no `results`.
      qr,           ///< `results` are the taus of the reflectors, whose vectors lie below R.
      eigenvalues,  ///< Of the lower triangle. `results` are the values.
      eigenvectors  ///< Likewise, and `a` becomes the vectors.
    };

    Job job;
    const Tensor& a;  ///< A batch of one with dense columns, which is overwritten.
    const Tensor* results;
    const Tensor& info;  ///< One i32, which becomes 0, or else the place of a failure counted from 1.
  };

  virtual ~Routines() = default;

  /// Whether the library is there, and is to take these matrices.
  [[nodiscard]] virtual bool takes(const Tensor& a) = 0;
  /// Returns false if the library could not, and the tensors are then undefined.
  [[nodiscard]] virtual bool run(const Call& call) = 0;
};

// Each returns false to leave the work to numcore's own steps, which start afresh.
[[nodiscard]] bool try_vendor(Steps& steps, const Lu& lu);
/// It leaves a failure on the diagonal, and anything above it.
[[nodiscard]] bool try_vendor(Steps& steps, const Cholesky& cholesky);
[[nodiscard]] bool try_vendor(Steps& steps, const Qr& qr);
/// For an `a` that has been scaled.
[[nodiscard]] bool try_vendor(Steps& steps, const HermitianEigen& eigen);

}  // namespace numcore::dense
