// Tensors on foreign memory. On CUDA, the pointer of one of numcore's own tensors stands in for it.

#include <sys/mman.h>

#include <bit>
#include <numeric>

#include "numcore/interop.hpp"
#include "numcore/stream.hpp"
#include "support/support.hpp"

namespace numcore::test {
namespace {

/// Vulkan has no pointers, so its run tests the CPU's.
Device with_pointers() { return current_device().kind() == DeviceKind::vulkan ? Device() : current_device(); }

TEST_CASE("a blob is a view with any strides, whose deleter runs once") {
  const DeviceScope on(with_pointers());
  const Tensor owner = counting({6});
  float* const data = data_pointer<float>(owner);
  int deleted = 0;
  {
    const Tensor row =
        from_blob(data + 5, {2, 3}, {.strides = {-1, -2}, .device = owner.device(), .deleter = [&] { ++deleted; }})(1);
    CHECK(content(row) == Content{f32, {3}, {4, 2, 0}});
    CHECK(data_pointer(row) == data + 4);
    row += 10;
    CHECK(deleted == 0);
  }
  CHECK(deleted == 1);
  CHECK(content(owner).values == std::vector<double>{10, 1, 12, 3, 14, 5});
  CHECK(from_blob(nullptr, {0, 3}, f32, {.device = owner.device(), .deleter = [&] { ++deleted; }}).size() == 0);
  CHECK(deleted == 2);
  CHECK_ERROR(dtype, "is f32, not i32", data_pointer<std::int32_t>(owner));
}

TEST_CASE("overlapping blobs are safe to write from each other") {
  const DeviceScope on(with_pointers());
  constexpr std::int64_t size = 100000;
  const Tensor owner = counting({size + 1}, i32);
  auto* const data = data_pointer<std::int32_t>(owner);
  const Tensor front = from_blob(data, {size}, {.device = owner.device()});
  const Tensor back = from_blob(data + 1, {size}, {.device = owner.device()});
  {
    const StreamScope scope{Stream()};
    back += front;
  }
  back.assign(front);
  std::vector<std::int32_t> expected(size + 1);
  for (std::int32_t i = 2; i <= size; ++i) expected[i] = 2 * i - 3;
  CHECK((owner.to_vector<std::int32_t>() == expected));
}

TEST_CASE("a blob needs only the alignment of its elements") {
  const DeviceScope on(with_pointers());
  constexpr std::int64_t side = 40;
  for (const DType dtype : {u8, f16, f32, f64, c64, c128}) {
    const std::size_t offset = dtype == c128 && current_device() == Device() ? 8 : size_of(dtype);
    const Tensor room = empty({side * side * 16 + 16}, {.dtype = u8});
    const Tensor x =
        from_blob(data_pointer<std::uint8_t>(room) + offset, {side, side}, dtype, {.device = room.device()});
    // Each row is 0, 1, 0, 1 ...
    x.assign(remainder(arange(side), 2));
    const auto total = [](const Tensor& y) { return sum(real(astype(y, c128))).item<double>(); };
    CHECK(total(x + x) == side * side);
    CHECK(total(contiguous(transpose(x))(1)) == side);
    CHECK(total(sum(x)) == side * side / 2);
    CHECK(total(cumsum(x, {.axis = 1})(slice(), -1)) == side * side / 2);
    CHECK(total(matmul(x, transpose(x))) == side * side * side / 2);
  }
}

TEST_CASE("a bad blob is an error that leaves the memory with the caller") {
  alignas(8) std::array<float, 4> host{};
  int deleted = 0;
  const auto blob = [&](void* data, const Shape& shape, const Strides& strides = {}, Device device = {}) {
    return from_blob(data, shape, f32, {.strides = strides, .device = device, .deleter = [&] { ++deleted; }});
  };
  CHECK_ERROR(value, "null", blob(nullptr, {1}));
  CHECK_ERROR(value, "aligned to 4", blob(std::bit_cast<char*>(host.data()) + 1, {1}));
  CHECK_ERROR(shape, "negative", blob(host.data(), {-1}));
  CHECK_ERROR(shape, "one stride", blob(host.data(), {2, 2}, {1}));
  CHECK_ERROR(shape, "overflow", blob(host.data(), {3}, {std::numeric_limits<std::int64_t>::min()}));
  CHECK_ERROR(value, "address space", blob(host.data(), {2}, {-(std::int64_t{1} << 57)}));
  CHECK_ERROR(unsupported, "vulkan:0", blob(host.data(), {4}, {}, "vulkan"));

  void* const closed = ::mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK_ERROR(value, "name its device", blob(closed, {4}));
  ::munmap(closed, 4096);

  const Tensor x = ones({4});
  if (x.device().kind() == DeviceKind::vulkan) CHECK_ERROR(unsupported, "data_pointer", data_pointer(x));
  if (x.device().kind() == DeviceKind::cuda) {
    CHECK_ERROR(value, "name its device", blob(data_pointer(x), {4}));
    CHECK_ERROR(value, "a host pointer", blob(host.data(), {4}, {}, x.device()));
    CHECK_ERROR(value, "a host pointer", blob(data_pointer(pinned_empty({4})), {4}, {}, x.device()));
    CHECK_ERROR(value, "allocation ends", blob(data_pointer(x), {1 << 30}, {}, x.device()));
  }
  CHECK(deleted == 0);
}

}  // namespace
}  // namespace numcore::test
