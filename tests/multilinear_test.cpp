// Low-rank forms of tensors, on tensors that have them exactly.

#include <cmath>

#include "support/plain_matrix.hpp"

namespace numcore::test {
namespace {

using Index = std::int64_t;

/// A sum of three outer products, as a 6 by 5 by 4 tensor.
Tensor of_rank_three(DType dtype) {
  const Plain a = make_matrix(dtype, 6, 3);
  const Plain b = make_matrix(dtype, 5, 3);
  const Plain c = make_matrix(dtype, 4, 3);
  const Plain others(3, 20, [&](Index r, Index at) { return b(at / 4, r) * c(at % 4, r); });
  return reshape((a * others).as(dtype), {6, 5, 4});
}

Plain flat(const Tensor& x) { return reshape(x, {x.shape()[0], -1}); }

}  // namespace

TEST_CASE("mode_product multiplies along one axis") {
  const Tensor x = linalg::mode_product(counting({2, 2, 2}), tensor({{1, 10}}), 1);
  CHECK(content(x) == Content{f32, {2, 1, 2}, {20, 31, 64, 75}});
  CHECK_ERROR(shape, "mode_product", linalg::mode_product(counting({2, 3}), eye(2), 1));
}

TEST_CASE("each low-rank form recovers a tensor of its rank") {
  for (const DType dtype : linalg_dtypes()) {
    INFO(dtype);
    const Tensor x = of_rank_three(dtype);
    for (const linalg::TuckerResult& form : {linalg::hosvd(x, {3, 3, 3}), linalg::tucker(x, {3, 3, 3})}) {
      CHECK(form.core.shape() == Shape{3, 3, 3});
      CHECK(error_ratio(flat(linalg::reconstruct(form)), flat(x), dtype) < ratio_limit);
      for (const Tensor& factor : form.factors) CHECK(unitary_ratio(factor, dtype) < ratio_limit);
    }
    const linalg::TensorTrainResult train = linalg::tensor_train(x, 10, {.tol = 1e-4});
    CHECK(train.cores[1].shape() == Shape{3, 5, 3});
    CHECK(error_ratio(flat(linalg::reconstruct(train)), flat(x), dtype) < ratio_limit);
    const Plain error = flat(linalg::reconstruct(linalg::cp(x, 3))) - flat(x);
    CHECK(error.norm() < std::sqrt(precision_of(dtype)) * flat(x).norm());
  }
}

TEST_CASE("tucker improves on hosvd") {
  const Tensor x = reshape(make_matrix(f32, 6, 20).as(f32), {6, 5, 4});
  const auto error_of_form = [&](const linalg::TuckerResult& form) {
    return (flat(linalg::reconstruct(form)) - flat(x)).norm();
  };
  CHECK(error_of_form(linalg::tucker(x, {2, 2, 2})) < error_of_form(linalg::hosvd(x, {2, 2, 2})));
  CHECK_ERROR(value, "rank", linalg::hosvd(x, {2, 9, 2}));
  CHECK_ERROR(value, "rank", linalg::cp(x, 0));
}

}  // namespace numcore::test
