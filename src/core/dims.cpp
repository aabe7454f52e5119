#include "numcore/dims.hpp"

#include <algorithm>
#include <ostream>

#include "core/format.hpp"

namespace numcore {

Dims Dims::filled(int count, std::int64_t value) {
  Dims dims;
  for (int i = 0; i < count; ++i) dims.push_back(value);
  return dims;
}

void Dims::insert(int position, std::int64_t value) {
  if (position < 0 || position > size_) throw_out_of_range(position);
  push_back(value);
  std::rotate(begin() + position, end() - 1, end());
}

void Dims::erase(int position) {
  std::int64_t* const entry = begin() + checked(position);
  std::copy(entry + 1, end(), entry);
  --size_;
}

bool operator==(const Dims& a, const Dims& b) noexcept {
  if (a.size_ != b.size_) return false;
  // Shorter than a call to memcmp at these lengths.
  for (std::size_t i = 0; i < static_cast<std::size_t>(a.size_); ++i) {
    if (a.values_[i] != b.values_[i]) return false;
  }
  return true;
}

void Dims::throw_too_long() { fail(ErrorKind::shape, "a tensor has at most {} axes", max_rank); }

void Dims::throw_out_of_range(std::int64_t position) const {
  fail(ErrorKind::index, "there is no entry {} in {}", position, *this);
}

std::string to_string(const Dims& dims) {
  std::string text;
  for (const std::int64_t value : dims) text += format("{}{}", text.empty() ? "" : ", ", value);
  return "[" + text + "]";
}

std::ostream& operator<<(std::ostream& stream, const Dims& dims) { return stream << to_string(dims); }

}  // namespace numcore
