// Low-rank forms of a whole tensor. There is no batch: every axis is a mode.
#pragma once

#include <cstdint>
#include <optional>

#include "numcore/tensor.hpp"

namespace numcore::linalg {

/// The matrix `m` times each vector of `x` along `axis`.
[[nodiscard]] NUMCORE_API Tensor mode_product(const Tensor& x, const Tensor& m, Int axis);

/// The core's mode products with each factor in turn.
struct TuckerResult {
  Tensor core;      ///< Its shape is the ranks.
  Tensors factors;  ///< For each axis, its extent by its rank, with orthonormal columns.
};

/// The truncated higher-order SVD: each factor has the leading singular vectors of that axis.
[[nodiscard]] NUMCORE_API TuckerResult hosvd(const Tensor& x, const Dims& ranks);

struct TuckerOptions {
  ByName by_name = {};
  Int max_iterations = 100;
  /// It stops once a round takes less than this share of the squared norm of `x` off the squared error.
  /// By default that is 16 epsilons.
  std::optional<AnyReal> tol = {};
};

/// The same, improved by orthogonal iteration. It waits for the device in each round.
[[nodiscard]] NUMCORE_API TuckerResult tucker(const Tensor& x, const Dims& ranks, const TuckerOptions& options = {});

/// The sum over `r` of `weights[r]` times the outer product of each factor's column `r`.
struct CpResult {
  Tensor weights;   ///< Real, in descending order.
  Tensors factors;  ///< For each axis, its extent by the rank, with columns of length 1.
};

struct CpOptions {
  ByName by_name = {};
  Int max_iterations = 500;  ///< From each start.
  AnyReal tol = 1e-6;        ///< It stops once a round takes less than this share off the error.
  Int restarts = 3;          ///< The most random starts that are tried as well, while the fit is not exact.
  std::uint64_t seed = 0;
};

/// The canonical polyadic form, by alternating least squares. It waits for the device in each round.
[[nodiscard]] NUMCORE_API CpResult cp(const Tensor& x, Int rank, const CpOptions& options = {});

/// The product of one matrix from each core, which the index along that core's axis chooses.
struct TensorTrainResult {
  Tensors cores;  ///< Each is `[r, n, r']`. The first `r` and the last `r'` are 1.
};

struct TensorTrainOptions {
  ByName by_name = {};
  /// Ranks are cut further as long as that adds at most this share of the norm of `x` to the error. If it is not zero,
  /// each axis waits for the device.
  AnyReal tol = 0;
};

[[nodiscard]] NUMCORE_API TensorTrainResult tensor_train(const Tensor& x, Int max_rank,
                                                         const TensorTrainOptions& options = {});

/// The tensor that a form stands for.
[[nodiscard]] NUMCORE_API Tensor reconstruct(const TuckerResult& form);
[[nodiscard]] NUMCORE_API Tensor reconstruct(const CpResult& form);
[[nodiscard]] NUMCORE_API Tensor reconstruct(const TensorTrainResult& form);

}  // namespace numcore::linalg
