#include "core/dtype.hpp"

#include <algorithm>
#include <ostream>
#include <utility>

#include "core/format.hpp"

namespace numcore {
namespace {

constexpr std::array<std::string_view, all_dtypes.size()> names{"bool", "i8",  "i16",  "i32",    "i64",   "u8",
                                                                "u16",  "u32", "u64",  "f16",    "bf16",  "f32",
                                                                "f64",  "c64", "c128", "f8e4m3", "f8e5m2"};

DType promote_integers(DType a, DType b) {
  if (is_signed_integer(a) == is_signed_integer(b)) return size_of(a) > size_of(b) ? a : b;
  if (is_signed_integer(b)) std::swap(a, b);
  if (size_of(a) > size_of(b)) return a;
  switch (b) {
    case u8: return i16;
    case u16: return i32;
    case u32: return i64;
    default: return f64;
  }
}

// Two formats of one width meet in the next one, which holds both exactly.
DType promote_floats(DType a, DType b) {
  if (size_of(a) != size_of(b)) return size_of(a) > size_of(b) ? a : b;
  return size_of(a) == 1 ? f16 : f32;
}

}  // namespace

DType promote_types(DType a, DType b) noexcept {
  if (a == b) return a;
  if (kind_of(a) < kind_of(b)) std::swap(a, b);
  if (is_complex(a)) return part_type(a) == f64 || part_type(b) == f64 ? c128 : c64;
  if (kind_of(a) != kind_of(b)) return a;
  return is_integer(a) ? promote_integers(a, b) : promote_floats(a, b);
}

void require_valid(std::string_view operation, DType dtype) {
  if (dtype > all_dtypes.back()) fail(ErrorKind::dtype, "{}: {} is not a dtype", operation, static_cast<int>(dtype));
}

DType promote_with_number(DType dtype, NumberKind number) noexcept {
  if (number <= kind_of(dtype)) return dtype;
  if (number == NumberKind::integer) return i64;
  return number == NumberKind::real ? inexact_type(dtype) : promote_types(inexact_type(dtype), c64);
}

std::string_view to_string(DType dtype) noexcept { return names[static_cast<std::size_t>(dtype)]; }

DType parse_dtype(std::string_view name) {
  const auto* found = std::ranges::find(names, name);
  if (found != names.end()) return static_cast<DType>(found - names.begin());
  std::string listed;
  for (const std::string_view known : names) listed += format(" {}", known);
  fail(ErrorKind::dtype, "unknown dtype '{}'; the dtypes are{}", name, listed);
}

std::ostream& operator<<(std::ostream& stream, DType dtype) { return stream << to_string(dtype); }

}  // namespace numcore
