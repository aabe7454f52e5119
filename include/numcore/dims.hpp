// Short lists of integers: shapes, strides and axes.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <iterator>
#include <limits>
#include <string>
#include <type_traits>

#include "numcore/api.hpp"

namespace numcore {

/// The most axes that a tensor can have.
inline constexpr int max_rank = 16;

/// Any integer type but `bool` and `char`, so that text is not taken for numbers.
template <class T>
concept Integer =
    std::integral<T> && !std::same_as<std::remove_cv_t<T>, bool> && !std::same_as<std::remove_cv_t<T>, char>;

/// An integer of any type as a parameter, so that `{rows, values.size()}` needs no cast. An unsigned value past
/// 2^63 saturates; it never turns negative and counts from the end.
class Int {
 public:
  template <Integer T>
  constexpr Int(T value) noexcept : value_(static_cast<std::int64_t>(value)) {
    if (std::is_unsigned_v<T> && value_ < 0) value_ = std::numeric_limits<std::int64_t>::max();
  }

  constexpr operator std::int64_t() const noexcept { return value_; }

 private:
  std::int64_t value_;
};

/// A container of integers, such as `std::vector<int>`.
template <class Range>
concept IntegerRange = Integer<std::remove_cvref_t<decltype(*std::begin(std::declval<const Range&>()))>>;

/// Up to `max_rank` integers, one an axis, held inline. One more is a `shape` error.
class NUMCORE_API Dims {
 public:
  using value_type = std::int64_t;

  Dims() = default;
  /// A list of one, as in `zeros(3)` and `reshape(x, -1)`.
  template <Integer T>
  Dims(T value) : Dims({Int(value)}) {}
  Dims(std::initializer_list<Int> values) {
    for (const Int value : values) push_back(value);
  }
  template <IntegerRange Range>
  Dims(const Range& values) {
    for (const auto value : values) push_back(Int(value));
  }

  /// `count` copies of `value`.
  [[nodiscard]] static Dims filled(int count, std::int64_t value);

  [[nodiscard]] int size() const noexcept { return size_; }
  [[nodiscard]] bool empty() const noexcept { return size_ == 0; }

  /// The entry at `position`, which counts from the end if negative; out of range is an `index` error.
  std::int64_t operator[](std::int64_t position) const { return values_[checked(position)]; }
  std::int64_t& operator[](std::int64_t position) { return values_[checked(position)]; }

  [[nodiscard]] const std::int64_t* begin() const noexcept { return values_.data(); }
  [[nodiscard]] const std::int64_t* end() const noexcept { return values_.data() + size_; }
  [[nodiscard]] std::int64_t* begin() noexcept { return values_.data(); }
  [[nodiscard]] std::int64_t* end() noexcept { return values_.data() + size_; }

  void push_back(std::int64_t value) {
    if (size_ == max_rank) throw_too_long();
    values_[static_cast<std::size_t>(size_++)] = value;
  }
  /// Puts `value` before the entry at `position`, 0 to `size()`.
  void insert(int position, std::int64_t value);
  /// Removes the entry at `position`, which counts from the end if negative.
  void erase(int position);

  friend NUMCORE_API bool operator==(const Dims& a, const Dims& b) noexcept;

 private:
  [[nodiscard]] std::size_t checked(std::int64_t position) const {
    if (position < -size_ || position >= size_) throw_out_of_range(position);
    return static_cast<std::size_t>(position < 0 ? position + size_ : position);
  }
  [[noreturn]] static void throw_too_long();
  [[noreturn]] void throw_out_of_range(std::int64_t position) const;

  std::array<std::int64_t, max_rank> values_{};
  int size_ = 0;
};

/// A tensor's extent on each axis.
using Shape = Dims;
/// The step, in elements, between neighbours on each axis. It may be zero or negative.
using Strides = Dims;

/// As "[3, 4]".
[[nodiscard]] NUMCORE_API std::string to_string(const Dims& dims);
NUMCORE_API std::ostream& operator<<(std::ostream& stream, const Dims& dims);

/// The type of `all_axes`.
struct AllAxes {};
/// Every axis of the tensor, however many it has.
inline constexpr AllAxes all_axes{};

/// A choice of axes: one, a list, or `all_axes`. `{}` chooses none. A negative axis counts from the end.
class Axes {
 public:
  Axes() = default;
  Axes(AllAxes /*tag*/) : all_(true) {}
  template <Integer T>
  Axes(T axis) : list_{axis} {}
  Axes(Int axis) : list_{axis} {}
  Axes(std::initializer_list<Int> axes) : list_(axes) {}
  template <IntegerRange Range>
  Axes(const Range& axes) : list_(axes) {}

  [[nodiscard]] bool is_all() const noexcept { return all_; }
  /// The axes as given; empty for `all_axes`.
  [[nodiscard]] const Dims& list() const noexcept { return list_; }

 private:
  Dims list_;
  bool all_ = false;
};

}  // namespace numcore
