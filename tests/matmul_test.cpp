// Products and contractions. Small whole numbers keep every order of summation exact.

#include "support/support.hpp"

namespace numcore::test {
namespace {

Tensor small_integers(const random::Generator& generator, const Shape& shape) {
  return astype(random::integers(generator, shape, -4, 5), f32);
}

TEST_CASE("a vector is a row or a column, and batches broadcast") {
  const Tensor a = counting({2, 3});
  CHECK(content(matmul(a, counting({3}))) == Content{f32, {2}, {5, 14}});
  CHECK(content(matmul(counting({2}), a)) == Content{f32, {3}, {3, 4, 5}});
  CHECK(content(matmul(a(1), a(1))) == Content{f32, {}, {50}});
  CHECK(matmul(zeros({4, 1, 5, 7}), zeros({3, 7, 2})).shape() == Shape{4, 3, 5, 2});
  CHECK(content(matmul(zeros({2, 0}), zeros({0, 1}))) == Content{f32, {2, 1}, {0, 0}});
}

TEST_CASE("products of random sizes match a plain loop") {
  const random::Generator generator(4);
  for (int trial = 0; trial < 25; ++trial) {
    const std::vector<int> sizes = random::integers(generator, {3}, 1, 70).to_vector<int>();
    const int m = sizes[0];
    const int k = sizes[1];
    const int n = sizes[2];
    const Tensor a = small_integers(generator, {m, k});
    const Tensor b = transpose(small_integers(generator, {n, k}));
    const std::vector<double> left = a.to_vector<double>();
    const std::vector<double> right = b.to_vector<double>();
    Content expected{f32, {m, n}, std::vector<double>(m * n)};
    for (int i = 0; i < m * n; ++i) {
      for (int j = 0; j < k; ++j) expected.values[i] += left[i / n * k + j] * right[j * n + i % n];
    }
    CHECK(content(matmul(a, b)) == expected);
  }
}

TEST_CASE("f32 keeps all 24 bits unless tf32 is asked for") {
  const Tensor a = random::normal(random::Generator(5), {128, 128});
  const Tensor rough = matmul(a, eye(128), {.precision = Precision::tf32});
  CHECK(all(abs(rough - a) <= abs(a) / 1024).item<bool>());
  CHECK(content(matmul(a, eye(128))) == content(a));
}

TEST_CASE("i8 by i8 gives i32") {
  const Tensor a = full({1, 3}, -128, {.dtype = i8});
  CHECK(content(matmul(a, transpose(a))) == Content{i32, {1, 1}, {49152}});
}

TEST_CASE("the contractions agree with each other") {
  const random::Generator generator(6);
  const Tensor a = small_integers(generator, {3, 4});
  const Tensor b = small_integers(generator, {4, 5});
  const Tensor c = small_integers(generator, {5, 2});
  const Content chain = content(matmul(matmul(a, b), c));
  CHECK(content(einsum("ij,jk,kl", {a, b, c})) == chain);
  CHECK(content(tensordot(tensordot(b, a, 0, 1), c, {0}, {0})) == chain);
  CHECK(content(reshape(matmul(kron(a, transpose(c)), reshape(b, {-1})), {3, 2})) == chain);
  CHECK(content(khatri_rao(a, a)(slice(), 1)).values == content(outer(a(slice(), 1), a(slice(), 1))).values);
}

TEST_CASE("contractions refuse what does not fit") {
  const Tensor a = counting({3, 4});
  CHECK_ERROR(shape, "[3, 4] and [3, 4]", matmul(a, a));
  CHECK_ERROR(shape, "matmul", matmul(a, ones({})));
  CHECK_ERROR(shape, "matmul", matmul(zeros({2, 3, 4}), zeros({3, 4, 3})));
  CHECK_ERROR(shape, "tensordot", tensordot(a, a, 1));
  CHECK_ERROR(value, "tensordot", tensordot(a, a, 3));
  CHECK_ERROR(shape, "khatri_rao", khatri_rao(a, transpose(a)));
  CHECK_ERROR(shape, "einsum", einsum("ij,jk", {a, a}));
  CHECK_ERROR(syntax, "einsum", einsum("i$", {a}));
}

}  // namespace
}  // namespace numcore::test
