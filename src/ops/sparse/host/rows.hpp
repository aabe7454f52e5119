// Sparse matrices in the host's vectors, for the set-up that runs there. Values are `double` or `Complex`.
#pragma once

#include <complex>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "ops/sparse/matrix.hpp"

namespace numcore::sparse {

using Index = std::int64_t;
using Indices = std::vector<Index>;
using Complex = std::complex<double>;

inline constexpr Index none = -1;

/// Unlike `std::conj`, it leaves a real number real.
[[nodiscard]] inline double conjugate(double x) { return x; }
[[nodiscard]] inline Complex conjugate(Complex z) { return std::conj(z); }

/// A list for each row. They are written one after another.
template <class Item>
struct Lists {
  Index width = 0;
  Indices pointers = {0};
  std::vector<Item> items = {};

  [[nodiscard]] Index height() const { return std::ssize(pointers) - 1; }
  [[nodiscard]] std::span<const Item> operator[](Index row) const {
    return {items.data() + pointers[row], items.data() + pointers[row + 1]};
  }
  [[nodiscard]] std::span<Item> operator[](Index row) {
    return {items.data() + pointers[row], items.data() + pointers[row + 1]};
  }
  void end_row() { pointers.push_back(std::ssize(items)); }
};

template <class T>
struct Entry {
  Index column;
  T value;
};

template <class T>
using HostRows = Lists<Entry<T>>;
/// A pattern alone.
using Graph = Lists<Index>;

/// Work that runs on the host whatever the matrix's device. It is logged, and until the scope ends no transform sees
/// it.
class HostStep {
 public:
  [[nodiscard]] HostStep(std::string_view operation, const Matrix& a);

 private:
  std::optional<Untraced> constant_;
};

/// A copy as a CSR of `f64` or `c128` on the CPU. An entry that is not finite is a `linalg` error.
[[nodiscard]] Matrix in_double_on_host(std::string_view operation, const Matrix& a);

/// Calls `body<T>()` with the host's type for values of `dtype`.
template <class Body>
auto with_host_type(DType dtype, const Body& body) {
  return is_complex(dtype) ? body.template operator()<Complex>() : body.template operator()<double>();
}

/// The host converts them, since the device may have no 64-bit floats.
template <class T>
[[nodiscard]] std::vector<T> elements_of(const Tensor& x) {
  return x.to(Device()).to_vector<T>();
}
[[nodiscard]] Graph graph_of(const Pattern& pattern);
template <class T>
[[nodiscard]] HostRows<T> host_rows(const Rows& a);

template <class T>
[[nodiscard]] Tensor vector_on(Device device, DType dtype, const std::vector<T>& elements);
template <class T>
[[nodiscard]] Rows rows_on(Device device, DType dtype, const HostRows<T>& a);

/// The conjugate transpose, whose rows have ascending columns.
template <class T>
[[nodiscard]] HostRows<T> adjoint_of(const HostRows<T>& a);

/// 0, 1, 2 ...
[[nodiscard]] Indices identity_order(Index size);
/// The position in `order` of each number.
[[nodiscard]] Indices positions_in(const Indices& order);

}  // namespace numcore::sparse
