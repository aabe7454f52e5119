// Finding the tensors and plain values inside the arguments and results of a compiled function.
#pragma once

#include <concepts>
#include <cstddef>
#include <iterator>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>

namespace numcore::detail {

template <class T>
inline constexpr bool is_optional = false;
template <class T>
inline constexpr bool is_optional<std::optional<T>> = true;

/// Initialises any member of a struct, so that its members can be counted.
struct AnyMember {
  template <class T>
  operator T() const;
};

template <class T, class... Members>
constexpr std::size_t member_count() {
  if constexpr (requires { T{Members{}..., AnyMember{}}; }) {
    return member_count<T, Members..., AnyMember>();
  } else {
    return sizeof...(Members);
  }
}

/// References to the members of a struct.
template <class T>
auto members_of(T& value) {
  constexpr std::size_t count = member_count<std::remove_const_t<T>>();
  static_assert(count <= 12, "compile takes structs of up to 12 members; nest them, or use Tensors");
#define NUMCORE_MEMBERS(n, ...)   \
  if constexpr (count == (n)) {   \
    auto& [__VA_ARGS__] = value;  \
    return std::tie(__VA_ARGS__); \
  }
  if constexpr (count == 0) return std::tie();
  NUMCORE_MEMBERS(1, a)
  NUMCORE_MEMBERS(2, a, b)
  NUMCORE_MEMBERS(3, a, b, c)
  NUMCORE_MEMBERS(4, a, b, c, d)
  NUMCORE_MEMBERS(5, a, b, c, d, e)
  NUMCORE_MEMBERS(6, a, b, c, d, e, f)
  NUMCORE_MEMBERS(7, a, b, c, d, e, f, g)
  NUMCORE_MEMBERS(8, a, b, c, d, e, f, g, h)
  NUMCORE_MEMBERS(9, a, b, c, d, e, f, g, h, i)
  NUMCORE_MEMBERS(10, a, b, c, d, e, f, g, h, i, j)
  NUMCORE_MEMBERS(11, a, b, c, d, e, f, g, h, i, j, k)
  NUMCORE_MEMBERS(12, a, b, c, d, e, f, g, h, i, j, k, l)
#undef NUMCORE_MEMBERS
}

/// Calls `visit` on each leaf of optionals, pairs, tuples, containers, plain structs and classes with a
/// `leaves_of`, in order. It also gets the size of each optional and container, as a `std::size_t`.
template <class T, class Visit>
void for_each_leaf(T& value, const Visit& visit) {
  using Plain = std::remove_const_t<T>;
  const auto each = [&](auto&... members) { (for_each_leaf(members, visit), ...); };
  if constexpr (is_optional<Plain>) {
    const auto size = static_cast<std::size_t>(value.has_value());
    visit(size);
    if (value) each(*value);
  } else if constexpr (requires { std::tuple_size<Plain>::value; }) {
    std::apply(each, value);
  } else if constexpr (requires {
                         std::begin(value);
                         std::size(value);
                       }) {
    const auto size = static_cast<std::size_t>(std::size(value));
    visit(size);
    for (auto&& item : value) each(item);
  } else if constexpr (requires { leaves_of(value); }) {
    std::apply(each, leaves_of(value));
  } else if constexpr (std::is_aggregate_v<Plain>) {
    std::apply(each, members_of(value));
  } else {
    visit(value);
  }
}

}  // namespace numcore::detail
