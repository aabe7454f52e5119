// Sorting and searching, in every dtype but the complex ones.
//
// NaN is greater than any number, and the two zeros are equal. Of equal elements, that with the lower index comes
// first.
#pragma once

#include <cstdint>

#include "numcore/tensor.hpp"

namespace numcore {

struct SortOptions {
  ByName by_name = {};
  Int axis = -1;
  bool descending = false;
};

/// The elements in order along an axis.
[[nodiscard]] NUMCORE_API Tensor sort(const Tensor& x, const SortOptions& options = {});
/// The indices from which `sort` takes them, as `i64`.
[[nodiscard]] NUMCORE_API Tensor argsort(const Tensor& x, const SortOptions& options = {});

struct TopkOptions {
  ByName by_name = {};
  Int axis = -1;
  bool largest = true;  ///< Or else the smallest.
};

struct TopkResult {
  Tensor values;
  Tensor indices;
};

/// The `k` largest elements along an axis, the largest first, and their indices.
[[nodiscard]] NUMCORE_API TopkResult topk(const Tensor& x, Int k, const TopkOptions& options = {});

/// On which side of its equals a value goes.
enum class SearchSide : std::uint8_t { left, right };

struct SearchSortedOptions {
  ByName by_name = {};
  SearchSide side = SearchSide::left;
};

/// For each of `values`, the `i64` index before which it would keep the ascending vector `sorted` in order.
[[nodiscard]] NUMCORE_API Tensor searchsorted(const Tensor& sorted, const Tensor& values,
                                              const SearchSortedOptions& options = {});

/// The distinct elements, in an ascending vector. All NaNs count as one. Waits for the device.
[[nodiscard]] NUMCORE_API Tensor unique(const Tensor& x);

struct UniqueCountsResult {
  Tensor values;
  Tensor counts;
};

/// The same, and how often each occurs.
[[nodiscard]] NUMCORE_API UniqueCountsResult unique_counts(const Tensor& x);

}  // namespace numcore
