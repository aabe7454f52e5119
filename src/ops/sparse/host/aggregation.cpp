#include "ops/sparse/host/aggregation.hpp"

#include <algorithm>

#include "ops/sparse/host/rows.hpp"

namespace numcore::sparse {
namespace {

template <class T>
HostRows<T> strong_couplings(const HostRows<T>& a, double strength) {
  HostRows<T> strong{a.width};
  strong.items.reserve(a.items.size());
  for (Index row = 0; row < a.height(); ++row) {
    double strongest = 0;
    for (const auto& [column, value] : a[row]) {
      if (column != row) strongest = std::max(strongest, std::abs(value));
    }
    const auto counts = [&](const Entry<T>& entry) {
      return entry.column != row && entry.value != T{} && std::abs(entry.value) >= strength * strongest;
    };
    T diagonal{};
    for (const Entry<T>& entry : a[row]) {
      if (!counts(entry)) diagonal += entry.value;
      if (counts(entry) && entry.column < row) strong.items.push_back(entry);
    }
    strong.items.push_back({row, diagonal});
    for (const Entry<T>& entry : a[row]) {
      if (counts(entry) && entry.column > row) strong.items.push_back(entry);
    }
    strong.end_row();
  }
  return strong;
}

/// An unknown whose neighbours are all free founds an aggregate with them. Each of the rest then joins the one that it
/// is most strongly coupled to.
template <class T>
HostRows<T> membership_of(const HostRows<T>& strong) {
  HostRows<T> membership;
  Indices founded(strong.height(), none);
  const auto is_free = [&](const Entry<T>& entry) { return founded[entry.column] == none; };
  for (Index row = 0; row < strong.height(); ++row) {
    if (strong[row].size() == 1 || !std::ranges::all_of(strong[row], is_free)) continue;
    for (const Entry<T>& entry : strong[row]) founded[entry.column] = membership.width;
    ++membership.width;
  }
  const auto pull = [&](const Entry<T>& entry) { return is_free(entry) ? 0 : std::abs(entry.value); };
  for (Index row = 0; row < strong.height(); ++row) {
    const Index own = founded[founded[row] != none ? row : std::ranges::max_element(strong[row], {}, pull)->column];
    if (own != none) membership.items.push_back({own, 1});
    membership.end_row();
  }
  return membership;
}

}  // namespace

Aggregation aggregate(const Rows& a, double strength) {
  const DType dtype = a.values.dtype();
  return with_host_type(dtype, [&]<class T>() {
    const HostRows<T> strong = strong_couplings(host_rows<T>(a), strength);
    return Aggregation{rows_on(Device(), dtype, strong), rows_on(Device(), dtype, membership_of(strong))};
  });
}

}  // namespace numcore::sparse
