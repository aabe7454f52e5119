// The samples of the pages on operations and transforms.

#include <iterator>
#include <numbers>

#include "samples.hpp"

namespace numcore::test {
namespace {

TEST_CASE_FIXTURE(Sample, "numpy.md") {
  const random::Generator g(0);
  const Tensor a = any({4, 4});
  const Tensor b = any({4, 4});
  const std::vector<float> values(6);
  capture();
#include "numpy-rows.inc"
  CHECK(contains(printed(), "[["));
}

TEST_CASE_FIXTURE(Sample, "compile.md") {
  capture();
#include "compile-1.inc"
  CHECK(contains(printed(), "result0 f32[1000] = sum(fused"));
  CHECK(near(d, 64));
}

TEST_CASE_FIXTURE(Sample, "gradients.md") {
  {
#include "gradients-1.inc"
    CHECK(near(value, 1));
    CHECK(near(w[0], 0.2));
  }
  {
#include "gradients-2.inc"
    CHECK(near(slope, 12));
    CHECK(near(bend, 12));
  }
#include "gradients-3.inc"
  CHECK(near(ones, 1));
}

TEST_CASE_FIXTURE(Sample, "fft.md") {
  const Tensor signal = ones({1024});
  const Tensor image = any({6, 7});
  const double gains = 0.5;
#include "fft-1.inc"
  CHECK(near(spectrum(0), 32));
  CHECK(near(hertz(-1), 4000));
  CHECK(near(blurred, image / 2));
}

TEST_CASE_FIXTURE(Sample, "indexing.md") {
  const Tensor table = counting({3, 2});
  const Tensor ids = tensor({2, 0});
  const Tensor logits = counting({60});
  const Tensor floor = zeros({2});
  const Tensor groups = tensor({1, 1, 0});
  const Tensor samples = tensor({3.0, 5.0, -1.0});
#include "indexing-1.inc"
  CHECK(near(rows, tensor({{4, 5}, {0, 1}})));
  CHECK(near(tokens, arange(59, 9, -1)));
  CHECK(near(peaks, tensor({0, 5})));
}

TEST_CASE_FIXTURE(Sample, "layers.md") {
  const Tensor x = any({2, 4});
  const Tensor w = eye(4);
  const Tensor b = any({4});
  const Tensor images = ones({1, 2, 5, 5});
  const Tensor filters = ones({3, 2, 3, 3});
  const Tensor q = any({3, 8});
  const Tensor k = any({3, 8});
  const Tensor v = any({3, 8});
#include "layers-1.inc"
  CHECK(near(h, nn::gelu(x + b) + x));
  CHECK(y.shape() == Shape{1, 3, 3, 2});
  CHECK(near(a(0), v(0)));
}

TEST_CASE_FIXTURE(Sample, "nn.md") {
  const Tensor x = ones({4});
  const Tensor residual = ones({4});
  const Tensor gain = full({4}, 3.0);
  const Tensor gate = eye(4);
  const Tensor up = eye(4);
#include "nn-1.inc"
  CHECK(near(stream, 2));
  CHECK(near(y, 9 / (1 + std::exp(-3.0))));
}

TEST_CASE_FIXTURE(Sample, "linalg.md") {
  const Tensor a = any({3, 3}) + 4 * eye(3);
  const Tensor b = any({3});
  const Tensor c = any({3, 2});
#include "linalg-1.inc"
  CHECK(near(matmul(a, x), b));
  CHECK(near(matmul(a, y), c));
  CHECK(near(matmul(u * s, vh), a));
}

TEST_CASE_FIXTURE(Sample, "lowbit.md") {
  const Tensor w = 7 * eye(8);
  const Tensor x = any({2, 8});
  const Tensor down = ones({3, 1, 8});
  const Tensor up = ones({3, 8, 1});
  const Tensor adapter = tensor({2, 0});
#include "lowbit-1.inc"
  CHECK(near(y, 7 * x));
  CHECK(near(update, sum(x, {.axis = 1, .keepdims = true})));
#include "lowbit-2.inc"
  CHECK(near(dequantize(q), w));
}

TEST_CASE_FIXTURE(Sample, "random.md") {
#include "random-1.inc"
  CHECK(std::abs(mean(waits).item<double>() - 7.5) < 0.6);
  CHECK(near(sort(order), arange(10)));
  CHECK(g.offset() == saved.offset + 1'000'000);
}

TEST_CASE_FIXTURE(Sample, "sparse.md") {
  capture();
  {
#include "sparse-1.inc"
    CHECK(near(x, 1));
  }
  {
#include "sparse-2.inc"
    CHECK(near(result.x, 1 / weights));
  }
#include "sparse-3.inc"
  std::istringstream eigenvalues(printed().substr(printed().rfind('[') + 1));
  for (const double wanted : {3, 2, 1}) CHECK(*std::istream_iterator<double>(eigenvalues) == doctest::Approx(wanted));
}

TEST_CASE_FIXTURE(Sample, "special.md") {
  if (!supports(current_device(), f64)) return;
  const Tensor degrees = tensor({2.0});
  const Tensor chi_square = tensor({3.0});
  const Tensor t = tensor({1e6});
  const Tensor theta = tensor({std::numbers::pi / 2});
  const Tensor phi = tensor({1.0});
#include "special-1.inc"
  CHECK(near(p_value, std::exp(-1.5)));
  CHECK(near(s, 0.5));
  CHECK(near(y, -std::polar(std::sqrt(21 / std::numbers::pi) / 8, -1.0)));
}

}  // namespace
}  // namespace numcore::test
