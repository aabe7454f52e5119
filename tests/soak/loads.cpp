#include "loads.hpp"

#include <array>
#include <stdexcept>
#include <string>

#include "numcore/numcore.hpp"

namespace numcore::soak {
namespace {

void require(const char* load, bool holds) {
  if (!holds) throw std::runtime_error(std::string(load) + " gave a wrong result");
}

void require_near(const char* load, const Operand& got, const Operand& wanted) {
  require(load, all(isclose(got, wanted, {.rtol = 1e-3, .atol = 1e-3})).item<bool>());
}

Tensor spread(const Tensor& x) { return sum(square(x - mean(x)), {.axis = 1}); }

void run_dense(const Tensor& x) {
  const Tensor identity = eye(x.shape()[0]);
  require_near("elementwise", square(sin(x)) + square(cos(x)), 1);
  require_near("scan", cumsum(x, {.axis = 0})(-1), sum(x, {.axis = 0}));
  require_near("sort", take_along_axis(x, argsort(x), 1), sort(x));
  require_near("softmax", sum(nn::softmax(x), {.axis = 1}), 1);
  require_near("fft", real(fft::ifft(fft::fft(x))), x);
  const Tensor definite = matmul(x, transpose(x)) / x.shape()[0] + identity;
  require_near("solve", matmul(definite, linalg::solve(definite, x)), x);
}

void run_sparse(const Tensor& x) {
  const std::int64_t order = x.shape()[0];
  const sparse::Matrix a = sparse::from_dense(4 * eye(order) - eye(order, {.k = 1}) - eye(order, {.k = -1}));
  require_near("cg", sparse::matmul(a, sparse::cg(a, x(0), {.rtol = 1e-5}).x), x(0));
  require_near("sparse.solve", sparse::matmul(a, sparse::solve(a, x(0))), x(0));
}

void run_transforms(const Tensor& x, const SharedFunction& shared) {
  require_near("grad", grad([](const Tensor& y) { return sum(sin(y)); })(x), cos(x));
  const auto own = compile(spread);
  for (int call = 0; call < 3; ++call) require_near("compile", own(x), shared(x));
}

void run_faults(const Tensor& x) {
  require("a bad shape", !attempt([&] { return x + ones({x.size() + 1}); }));
  require("a bad index", !attempt([&] { return take(x, tensor({x.size()})); }));
}

}  // namespace

SharedFunction shared_function() { return compile(spread); }

void run_loads(std::uint64_t turn, const std::filesystem::path& file, const SharedFunction& shared) {
  constexpr std::array orders{5, 24, 37, 64};
  const int order = orders[turn % orders.size()];
  const Tensor x = random::normal(random::Generator(turn), {order, order});
  run_dense(x);
  run_sparse(x);
  run_transforms(x, shared);
  run_faults(x);

  io::save(file, x);
  require_near("a file", io::load(file), x);

  // Blocks of ever other sizes, through a stream that does not last.
  const StreamScope scope{Stream()};
  const std::uint64_t length = 1 + turn * 7919 % 300'000;
  require_near("a copy", sum(pinned_copy(ones({length})).to(x.device())), length);
}

}  // namespace numcore::soak
