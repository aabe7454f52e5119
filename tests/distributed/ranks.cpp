#include "ranks.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <random>

namespace numcore::test {
namespace {

std::complex<double> combine(Reduction reduction, std::complex<double> a, std::complex<double> b) {
  switch (reduction) {
    case Reduction::prod: return a * b;
    case Reduction::max: return std::max(a.real(), b.real());
    case Reduction::min: return std::min(a.real(), b.real());
    default: return a + b;
  }
}

Tensor host_tensor(const Numbers& numbers, const Shape& shape, DType dtype) {
  const Tensor exact = tensor(numbers, shape, {.device = Device()});
  return astype(is_complex(dtype) ? exact : real(exact), dtype);
}

}  // namespace

Holdings::Holdings(int ranks, const Shape& shape, DType dtype, std::uint64_t seed)
    : shape_(shape), dtype_(dtype), seed_(seed) {
  std::mt19937_64 engine(seed);
  const bool has_sign = dtype != bool_ && !is_unsigned_integer(dtype);
  const auto draw = [&] {
    return static_cast<double>(std::uniform_int_distribution(has_sign ? -2 : 0, dtype == bool_ ? 1 : 2)(engine));
  };
  numbers_.assign(ranks, Numbers(std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies<>())));
  for (Numbers& numbers : numbers_) {
    for (auto& number : numbers) number = {draw(), is_complex(dtype) ? draw() : 0};
  }
}

Tensor Holdings::on_host(int rank) const { return host_tensor(of(rank), shape_, dtype_); }

Tensor Holdings::strided(int rank) const {
  const Tensor x = on_host(rank);
  const Device device = current_device();
  switch ((seed_ + rank) % 4) {
    case 0: return transpose(contiguous(transpose(x)).to(device));
    case 1: return flip(contiguous(flip(x)).to(device));
    case 2: return stack({zeros_like(x), x}, {.axis = -1}).to(device)(ellipsis, 1);
    default: return stack({zeros_like(x), x}).to(device)(1);
  }
}

Numbers Holdings::reduced(Reduction reduction) const {
  Numbers result = of(0);
  for (std::size_t i = 0; i < result.size(); ++i) {
    for (std::size_t rank = 1; rank < numbers_.size(); ++rank) {
      result[i] = combine(reduction, result[i], numbers_[rank][i]);
    }
    if (reduction == Reduction::mean) result[i] /= static_cast<double>(numbers_.size());
  }
  return result;
}

Numbers Holdings::gathered() const {
  Numbers result;
  for (const Numbers& numbers : numbers_) result.insert(result.end(), numbers.begin(), numbers.end());
  return result;
}

Numbers Holdings::dealt(int rank) const {
  Numbers result;
  for (const Numbers& numbers : numbers_) std::ranges::copy(block(numbers, rank), std::back_inserter(result));
  return result;
}

Numbers Holdings::block(const Numbers& numbers, int rank) const {
  const auto length = static_cast<std::ptrdiff_t>(numbers.size() / numbers_.size());
  return {numbers.begin() + rank * length, numbers.begin() + (rank + 1) * length};
}

void Holdings::expect(const Tensor& result, const Shape& shape, const Numbers& numbers, bool is_mean) const {
  CHECK(result.device() == current_device());
  CHECK(result.dtype() == dtype_);
  CHECK(result.shape() == shape);
  const Numbers found = result.to(Device()).to_vector<std::complex<double>>();
  const Numbers wanted = host_tensor(numbers, shape, dtype_).to_vector<std::complex<double>>();
  const double two_ulps = dtype_ == f64 || dtype_ == c128 ? 0x1p-51 : 0x1p-22;
  const double tolerance = is_mean ? two_ulps : 0;
  CHECK(std::ranges::equal(found, wanted, [&](auto a, auto b) { return std::abs(a - b) <= tolerance * std::abs(b); }));
}

Shape stacked(int count, Shape shape) {
  shape.insert(0, count);
  return shape;
}

}  // namespace numcore::test
