#include "support/plain_tensor.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <set>

#include "numcore/create.hpp"

namespace numcore::test {
namespace {

__extension__ using Bits = unsigned __int128;

Whole wrapped(Bits bits) { return static_cast<Whole>(bits); }
Bits bits_of(Whole x) { return static_cast<Bits>(x); }

struct FloatFormat {
  int digits;
  double largest;
};

FloatFormat format_of(DType dtype) {
  constexpr double exact_in_f32 = 1 << 24;
  switch (dtype) {
    case f8e4m3: return {4, 448};
    case f8e5m2: return {3, 57344};
    case f16: return {11, 65504};
    case bf16: return {8, exact_in_f32};
    default: return {24, exact_in_f32};
  }
}

Whole rounded(Whole x, FloatFormat format) {
  const auto value = static_cast<double>(x);
  if (std::abs(value) > format.largest) throw Undecided();
  int exponent = 0;
  const double fraction = std::frexp(value, &exponent);
  return static_cast<Whole>(std::ldexp(std::nearbyint(std::ldexp(fraction, format.digits)), exponent - format.digits));
}

int kind_of(DType dtype) { return dtype == bool_ ? 0 : is_integer(dtype) ? 1 : is_float(dtype) ? 2 : 3; }

void for_each_index(const Coordinates& shape, const std::function<void(const Coordinates&)>& visit) {
  constexpr std::int64_t most_elements = 20'000;
  std::int64_t count = 1;
  for (const std::int64_t extent : shape) count *= extent;
  if (count > most_elements) throw Undecided();
  Coordinates at(shape.size());
  for (std::int64_t number = 0; number < count; ++number) {
    visit(at);
    for (std::size_t axis = shape.size(); axis-- > 0;) {
      if (++at[axis] < shape[axis]) break;
      at[axis] = 0;
    }
  }
}

}  // namespace

Exact operator+(const Exact& a, const Exact& b) {
  return {wrapped(bits_of(a.re) + bits_of(b.re)), wrapped(bits_of(a.im) + bits_of(b.im))};
}

Exact operator-(const Exact& a, const Exact& b) { return a + Exact{-1} * b; }

Exact operator*(const Exact& a, const Exact& b) {
  return {wrapped(bits_of(a.re) * bits_of(b.re) - bits_of(a.im) * bits_of(b.im)),
          wrapped(bits_of(a.re) * bits_of(b.im) + bits_of(a.im) * bits_of(b.re))};
}

Exact in_dtype(const Exact& x, DType dtype) {
  if (dtype == bool_) return {x == Exact{} ? 0 : 1};
  if (!is_integer(dtype)) return {rounded(x.re, format_of(dtype)), rounded(x.im, format_of(dtype))};
  const std::size_t unused = 128 - 8 * size_of(dtype);
  const Bits high = bits_of(x.re) << unused;
  return {is_signed_integer(dtype) ? wrapped(high) >> unused : wrapped(high >> unused)};
}

DType promoted(DType a, DType b) {
  if (a == b) return a;
  if (kind_of(a) != kind_of(b)) {
    const DType higher = kind_of(a) > kind_of(b) ? a : b;
    return higher == c64 && (a == f64 || b == f64) ? c128 : higher;
  }
  if (size_of(a) < size_of(b)) std::swap(a, b);
  if (is_float(a) && size_of(a) == size_of(b)) return size_of(a) == 1 ? f16 : f32;
  if (is_unsigned_integer(a) == is_unsigned_integer(b) || (is_signed_integer(a) && size_of(a) > size_of(b))) return a;
  return size_of(a) == 1 ? i16 : size_of(a) == 2 ? i32 : size_of(a) == 4 ? i64 : f64;
}

PlainTensor::PlainTensor(DType dtype, const Coordinates& shape, const std::function<Exact(const Coordinates&)>& element)
    : dtype_(dtype), shape_(shape), storage_(std::make_shared<std::vector<Exact>>()) {
  for_each_index(shape, [&](const Coordinates& at) {
    places_.push_back(storage_->size());
    storage_->push_back(in_dtype(element(at), dtype));
  });
}

std::size_t PlainTensor::place_of(const Coordinates& at) const {
  std::int64_t number = 0;
  for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
    number = number * shape_[axis] + (shape_[axis] == 1 ? 0 : at[at.size() - shape_.size() + axis]);
  }
  return places_.at(number);
}

PlainTensor PlainTensor::view(const Coordinates& shape, const std::function<Coordinates(Coordinates)>& source) const {
  PlainTensor result = *this;
  result.shape_ = shape;
  result.places_.clear();
  for_each_index(shape, [&](const Coordinates& at) { result.places_.push_back(place_of(source(at))); });
  return result;
}

PlainTensor PlainTensor::clone() const {
  return {dtype_, shape_, [&](const Coordinates& at) { return (*this)[at]; }};
}

bool PlainTensor::repeats_elements() const { return std::set(places_.begin(), places_.end()).size() < places_.size(); }

void PlainTensor::assign(const PlainTensor& source) const {
  const PlainTensor before(dtype_, shape_, [&](const Coordinates& at) { return source[at]; });
  for_each_index(shape_, [&](const Coordinates& at) { (*this)[at] = before[at]; });
}

std::vector<Exact> PlainTensor::elements() const {
  std::vector<Exact> all;
  for (const std::size_t place : places_) all.push_back((*storage_)[place]);
  return all;
}

Coordinates broadcast_shape(Coordinates a, Coordinates b) {
  if (a.size() < b.size()) std::swap(a, b);
  b.insert(b.begin(), a.size() - b.size(), 1);
  for (std::size_t axis = 0; axis < a.size(); ++axis) {
    if (a[axis] == 1) a[axis] = b[axis];
    if (b[axis] != 1 && b[axis] != a[axis]) throw Undecided();
  }
  return a;
}

Tensor to_tensor(const PlainTensor& x) {
  std::vector<Scalar> numbers;
  for (const auto& [re, im] : x.elements()) {
    if (is_complex(x.dtype())) {
      numbers.emplace_back(std::complex(static_cast<double>(re), static_cast<double>(im)));
    } else {
      numbers.push_back(re < 0 ? Scalar(static_cast<std::int64_t>(re)) : Scalar(static_cast<std::uint64_t>(re)));
    }
  }
  return tensor(std::span<const Scalar>(numbers), x.shape(), {.dtype = x.dtype()});
}

bool matches(const Tensor& got, const PlainTensor& wanted) {
  if (got.dtype() != wanted.dtype() || got.shape() != Shape(wanted.shape())) return false;
  const Tensor on_host = got.to(Device());
  if (is_integer(got.dtype())) {
    return std::ranges::equal(on_host.to_vector<std::int64_t>(), wanted.elements(),
                              [](std::int64_t a, const Exact& b) { return a == static_cast<std::int64_t>(b.re); });
  }
  return std::ranges::equal(on_host.to_vector<std::complex<double>>(), wanted.elements(),
                            [](std::complex<double> a, const Exact& b) {
                              return a == std::complex(static_cast<double>(b.re), static_cast<double>(b.im));
                            });
}

}  // namespace numcore::test
