// The factorisations that run on the device, judged by their residuals, orthogonality and structure.

#include <algorithm>
#include <limits>

#include "numcore/vendor.hpp"
#include "support/plain_matrix.hpp"

namespace numcore::test {
namespace {

using Index = std::int64_t;

struct Sample {
  DType dtype;
  Index rows;
  Index columns;
  Kind kind;
};

/// Every kind and dtype for one kernel's matrices and for blocked ones, and then both sides of each block's size.
void for_each_sample(bool only_square, const std::function<void(const Sample&)>& test) {
  const std::vector<DType> dtypes = linalg_dtypes();
  std::vector<Sample> samples;
  for (const DType dtype : dtypes) {
    for (const Kind kind : all_kinds) {
      for (const Index order : {7, 37}) samples.push_back({dtype, order, order, kind});
    }
    for (const Index order : {0, 1, 2, 16, 17, 24, 25, 32, 33}) samples.push_back({dtype, order, order, Kind::random});
    if (only_square) continue;
    for (const auto& [rows, columns] : {std::pair{9, 4}, {70, 35}, {90, 1}, {5, 0}}) {
      samples.push_back({dtype, rows, columns, Kind::random});
      samples.push_back({dtype, columns, rows, Kind::low_rank});
    }
  }
  for (const Index order : {63, 64, 65, 127, 128, 129}) {
    samples.push_back({dtypes[order % dtypes.size()], order, order, order % 2 == 0 ? Kind::graded : Kind::random});
  }
  for (const Index order : {256, 257}) samples.push_back({f32, order, order, Kind::random});
  for (const Sample& sample : samples) {
    INFO(sample.dtype, " ", sample.rows, " by ", sample.columns, " of kind ", static_cast<int>(sample.kind));
    test(sample);
  }
}

Tensor tensor_of(const Sample& s) { return make_matrix(s.dtype, s.rows, s.columns, s.kind).as(s.dtype); }

bool is_sorted(const Tensor& values, double direction) {
  return std::ranges::is_sorted(values.to_vector<double>(), {}, [=](double x) { return direction * x; });
}

/// The most that `work` holds at once beyond what it returns, in sizes of `a`.
double workspace_of(const Tensor& a, const std::function<Tensors()>& work) {
  synchronize();
  reset_peak_memory();
  const Tensors results = work();
  synchronize();
  const MemoryStats stats = memory_stats();
  return static_cast<double>(stats.peak_bytes_in_use - stats.bytes_in_use) /
         static_cast<double>(a.size() * size_of(a.dtype()));
}

}  // namespace

TEST_CASE("lu gives a permutation, a unit lower triangle of bounded elements and an upper one") {
  for_each_sample(false, [](const Sample& s) {
    const Tensor a = tensor_of(s);
    const auto [p, l, u] = linalg::lu(a);
    CHECK(error_ratio(Plain(l) * u, Plain(p).adjoint() * a, s.dtype) < ratio_limit);
    CHECK(unitary_ratio(p, s.dtype) == 0);
    CHECK((Plain(l).adjoint().is_upper() && Plain(u).is_upper()));
    CHECK(all(diagonal(l) == 1).item<bool>());
    CHECK(all(abs(l) < 1.42).item<bool>());
  });
}

TEST_CASE("cholesky reads the lower triangle alone") {
  for_each_sample(true, [](const Sample& s) {
    if (s.kind == Kind::low_rank || s.kind == Kind::zero) return;
    const Tensor a = make_definite(s.dtype, s.rows, s.kind).as(s.dtype);
    const Tensor is_upper = triu(ones(a.shape(), {.dtype = bool_}), 1);
    const Plain l = linalg::cholesky(where(is_upper, std::numeric_limits<double>::quiet_NaN(), a));
    CHECK(error_ratio(l * l.adjoint(), a, s.dtype) < ratio_limit);
    CHECK(l.adjoint().is_upper());
  });
}

TEST_CASE("qr gives orthonormal columns and a triangle") {
  for_each_sample(false, [](const Sample& s) {
    const Tensor a = tensor_of(s);
    for (const auto mode : {linalg::QrMode::reduced, linalg::QrMode::complete}) {
      const auto [q, r] = linalg::qr(a, {.mode = mode});
      CHECK(q.shape() == Shape{s.rows, mode == linalg::QrMode::complete ? s.rows : std::min(s.rows, s.columns)});
      CHECK(error_ratio(Plain(q) * r, a, s.dtype) < ratio_limit);
      CHECK(unitary_ratio(q, s.dtype) < ratio_limit);
      CHECK(Plain(r).is_upper());
      if (s.rows <= s.columns) break;
    }
  });
}

TEST_CASE("eigh gives ascending values and orthonormal vectors") {
  for_each_sample(true, [](const Sample& s) {
    const Plain b =
        s.kind == Kind::random ? make_matrix(s.dtype, s.rows, s.rows) : make_definite(s.dtype, s.rows, s.kind);
    const Tensor a = (b + b.adjoint()).as(s.dtype);
    const auto [w, v] = linalg::eigh(tril(a));
    CHECK(error_ratio(Plain(v * w) * Plain(v).adjoint(), a, s.dtype) < ratio_limit);
    CHECK(unitary_ratio(v, s.dtype) < ratio_limit);
    CHECK(is_sorted(w, 1));
    CHECK(error_ratio(linalg::eigvalsh(a), w, s.dtype) < ratio_limit);
  });
}

TEST_CASE("svd gives descending values and orthonormal vectors") {
  for_each_sample(false, [](const Sample& s) {
    const Tensor a = tensor_of(s);
    const Index count = std::min(s.rows, s.columns);
    for (const bool is_full : {true, false}) {
      const auto [u, values, vh] = linalg::svd(a, {.full_matrices = is_full});
      CHECK(u.shape() == Shape{s.rows, is_full ? s.rows : count});
      CHECK(vh.shape() == Shape{is_full ? s.columns : count, s.columns});
      const Plain left = u(slice(), slice(0, count)) * values;
      CHECK(error_ratio(left * Plain(vh).corner(count, s.columns), a, s.dtype) < ratio_limit);
      CHECK(unitary_ratio(u, s.dtype) < ratio_limit);
      CHECK(unitary_ratio(Plain(vh).adjoint(), s.dtype) < ratio_limit);
      CHECK((is_sorted(values, -1) && all(values >= 0).item<bool>()));
      CHECK(error_ratio(linalg::svdvals(a), values, s.dtype) < ratio_limit);
      if (s.rows == s.columns) break;
    }
  });
}

TEST_CASE("matrices that are already banded, with values that nearly coincide, keep their vectors orthogonal") {
  // Wilkinson's matrices, glued by small elements.
  for (const DType dtype : linalg_dtypes()) {
    for (const long double glue : {0.0L, 1e-14L, 1e-6L, 1.0L}) {
      const Tensor a = Plain(63, 63, [=](Index i, Index j) -> long double {
                         if (i == j) return std::abs(i % 21 - 10);
                         return std::abs(i - j) != 1 ? 0 : std::max(i, j) % 21 == 0 ? glue : 1;
                       }).as(dtype);
      const auto [w, v] = linalg::eigh(a);
      CHECK(error_ratio(Plain(v * w) * Plain(v).adjoint(), a, dtype) < ratio_limit);
      CHECK(unitary_ratio(v, dtype) < ratio_limit);
      const auto [u, s, vh] = linalg::svd(triu(a));
      CHECK(error_ratio(Plain(u * s) * vh, triu(a), dtype) < ratio_limit);
      CHECK(std::max(unitary_ratio(u, dtype), unitary_ratio(vh, dtype)) < ratio_limit);
    }
  }
}

TEST_CASE("polar gives a unitary factor and a semidefinite one") {
  for (const DType dtype : linalg_dtypes()) {
    for (const Index rows : {6, 40}) {
      const Tensor a = make_matrix(dtype, rows, 6).as(dtype);
      const auto [u, p] = linalg::polar(a);
      CHECK(error_ratio(Plain(u) * p, a, dtype) < ratio_limit);
      CHECK(unitary_ratio(u, dtype) < ratio_limit);
      CHECK(error_ratio(Plain(p) * p, Plain(a).adjoint() * a, dtype) < ratio_limit);
      CHECK(all(linalg::eigvalsh(p) > 0).item<bool>());
    }
  }
}

TEST_CASE("one member of a batch that is not finite spoils no other") {
  for (const Index order : {5, 40}) {
    for (const double bad : {std::numeric_limits<double>::quiet_NaN(), std::numeric_limits<double>::infinity()}) {
      const Tensor good = make_definite(f32, order, Kind::random).as(f32);
      const Tensor a = stack({good, good, good});
      a(1, 3, 2).assign(bad);
      for (const Tensor& values : {linalg::eigh(a).values, linalg::svd(a).s, linalg::eigvalsh(a), linalg::svdvals(a)}) {
        CHECK(all(isnan(values(1))).item<bool>());
        const Plain want(order, 1, [&](Index i, Index) { return 2 - static_cast<long double>(i) / order; });
        CHECK(error_ratio(-sort(-values(2)), want, f32) < ratio_limit);
      }
      for (const Tensor& factor : {linalg::qr(a).r, linalg::lu_factor(a).factors}) {
        CHECK(content(all(isfinite(factor), {.axis = {1, 2}})) == Content{bool_, {3}, {1, 0, 1}});
      }
      CHECK_ERROR(linalg, "matrix 1 of the batch is not positive definite", linalg::cholesky(a));
    }
  }
}

TEST_CASE("cholesky names the member and the pivot that fail") {
  for (const Index order : {6, 150}) {
    const Tensor a = broadcast_to(eye(order), {2, 2, order, order}).clone();
    a(1, 0, order - 2, order - 2).assign(-1);
    CHECK_ERROR(linalg, "matrix 2 of the batch is not positive definite: pivot " + std::to_string(order - 2),
                linalg::cholesky(a));
  }
  CHECK_ERROR(shape, "takes square matrices", linalg::cholesky(ones({2, 3})));
  CHECK_ERROR(shape, "takes matrices", linalg::qr(ones({3})));
}

TEST_CASE("a factorisation takes at most four times its input as workspace") {
  if (current_device().kind() == DeviceKind::cpu) {
    MESSAGE("skipped: the CPU's statistics leave out a kernel's temporaries");
    return;
  }
  const VendorScope own(UseVendors::never);
  for (const Index rows : {384, 1100}) {
    const Tensor a = make_matrix(f32, rows, 384).as(f32);
    CHECK(workspace_of(a, [&] { return Tensors{linalg::lu_factor(a).factors}; }) <= 4);
    CHECK(workspace_of(a, [&] { return Tensors{linalg::svdvals(a)}; }) <= 4);
    CHECK(workspace_of(a, [&] {
            const auto [q, r] = linalg::qr(a);
            return Tensors{q, r};
          }) <= 4);
    CHECK(workspace_of(a, [&] {
            const auto [u, s, vh] = linalg::svd(a, {.full_matrices = false});
            return Tensors{u, s, vh};
          }) <= 4);
  }
  const Tensor a = make_definite(f32, 384, Kind::random).as(f32);
  CHECK(workspace_of(a, [&] { return Tensors{linalg::cholesky(a)}; }) <= 4);
  CHECK(workspace_of(a, [&] { return Tensors{linalg::eigvalsh(a)}; }) <= 4);
  CHECK(workspace_of(a, [&] { return Tensors{linalg::eigh(a).vectors}; }) <= 4);
}

}  // namespace numcore::test
