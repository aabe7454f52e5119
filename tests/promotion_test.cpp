// Which dtype a result has.

#include <complex>
#include <sstream>

#include "support/support.hpp"

namespace numcore::test {
namespace {

// The lower triangle, in the order of `all_dtypes`.
constexpr const char* promotion_table = R"(
  bool
  i8     i8
  i16    i16    i16
  i32    i32    i32    i32
  i64    i64    i64    i64    i64
  u8     i16    i16    i32    i64    u8
  u16    i32    i32    i32    i64    u16    u16
  u32    i64    i64    i64    i64    u32    u32    u32
  u64    f64    f64    f64    f64    u64    u64    u64    u64
  f16    f16    f16    f16    f16    f16    f16    f16    f16    f16
  bf16   bf16   bf16   bf16   bf16   bf16   bf16   bf16   bf16   f32  bf16
  f32    f32    f32    f32    f32    f32    f32    f32    f32    f32  f32  f32
  f64    f64    f64    f64    f64    f64    f64    f64    f64    f64  f64  f64  f64
  c64    c64    c64    c64    c64    c64    c64    c64    c64    c64  c64  c64  c128 c64
  c128   c128   c128   c128   c128   c128   c128   c128   c128   c128 c128 c128 c128 c128 c128
  f8e4m3 f8e4m3 f8e4m3 f8e4m3 f8e4m3 f8e4m3 f8e4m3 f8e4m3 f8e4m3 f16  bf16 f32  f64  c64  c128 f8e4m3
  f8e5m2 f8e5m2 f8e5m2 f8e5m2 f8e5m2 f8e5m2 f8e5m2 f8e5m2 f8e5m2 f16  bf16 f32  f64  c64  c128 f16    f8e5m2
)";

Tensor one(DType dtype) { return ones({1}, {.dtype = dtype}); }

TEST_CASE("two tensors promote by the table, in either order") {
  std::istringstream table(promotion_table);
  for (std::size_t row = 0; row < all_dtypes.size(); ++row) {
    for (std::size_t column = 0; column <= row; ++column) {
      const DType a = all_dtypes[row];
      const DType b = all_dtypes[column];
      std::string name;
      table >> name;
      const DType expected = parse_dtype(name);
      INFO(a, " with ", b);
      CHECK(promote_types(a, b) == expected);
      CHECK(promote_types(b, a) == expected);
      if (supports(current_device(), expected)) CHECK((one(a) * one(b)).dtype() == expected);
    }
  }
}

TEST_CASE("a plain number takes the tensor's dtype unless it is of a higher kind") {
  CHECK((one(u8) + 3).dtype() == u8);
  CHECK((one(bf16) * 0.1).dtype() == bf16);
  CHECK((one(c64) * 0.1).dtype() == c64);
  CHECK((one(bool_) + 3).dtype() == i64);
  CHECK((one(i32) * 0.5).dtype() == f32);
  CHECK((one(f16) * std::complex<double>(0, 1)).dtype() == c64);
  CHECK((one(f16) + ones({})).dtype() == f32);
  CHECK_ERROR(value, "300", one(u8) + 300);
  CHECK_ERROR(value, "-1", one(u32) * -1);
}

TEST_CASE("integers become floats of a width that suits them") {
  CHECK(sqrt(one(i32)).dtype() == f32);
  CHECK((one(u8) / one(u8)).dtype() == f32);
  CHECK(mean(one(bool_)).dtype() == f32);
  if (supports(current_device(), f64)) CHECK((one(i64) * 0.5).dtype() == f64);
}

TEST_CASE("a dtype's name reads back") {
  for (const DType dtype : all_dtypes) CHECK(parse_dtype(to_string(dtype)) == dtype);
  CHECK_ERROR(dtype, "float32", parse_dtype("float32"));
}

}  // namespace
}  // namespace numcore::test
