// Products that are large enough for the kernels and tiles that a GPU keeps for such.
//
// The operands are small integers, so every sum is exact in any order, and repeat with prime periods, so that a plain
// loop over one period knows every element.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

#include "numcore/vendor.hpp"
#include "support/support.hpp"

namespace numcore::test {
namespace {

using Index = std::int64_t;

constexpr Index row_period = 13;
constexpr Index column_period = 11;

struct Size {
  Index batch;
  Index m;
  Index k;
  Index n;
};

/// Each tile and its edges, a split k, rows that are not aligned, and more tiles than multiprocessors.
std::vector<Size> sizes() {
  if (current_device().kind() != DeviceKind::cuda) return {{1, 200, 520, 328}};
  return {{1, 4200, 1032, 4104}, {1, 1000, 1000, 1000}, {1, 1500, 200, 1400}, {1, 16, 4104, 2056},
          {1, 72, 40000, 80},    {1, 333, 517, 611},    {70, 264, 136, 520}};
}

class Periodic {
 public:
  explicit Periodic(const Size& size) : size_(size), a_(row_period * size.k), b_(column_period * size.k) {
    std::mt19937 dice(static_cast<unsigned>(size.k));
    for (std::vector<float>* values : {&a_, &b_}) {
      for (float& value : *values) value = static_cast<float>(dice() % 5) - 2;
    }
  }

  [[nodiscard]] Tensor a(DType dtype, bool along_k) const { return operand(a_, size_.m, dtype, along_k); }
  [[nodiscard]] Tensor b(DType dtype, bool along_k) const {
    return swapaxes(operand(b_, size_.n, dtype, along_k), 1, 2);
  }

  [[nodiscard]] Tensor product() const {
    std::vector<float> sums(row_period * column_period);
    for (Index at = 0; at < std::ssize(sums); ++at) {
      for (Index k = 0; k < size_.k; ++k)
        sums[at] += a_[at / column_period * size_.k + k] * b_[at % column_period * size_.k + k];
    }
    const Tensor places =
        expand_dims(phases(size_.m, row_period), 2) * column_period + expand_dims(phases(size_.n, column_period), 1);
    return take(tensor(sums), places);
  }

 private:
  /// For each position in each matrix, its place in the period.
  [[nodiscard]] Tensor phases(Index extent, Index period) const {
    return remainder(arange(extent) + expand_dims(arange(size_.batch), 1), period);
  }

  [[nodiscard]] Tensor operand(const std::vector<float>& values, Index extent, DType dtype, bool along_k) const {
    const Tensor lines = astype(tensor(values, {-1, size_.k}), dtype);
    const Tensor x = take(lines, phases(extent, lines.shape()[0]), {.axis = 0});
    return along_k ? x : swapaxes(contiguous(swapaxes(x, 1, 2)), 1, 2);
  }

  Size size_;
  std::vector<float> a_;
  std::vector<float> b_;
};

Index mismatches(const Tensor& got, const Tensor& want) {
  REQUIRE(got.shape() == want.shape());
  return count_nonzero(got != astype(want, got.dtype())).item<Index>();
}

void check_transpositions(DType dtype, Precision precision) {
  if (std::ranges::count(supported_dtypes(), dtype) == 0) return;
  const VendorScope own(UseVendors::never);
  for (const Size& size : sizes()) {
    const Periodic periodic(size);
    const Tensor want = periodic.product();
    for (int orders = 0; orders < 4; ++orders) {
      INFO(dtype, " ", size.m, " by ", size.k, " by ", size.n, " in orders ", orders);
      const Tensor a = periodic.a(dtype, orders % 2 == 0);
      CHECK(mismatches(matmul(a, periodic.b(dtype, orders / 2 == 0), {.precision = precision}), want) == 0);
    }
  }
}

/// Row `query` of one head's attention, over the keys that `sees` lets through.
std::vector<double> plain_attention(const Content& q, const Content& k, const Content& v, Index query,
                                    const std::function<bool(Index)>& sees) {
  const Index width = q.shape[1];
  std::vector<double> sums(width);
  double total = 0;
  for (Index key = 0; key < k.shape[0]; ++key) {
    double score = 0;
    for (Index i = 0; i < width; ++i) score += q.values[query * width + i] * k.values[key * width + i];
    const double weight = sees(key) ? std::exp(score / std::sqrt(width)) : 0;
    for (Index i = 0; i < width; ++i) sums[i] += weight * v.values[key * width + i];
    total += weight;
  }
  for (double& sum : sums) sum /= total;
  return sums;
}

double plain_activation(nn::Activation activation, double x) {
  const auto sigmoid = [](double u) { return 1 / (1 + std::exp(-u)); };
  switch (activation) {
    case nn::Activation::gelu: return x * std::erfc(-x / std::numbers::sqrt2) / 2;
    case nn::Activation::gelu_tanh: return x * sigmoid(std::sqrt(8 / std::numbers::pi) * (x + 0.044715 * x * x * x));
    case nn::Activation::silu: return x * sigmoid(x);
    case nn::Activation::sigmoid: return sigmoid(x);
    default: return std::tanh(x);
  }
}

struct NarrowFloat {
  DType dtype;
  int digits;
  int least_exponent;  ///< Of its normal numbers. The greatest is 1 minus that.

  [[nodiscard]] std::vector<double> normal_numbers() const {
    std::vector<double> numbers;
    for (int exponent = least_exponent; exponent <= 1 - least_exponent; ++exponent) {
      for (int significand = 1 << (digits - 1); significand < 1 << digits; ++significand) {
        for (const int sign : {1, -1}) numbers.push_back(std::ldexp(sign * significand, exponent + 1 - digits));
      }
    }
    return numbers;
  }

  /// Whether `got` is the rounding of a number within a relative `error` of `want`.
  [[nodiscard]] bool is_rounding(double got, double want, double error) const {
    const double half_step = std::ldexp(1, std::max(std::ilogb(got), least_exponent) - digits);
    constexpr double underflow = 0x1p-119;  // A device may flush a subnormal f32 before it is multiplied by about 90.
    return std::isfinite(got) && std::abs(got - want) <= half_step + error * std::abs(want) + underflow;
  }
};

}  // namespace

TEST_CASE("large products of f16 are exact") { check_transpositions(f16, Precision::exact); }
TEST_CASE("large products of bf16 are exact") { check_transpositions(bf16, Precision::exact); }
TEST_CASE("large products of tf32 are exact") { check_transpositions(f32, Precision::tf32); }
TEST_CASE("large products of f32 are exact") { check_transpositions(f32, Precision::exact); }
TEST_CASE("large products of f64 are exact") { check_transpositions(f64, Precision::exact); }

TEST_CASE("large products of fp8 are exact") {
  int turn = 0;
  for (const Size& size : sizes()) {
    INFO(size.m, " by ", size.k, " by ", size.n);
    const Periodic periodic(size);
    const Tensor a = periodic.a(turn % 2 == 0 ? f8e4m3 : f8e5m2, turn != 1);
    const Tensor b = periodic.b(turn / 2 % 2 == 0 ? f8e4m3 : f8e5m2, turn != 2);
    const DType result = std::array{bf16, f32, f16}[turn++ % 3];
    CHECK(mismatches(scaled_matmul(a, b, {.scale_b = 0.25, .dtype = result}), periodic.product() / 4) == 0);
  }
}

TEST_CASE("large products with a bias, an activation and a residual are exact") {
  const VendorScope own(UseVendors::never);
  for (const Size& size : sizes()) {
    const Periodic periodic({1, size.m, size.k, size.n});
    const Tensor bias = remainder(arange(size.n), 7);
    const Tensor residual = remainder(reshape(arange(size.m * size.n), {size.m, size.n}), 17);
    const Tensor want = maximum(periodic.product()(0) + bias, 0) + residual;
    for (const DType dtype : {bf16, f32}) {
      INFO(dtype, " ", size.m, " by ", size.k, " by ", size.n);
      const nn::LinearOptions options{
          .bias = astype(bias, dtype), .activation = nn::Activation::relu, .residual = astype(residual, dtype)};
      CHECK(mismatches(nn::linear(periodic.a(dtype, true)(0), transpose(periodic.b(dtype, true)(0)), options), want) ==
            0);
    }
  }
}

TEST_CASE("a large product's activation is right at every normal 16-bit number") {
  using enum nn::Activation;
  const VendorScope own(UseVendors::never);
  const Index rows = current_device().kind() == DeviceKind::cuda ? 256 : 1;
  for (const NarrowFloat& type : {NarrowFloat{f16, 11, -14}, {bf16, 8, -126}}) {
    const std::vector<double> numbers = type.normal_numbers();
    const Tensor bias = tensor(numbers, {-1}, {.dtype = type.dtype});
    const Tensor x = zeros({rows, 64}, {.dtype = type.dtype});
    const Tensor w = zeros({bias.size(), 64}, {.dtype = type.dtype});
    for (const nn::Activation activation : {gelu, gelu_tanh, silu, sigmoid, tanh}) {
      const Content got = content(nn::linear(x, w, {.bias = bias, .activation = activation})(-1));
      const auto is_right = [&](double argument, double value) {
        return type.is_rounding(value, plain_activation(activation, argument), 0x1p-14);
      };
      const auto wrong = std::ranges::mismatch(numbers, got.values, is_right).in1;
      const std::span from_first_wrong(wrong, numbers.end());
      CHECK_MESSAGE(from_first_wrong.empty(), type.dtype, ": activation ", activation, " at ",
                    from_first_wrong.front());
    }
  }
}

// A stage that is refilled before its last reader is done spoils a few sums, in a few runs of a hundred.
TEST_CASE("a large product is the same each time") {
  const bool is_cuda = current_device().kind() == DeviceKind::cuda;
  const Periodic periodic(sizes().front());
  const Tensor want = periodic.product();
  const VendorScope own(UseVendors::never);
  for (const DType dtype : {f32, f64}) {
    if (std::ranges::count(supported_dtypes(), dtype) == 0) continue;
    const Tensor a = periodic.a(dtype, false);
    const Tensor b = periodic.b(dtype, false);
    for (int run = 0; run < (is_cuda ? 300 : 2); ++run) REQUIRE(mismatches(matmul(a, b), want) == 0);
  }
}

TEST_CASE("large convolutions are exact") {
  const Index side = current_device().kind() == DeviceKind::cuda ? 45 : 9;
  random::Generator generator(2);
  for (const auto& [dtype, images, filters] : {std::tuple<DType, Index, Index>{bf16, 12, 136}, {f16, 2, 40}}) {
    const Tensor x = astype(random::integers(generator, {images, 72, side, side}, -2, 3), dtype);
    const Tensor w = astype(random::integers(generator, {filters, 72, 3, 3}, -2, 3), dtype);
    // Each tap is a product of integers with the shifted images.
    Tensor padded = zeros({images, 72, side + 2, side + 2}, {.dtype = i32});
    padded(slice(), slice(), slice(1, -1), slice(1, -1)).assign(astype(x, i32));
    Tensor want = zeros({images, filters, side * side}, {.dtype = i32});
    for (Index tap = 0; tap < 9; ++tap) {
      const Tensor shifted = padded(slice(), slice(), slice(tap / 3, tap / 3 + side), slice(tap % 3, tap % 3 + side));
      want = want + matmul(astype(w(slice(), slice(), tap / 3, tap % 3), i32), reshape(shifted, {images, 72, -1}));
    }
    CHECK(mismatches(reshape(nn::conv2d(x, w, {.padding = 1}), want.shape()), want) == 0);
  }
}

TEST_CASE("long attention agrees with a plain loop") {
  const Index length = current_device().kind() == DeviceKind::cuda ? 1100 : 140;
  random::Generator generator(3);
  for (const auto& [dtype, width, is_masked] :
       {std::tuple<DType, Index, bool>{bf16, 64, false}, {f16, 128, false}, {f16, 40, true}, {bf16, 104, true}}) {
    const Tensor qkv = random::normal(generator, {3, 16, length, width}, {.dtype = dtype});
    INFO(qkv.dtype(), " of ", qkv.shape());
    nn::AttentionOptions options{.causal = !is_masked};
    if (is_masked) options.mask = remainder(arange(length), 3) != 1;
    const Content got = content(nn::attention(qkv(0), qkv(1), qkv(2), options)(-1));
    const std::array operands{content(qkv(0, -1)), content(qkv(1, -1)), content(qkv(2, -1))};
    for (Index query = length - 1; query >= 0; query -= 23) {
      const std::vector<double> want =
          plain_attention(operands[0], operands[1], operands[2], query,
                          [&, masks = is_masked](Index key) { return masks ? key % 3 != 1 : key <= query; });
      // A weight and the result are each rounded once, and the values are of order 1.
      const double bound = 2 * (dtype == f16 ? 0x1p-10 : 0x1p-7);
      CHECK(std::equal(want.begin(), want.end(), got.values.begin() + query * width,
                       [&](double a, double b) { return std::abs(a - b) <= bound; }));
    }
  }
}

TEST_CASE("large factorisations, whose updates are such products, solve their systems") {
  const Index order = current_device().kind() == DeviceKind::cuda ? 2600 : 300;
  const VendorScope own(UseVendors::never);
  random::Generator generator(1);
  for (const DType dtype : {f32, f64}) {
    if (std::ranges::count(supported_dtypes(), dtype) == 0) continue;
    const Tensor noise = random::normal(generator, {order, order}, {.dtype = dtype});
    const Tensor a = noise + transpose(noise) + eye(order) * 400;
    const Tensor b = sum(a, {.axis = 1});
    for (const Tensor& x : {linalg::solve(flip(a, 0), flip(b, 0)), linalg::cho_solve(linalg::cholesky(a), b),
                            linalg::qr_solve(linalg::qr(a), b)}) {
      CHECK(max(abs(x - 1)).item<double>() < 100 * (dtype == f32 ? 0x1p-23 : 0x1p-52));
    }
  }
}

}  // namespace numcore::test
