#include "ops/sparse/host/rows.hpp"

#include <algorithm>
#include <numeric>

#include "core/dtype.hpp"
#include "core/log.hpp"
#include "numcore/create.hpp"
#include "numcore/elementwise.hpp"

namespace numcore::sparse {

HostStep::HostStep(std::string_view operation, const Matrix& a) {
  require_untraced(operation);
  constant_.emplace();
  if (a.device().kind() == DeviceKind::cpu) return;
  log(LogLevel::debug, "{}: runs on the host, for a matrix {} with {} entries on {}", operation, a.shape(), a.nnz(),
      a.device());
}

Matrix in_double_on_host(std::string_view operation, const Matrix& a) {
  const Matrix copy = astype(to_csr(a).to(Device()), promote_types(a.dtype(), f64));
  if (const auto bad = first_true(logical_not(isfinite(abs(copy.values()))))) {
    fail(ErrorKind::linalg, "{}: the entry in row {} and column {} is not finite", operation,
         row_of_each(copy)(*bad).item<Index>(), column_of_each(copy)(*bad).item<Index>());
  }
  return copy;
}

Graph graph_of(const Pattern& pattern) {
  return {pattern.width(), elements_of<Index>(pattern.pointers()), elements_of<Index>(pattern.columns())};
}

template <class T>
HostRows<T> host_rows(const Rows& a) {
  Graph graph = graph_of(*a.pattern);
  HostRows<T> rows{graph.width, std::move(graph.pointers), std::vector<Entry<T>>(graph.items.size())};
  std::ranges::transform(graph.items, elements_of<T>(a.values), rows.items.begin(), [](Index column, T value) {
    return Entry<T>{column, value};
  });
  return rows;
}

template <class T>
Tensor vector_on(Device device, DType dtype, const std::vector<T>& elements) {
  return tensor(elements, {elements.size()}, {.dtype = dtype, .device = Device()}).to(device);
}

template <class T>
Rows rows_on(Device device, DType dtype, const HostRows<T>& a) {
  Indices columns(a.items.size());
  std::vector<T> values(a.items.size());
  std::ranges::transform(a.items, columns.begin(), &Entry<T>::column);
  std::ranges::transform(a.items, values.begin(), &Entry<T>::value);
  const DType index_type = Pattern::index_type_for(a.height(), a.width, std::ssize(a.items));
  const Pattern::Arrays arrays{.pointers = vector_on(device, index_type, a.pointers),
                               .columns = vector_on(device, index_type, columns)};
  return {std::make_shared<const Pattern>(a.height(), a.width, arrays), vector_on(device, dtype, values)};
}

template <class T>
HostRows<T> adjoint_of(const HostRows<T>& a) {
  HostRows<T> adjoint{a.height(), Indices(a.width + 1), std::vector<Entry<T>>(a.items.size())};
  for (const Entry<T>& entry : a.items) ++adjoint.pointers[entry.column + 1];
  std::partial_sum(adjoint.pointers.begin(), adjoint.pointers.end(), adjoint.pointers.begin());
  Indices next = adjoint.pointers;
  for (Index row = 0; row < a.height(); ++row) {
    for (const auto& [column, value] : a[row]) adjoint.items[next[column]++] = {row, conjugate(value)};
  }
  return adjoint;
}

Indices identity_order(Index size) {
  Indices order(size);
  std::iota(order.begin(), order.end(), Index{0});
  return order;
}

Indices positions_in(const Indices& order) {
  Indices positions(order.size());
  for (Index position = 0; position < std::ssize(order); ++position) positions[order[position]] = position;
  return positions;
}

template HostRows<double> host_rows(const Rows&);
template HostRows<Complex> host_rows(const Rows&);
template Tensor vector_on(Device, DType, const Indices&);
template Tensor vector_on(Device, DType, const std::vector<double>&);
template Tensor vector_on(Device, DType, const std::vector<Complex>&);
template Rows rows_on(Device, DType, const HostRows<double>&);
template Rows rows_on(Device, DType, const HostRows<Complex>&);
template HostRows<double> adjoint_of(const HostRows<double>&);
template HostRows<Complex> adjoint_of(const HostRows<Complex>&);

}  // namespace numcore::sparse
