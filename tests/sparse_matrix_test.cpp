// Building sparse matrices, and their arithmetic. The values are small integers, so most results must be exact.

#include <cmath>
#include <limits>
#include <thread>

#include "support/plain_sparse.hpp"

namespace numcore::test::plain {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

Numbers dense(const Matrix& a) {
  Numbers elements(a.height * a.width);
  for (const auto& [at, value] : a.entries) elements[at.first * a.width + at.second] = value;
  return elements;
}

/// [[1, 0, 2], [0, 0, -3]]
sparse::Matrix small() { return sparse::from_dense(tensor({1.0, 0.0, 2.0, 0.0, 0.0, -3.0}, {2, 3})); }

TEST_CASE("sparse: each format stores its entries in order") {
  const sparse::Matrix a = sparse::from_coo(tensor({1, 0, 0, 1}), tensor({2, 2, 0, 2}), tensor({-1, 2, 1, -2}), {2, 3});
  CHECK(a.format() == sparse::Format::coo);
  CHECK(content(a.values()) == Content{f64, {3}, {1, 2, -3}});
  CHECK(content(to_csr(a).indptr()) == Content{i32, {3}, {0, 2, 3}});
  CHECK(content(to_csc(a).indptr()) == Content{i32, {4}, {0, 1, 1, 3}});
  CHECK(transpose(to_csr(a)).format() == sparse::Format::csc);
  CHECK(to_string(small()) == "csr f32[2, 3] with 3 entries\n  [0, 0] 1.0\n  [0, 2] 2.0\n  [1, 2] -3.0");
  CHECK_ERROR(value, "a COO has none", a.indptr());

  const sparse::Matrix unsorted =
      sparse::from_csr(tensor({0, 3, 4}), tensor({2, 0, 2, 2}), tensor({5.0, 1.0, -3.0, -3.0}), {2, 3});
  CHECK(matrix_of(unsorted) == matrix_of(small()));
}

TEST_CASE("sparse: random triples add up, and survive every conversion") {
  for (const DType dtype : dtypes()) {
    Dice dice(dtype);
    for (const Index count : {1, 40, 3000}) {
      Matrix want{1 + dice.below(40), 1 + dice.below(40)};
      std::vector<Index> rows(count);
      std::vector<Index> columns(count);
      const Numbers values = dice.numbers(count);
      for (Index k = 0; k < count; ++k) {
        rows[k] = dice.below(want.height);
        columns[k] = dice.below(want.width);
        want.entries[{rows[k], columns[k]}] += values[k];
      }
      CHECK(matrix_of(sparse::from_coo(tensor(rows, {count}), tensor(columns, {count}), tensor_of(values, dtype),
                                       {want.height, want.width})) == want);
      for (const sparse::Matrix& a : each_format(want, dtype)) {
        CHECK(matrix_of(a) == want);
        CHECK(matrix_of(to_csr(a).to("cpu").to(a.device())) == want);
        CHECK(matrix_of(conj(transpose(a))) == adjoint(want));
        CHECK(numbers_of(to_dense(a)) == dense(want));
        CHECK(matrix_of(prune(a)) == matrix_of(sparse::from_dense(to_dense(a))));
      }
    }
  }
}

TEST_CASE("sparse: a matrix copies what it is built from, and shares its values with its views") {
  const Tensor columns = tensor({0, 1}, {.dtype = i32});
  const Tensor values = tensor({1.0, 2.0});
  const sparse::Matrix a = sparse::from_csr(tensor({0, 2}), columns, values, {1, 2});
  const sparse::Matrix view = transpose(a);
  const sparse::Matrix other = a.with_values(values);
  columns.assign(9);
  values.assign(9);
  a.column_indices().assign(9);
  CHECK(content(sparse::matmul(view, ones({1}))) == Content{f32, {2}, {1, 2}});
  a.values() *= 2;
  CHECK(content(sparse::matmul(view, ones({1}))) == Content{f32, {2}, {2, 4}});
  CHECK(content(to_dense(other)) == Content{f32, {1, 2}, {1, 2}});
}

TEST_CASE("sparse: bad indices are errors that give their place") {
  const Tensor two = ones({2});
  const auto coo = [&](const Tensor& rows) { return sparse::from_coo(rows, tensor({0, 1}), two, {300, 4}); };
  CHECK_ERROR(index, "rows[1] is 300", coo(tensor({0, 300})));
  CHECK_ERROR(index, "rows[0] is -1", coo(tensor({-1, 0})));
  CHECK_ERROR(index, "rows[1] is 4294967296", coo(tensor({Index{0}, Index{1} << 32})));
  CHECK_ERROR(index, "rows[0] is 18446744073709551615", coo(astype(tensor({-1, 0}), u64)));
  CHECK_ERROR(dtype, "must be integers", coo(two));
  CHECK_ERROR(shape, "a vector of 2 integers", coo(tensor({0})));
  CHECK(coo(tensor({0, 255}, {.dtype = u8})).nnz() == 2);
  CHECK_ERROR(shape, "two axes", sparse::from_coo(tensor({0}), tensor({0}), ones({1}), {1}));

  const auto csr = [&](const Tensor& indptr) { return sparse::from_csr(indptr, tensor({0, 1}), two, {2, 4}); };
  CHECK_ERROR(value, "indptr[1] is 3, and indptr[2] is 2", csr(tensor({0, 3, 2})));
  CHECK_ERROR(value, "not from 1 to 2", csr(tensor({1, 1, 2})));
  CHECK_ERROR(value, "not from 0 to 3", csr(tensor({0, 1, 3})));
  CHECK_ERROR(shape, "a vector of 3 integers", csr(tensor({0, 2})));
  CHECK_ERROR(index, "indices[1] is 4", sparse::from_csr(tensor({0, 2}), tensor({0, 4}), two, {1, 4}));
}

TEST_CASE("sparse: operands that do not fit are errors") {
  const sparse::Matrix a = small();
  CHECK_ERROR(shape, "inner sizes differ: [2, 3] and [2]", sparse::matmul(a, ones({2})));
  CHECK_ERROR(shape, "inner sizes differ: [3] and [2, 3]", sparse::matmul(ones({3}), a));
  CHECK_ERROR(shape, "inner sizes differ", sparse::matmul(a, a));
  CHECK_ERROR(shape, "shapes differ", sparse::add(a, transpose(a)));
  CHECK_ERROR(shape, "one number", scale(a, ones({3})));
  CHECK_ERROR(shape, "each of the 3 entries", a.with_values(ones({2})));
  CHECK_ERROR(dtype, "not f16", astype(a, f16));
  CHECK_ERROR(value, "axis", sum(a, {.axis = 2}));
  CHECK_ERROR(value, "1, 2 or infinity", norm(a, {.ord = 3}));
  if (a.device() != Device()) CHECK_ERROR(device, "sparse.matmul", sparse::matmul(a, ones({3}, {.device = "cpu"})));
}

TEST_CASE("sparse: products with dense operands are exact, however the rows' lengths vary") {
  for (const DType dtype : dtypes()) {
    Dice dice(dtype);
    Matrix want = dice.matrix(60, 3100, 900);
    for (const Index row : {0, 17, 18, 59}) {
      for (Index j = dice.below(3000); j < want.width; ++j) want.entries[{row, j}] = dice.number();
    }
    for (const sparse::Matrix& a : each_format(want, dtype)) {
      const Numbers x = dice.numbers(want.width);
      const Numbers y = dice.numbers(want.height);
      CHECK(numbers_of(sparse::matmul(a, tensor_of(x, dtype))) == times(want, x));
      CHECK(numbers_of(sparse::matmul(tensor_of(y, dtype), a)) == times(transposed(want), y));
    }
    for (const Index columns : {3, 19}) {
      const Numbers x = dice.numbers(want.width * columns);
      const Tensor factor = tensor_of(x, dtype, {want.width, columns});
      const sparse::Matrix a = sparse_of(want, dtype);
      const Numbers product = times(want, x, columns);
      CHECK(numbers_of(sparse::matmul(a, factor)) == product);
      CHECK(numbers_of(transpose(sparse::matmul(transpose(factor), transpose(a)))) == product);
    }
  }
}

TEST_CASE("sparse: a product takes batches, views and other dtypes") {
  const Tensor batch = counting({2, 3, 2}, i32);
  CHECK(content(sparse::matmul(small(), batch)) == Content{f32, {2, 2, 2}, {8, 11, -12, -15, 26, 29, -30, -33}});
  CHECK(content(sparse::matmul(batch(slice(), slice(0, 1)), small())) == Content{f32, {2, 1, 3}, {0, 0, -3, 6, 0, -9}});
  CHECK(content(sparse::matmul(small(), flip(counting({3})))) == Content{f32, {2}, {2, 0}});
  CHECK(content(sparse::matmul(small(), broadcast_to(ones({}), {3, 2}))) == Content{f32, {2, 2}, {3, 3, -3, -3}});
  CHECK(sparse::matmul(small(), ones({3}, {.dtype = c64})).dtype() == c64);
}

TEST_CASE("sparse: what is not stored takes no part in arithmetic") {
  const double nan = std::nan("");
  CHECK(content(sparse::matmul(small(), tensor({infinity, nan, 1.0}))) == Content{f32, {2}, {infinity, -3}});
  CHECK(content(to_dense(scale(small(), infinity))) == Content{f32, {2, 3}, {infinity, 0, infinity, 0, 0, -infinity}});
  CHECK(sparse::subtract(small(), small()).nnz() == 3);
  CHECK(prune(small().with_values(tensor({nan, 2.0, -3.0})), {.tol = 2}).nnz() == 2);
}

TEST_CASE("sparse: products and merges of two matrices have the pattern and the values of the definition") {
  for (const DType dtype : dtypes()) {
    Dice dice(dtype);
    for (const Index count : {60, 500, 2500}) {
      const Matrix a = dice.matrix(30, 70, count);
      const Matrix b = dice.matrix(30, 70, 400);
      const Matrix product = times(a, transposed(b));
      Matrix difference = a;
      Matrix both{a.height, a.width};
      for (const auto& [at, value] : b.entries) {
        difference.entries[at] -= value;
        if (a.entries.contains(at)) both.entries[at] = a.entries.at(at) * value;
      }
      const auto lefts = each_format(a, dtype);
      const auto rights = each_format(b, dtype);
      for (const sparse::Matrix& left : lefts) {
        const sparse::Matrix& right = rights[dice.below(4)];
        CHECK(matrix_of(sparse::matmul(left, transpose(right))) == product);
        CHECK(matrix_of(sparse::subtract(left, right)) == difference);
        CHECK(matrix_of(sparse::add(left, scale(right, -1))) == difference);
        CHECK(matrix_of(sparse::multiply(left, right)) == both);
        CHECK(sparse::multiply(left, right).format() == left.format());
        CHECK(error(numbers_of(to_dense(sparse::multiply(sparse::divide(sparse_of(both, dtype), right), right))),
                    dense(both)) < 4 * epsilon_of(dtype));
      }
    }
  }
}

TEST_CASE("sparse: sums, diagonals and norms") {
  for (const sparse::Matrix& a : each_format(matrix_of(small()), f32)) {
    CHECK(content(sum(a)) == Content{f32, {}, {0}});
    CHECK(content(sum(a, {.axis = 0})) == Content{f32, {3}, {1, 0, -1}});
    CHECK(content(sum(a, {.axis = -1})) == Content{f32, {2}, {3, -3}});
    CHECK(content(sparse::diagonal(a)) == Content{f32, {2}, {1, 0}});
    CHECK(content(norm(a, {.ord = 1})) == Content{f32, {}, {5}});
    CHECK(content(norm(a, {.ord = infinity})) == Content{f32, {}, {3}});
    CHECK(content(norm(a, {.ord = infinity, .axis = 0})) == Content{f32, {3}, {1, 0, 3}});
    // The eigenvalues of a a^T are 7 +- sqrt(40).
    CHECK(error(numbers_of(norm(a, {.ord = 2})), {std::sqrt(7 + std::sqrt(40.0L))}) < 1e-6);
    for (const long double unit : {1.0L, 0x1p100L, 0x1p-100L}) {
      const sparse::Matrix scaled = scale(a, static_cast<double>(unit));
      CHECK(error(numbers_of(norm(scaled)), {unit * std::sqrt(14.0L)}) < 1e-6);
      CHECK(error(numbers_of(norm(scaled, {.axis = 1})), {unit * std::sqrt(5.0L), unit * 3}) < 1e-6);
    }
  }
}

TEST_CASE("sparse: equilibrate evens out rows and columns, and rounds nothing") {
  Matrix a = grid(6, 0, 0.25);
  for (auto& [at, value] : a.entries)
    value *= std::ldexp(1.0L, static_cast<int>(at.first % 7 * 9 - at.second % 5 * 11));
  const auto [scaled, rows, columns] = equilibrate(sparse_of(a, f32));
  CHECK(matrix_of(scaled) == times(times(diagonal(numbers_of(rows)), a), diagonal(numbers_of(columns))));
  for (const int axis : {0, 1}) {
    const Tensor peaks = max(abs(to_dense(scaled)), {.axis = axis});
    CHECK(all((peaks >= 0.25) & (peaks <= 4)).item<bool>());
  }
}

TEST_CASE("sparse: matrices with no entries, rows or columns") {
  for (const Matrix& want : {Matrix{3, 4}, Matrix{0, 4}, Matrix{3, 0}, Matrix{0, 0}}) {
    for (const sparse::Matrix& a : each_format(want, f32)) {
      CHECK(matrix_of(sparse::from_dense(to_dense(a))) == want);
      CHECK(numbers_of(sparse::matmul(a, ones({want.width, 6}))) == Numbers(want.height * 6));
      CHECK(numbers_of(sparse::matmul(ones({want.height}), a)) == Numbers(want.width));
      CHECK(matrix_of(sparse::matmul(a, transpose(a))) == Matrix{want.height, want.height});
      CHECK(matrix_of(sparse::add(a, sparse_of(want, f32))) == want);
      CHECK(numbers_of(norm(a, {.ord = 2})) == Numbers{0});
      CHECK(numbers_of(equilibrate(a).rows) == Numbers(want.height, 1));
    }
  }
}

TEST_CASE("sparse: a COO takes memory for its entries alone, however large its shape") {
  constexpr Index n = Index{1} << 40;
  const Tensor places = tensor({n - 1, Index{5}, n - 1, Index{0}});
  const sparse::Matrix a = sparse::from_coo(places, flip(places), tensor({1.0, 2.0, 3.0, 4.0}), {n, n});
  CHECK(a.row_indices().dtype() == i64);
  const Matrix want{n, n, {{{n - 1, 0}, 5}, {{0, n - 1}, 5}, {{5, n - 1}, 5}, {{n - 1, 5}, 5}}};
  CHECK(matrix_of(sparse::add(a, transpose(a))) == want);
  CHECK_ERROR(memory, "", to_csr(a));

  const Matrix wide{2, n, {{{0, n - 1}, 2}, {{1, 7}, 3}, {{1, n - 1}, 5}}};
  CHECK(matrix_of(sparse::matmul(transpose(small()), sparse_of(wide, f32))) ==
        times(transposed(matrix_of(small())), wide));
}

TEST_CASE("sparse: building, transposing and multiplying take under 200 bytes an entry") {
  constexpr Index n = 100'000;
  const std::size_t before = memory_stats().bytes_in_use;
  reset_peak_memory();
  const Tensor numbers = arange(n);
  const sparse::Matrix shuffle = to_csr(sparse::from_coo(numbers * 7919 % n, numbers, ones({n}), {n, n}));
  const sparse::Matrix identity = sparse::matmul(to_csr(transpose(shuffle)), shuffle);
  CHECK(all(sparse::matmul(identity, numbers) == numbers).item<bool>());
  CHECK(memory_stats().peak_bytes_in_use - before < 200 * n);
}

TEST_CASE("sparse: a product has gradients for the dense operand and for the stored values") {
  const auto total = [](const Tensor& x) { return sum(sparse::matmul(small(), x)); };
  CHECK(content(grad(total)(ones({3}))) == Content{f32, {3}, {1, 0, -1}});
  CHECK_ERROR(unsupported, "sparse.from_dense",
              grad([](const Tensor& x) { return sum(sparse::from_dense(x)); })(ones({2, 2})));
  CHECK_ERROR(unsupported, "sparse.matmul", grad([](const Tensor& values) {
                return sum(sparse::matmul(small().with_values(values), transpose(small())));
              })(ones({3})));

  for (const DType dtype : dtypes()) {
    if (epsilon_of(dtype) > 1e-10) continue;
    Dice dice(dtype);
    for (const sparse::Matrix& a : each_format(dice.matrix(4, 5, 9), dtype)) {
      const auto loss = [&](const Tensors& x) {
        const sparse::Matrix weighted = a.with_values(x[0]);
        return sum(square(abs(sparse::matmul(transpose(sparse::matmul(weighted, x[1])), weighted))));
      };
      CHECK(check_gradients(loss, Tensors{a.values() / 4, tensor_of(dice.numbers(10), dtype, {5, 2}) / 4}));
    }
  }
}

TEST_CASE("sparse: a compiled function multiplies by a matrix, and sees its values change") {
  const sparse::Matrix a = to_csc(small());
  const auto step = compile([&](const Tensor& x) { return sparse::matmul(a, x + 1) * 2; });
  for (const double factor : {1, 2, 4}) {
    CHECK(content(step(counting({3}))) == Content{f32, {2}, {14 * factor, -18 * factor}});
    a.values() *= 2;
  }
  CHECK_ERROR(unsupported, "sparse.from_dense",
              compile([](const Tensor& x) { return sum(sparse::from_dense(x)); })(ones({2, 2})));
}

TEST_CASE("sparse: threads may meet at the first use of a matrix") {
  Dice dice(f32);
  const Matrix want = dice.matrix(200, 200, 3000);
  const Numbers x = dice.numbers(200);
  const sparse::Matrix a = transpose(sparse_of(transposed(want), f32));
  const Tensor factor = tensor_of(x, f32);
  Tensors products(4);
  {
    std::vector<std::jthread> threads;
    for (Tensor& product : products) threads.emplace_back([&] { product = sparse::matmul(a, factor); });
  }
  for (const Tensor& product : products) CHECK(numbers_of(product) == times(want, x));
}

}  // namespace
}  // namespace numcore::test::plain
