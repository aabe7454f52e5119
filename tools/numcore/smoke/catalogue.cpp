#include "smoke/catalogue.hpp"

#include <optional>
#include <set>

#include "numcore/registry.hpp"

// Whatever the build's flags, a primitive that is missing from the switch below stops it.
#pragma GCC diagnostic error "-Wswitch"

namespace numcore::tool::smoke {
namespace {

using diagnostics::Primitive;

/// Nothing for a value past the last primitive.
std::optional<Cases> cases_of(Primitive primitive) {
  const auto from = [](auto... adders) {
    Cases cases;
    (adders(cases), ...);
    return cases;
  };
  switch (primitive) {
    case Primitive::map:
      return from(add_map_cases, add_conversion_cases, add_creation_cases, add_fused_cases, add_activation_cases,
                  add_special_cases);
    case Primitive::copy: return from(add_copy_cases);
    case Primitive::gather: return from(add_gather_cases);
    case Primitive::reduce: return from(add_reduce_cases, add_fused_reduce_cases, add_pool_cases);
    case Primitive::scan: return from(add_scan_cases);
    case Primitive::matmul: return from(add_matmul_cases, add_scaled_cases);
    case Primitive::random: return from(add_random_cases);
    case Primitive::fourier: return from(add_fourier_cases);
    case Primitive::factorize: return from(add_factorize_cases);
    case Primitive::scatter: return from(add_scatter_cases);
    case Primitive::sort: return from(add_sort_cases, add_order_statistic_cases);
    case Primitive::compact: return from(add_compact_cases);
    case Primitive::search: return from(add_search_cases);
    case Primitive::distance: return from(add_distance_cases, add_semiring_cases);
    case Primitive::lowbit: return from(add_lowbit_cases);
    case Primitive::convolution: return from(add_convolution_cases);
    case Primitive::attention: return from(add_attention_cases);
    case Primitive::normalize: return from(add_normalize_cases);
    case Primitive::sparse: return from(add_sparse_cases);
  }
  return std::nullopt;
}

}  // namespace

void Cases::add(Case test, bool also_specialized) {
  if (also_specialized) cases_.push_back(test);
  test.specialized = also_specialized;
  cases_.push_back(std::move(test));
}

void Cases::repeat_for_vendors() {
  for (Case test : std::vector(cases_)) {
    test.by_vendor = true;
    if (is_inexact(test.result) && size_of(test.result) > 1 && !test.specialized) cases_.push_back(std::move(test));
  }
}

std::vector<Section> catalogue() {
  std::vector<Section> sections;
  while (true) {
    const auto primitive = static_cast<Primitive>(sections.size());
    std::optional<Cases> cases = cases_of(primitive);
    if (!cases) return sections;
    sections.push_back({primitive, std::move(*cases)});
  }
}

std::vector<std::string_view> unchecked_functions(std::span<const Section> sections) {
  std::set<std::string_view> called{"empty", "empty_like"};  // These have no values to check.
  for (const Section& section : sections) {
    for (const Case& test : section.cases.all()) called.insert(test.operation());
  }
  std::vector<std::string_view> unchecked;
  for (const registry::Operation& operation : registry::operations()) {
    if (operation.family() == "elementwise" && !called.contains(operation.name()))
      unchecked.push_back(operation.name());
  }
  return unchecked;
}

}  // namespace numcore::tool::smoke
