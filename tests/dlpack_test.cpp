// <numcore/dlpack.hpp>, against the format's own definitions. tests/interop/ has real producers and consumers.

#include "numcore/dlpack.hpp"

#include <array>

#include "numcore/interop.hpp"
#include "support/support.hpp"

// As the specification lays them out.
struct DLTensor {
  void* data;
  std::int32_t device_type;
  std::int32_t device_id;
  std::int32_t ndim;
  std::uint8_t code;
  std::uint8_t bits;
  std::uint16_t lanes;
  std::int64_t* shape;
  std::int64_t* strides;
  std::uint64_t byte_offset;
};

struct DLManagedTensorVersioned {
  std::uint32_t major;
  std::uint32_t minor;
  void* manager_ctx;
  void (*deleter)(DLManagedTensorVersioned*);
  std::uint64_t flags;
  DLTensor dl_tensor;
};

namespace numcore::test {
namespace {

/// Offers the last six of eight floats as a row-major matrix.
struct Producer {
  std::array<float, 8> elements{0, 1, 2, 3, 4, 5, 6, 7};
  std::array<std::int64_t, 2> shape{2, 3};
  int deletions = 0;
  DLManagedTensorVersioned managed{
      1,    0,
      this, [](DLManagedTensorVersioned* self) { ++static_cast<Producer*>(self->manager_ctx)->deletions; },
      0,    {elements.data(), 1, 0, 2, 2, 32, 1, shape.data(), nullptr, 2 * sizeof(float)}};
};

TEST_CASE_FIXTURE(Producer, "from_dlpack shares the memory until the last view goes") {
  Tensor row = from_dlpack(&managed)(1);
  CHECK(content(row) == Content{f32, {3}, {5, 6, 7}});
  row.assign(9);
  CHECK(elements[7] == 9);
  CHECK(deletions == 0);
  row = Tensor();
  CHECK(deletions == 1);
}

TEST_CASE_FIXTURE(Producer, "from_dlpack copies a read-only tensor unless told to share it") {
  managed.flags = 1;
  const Tensor copy = from_dlpack(&managed);
  CHECK(deletions == 1);
  copy += 1;
  CHECK(content(copy(0)) == Content{f32, {3}, {3, 4, 5}});
  CHECK(elements[2] == 2);
  managed.deleter = nullptr;
  CHECK(data_pointer(from_dlpack(&managed, {.share_read_only = true})) == &elements[2]);
}

TEST_CASE_FIXTURE(Producer, "from_dlpack deletes a tensor that it refuses") {
  DLTensor& view = managed.dl_tensor;
  const auto check_refused = [&](auto& member, auto value, std::string_view message) {
    const auto before = std::exchange(member, value);
    deletions = 0;
    CHECK(contains(error_of([&] { static_cast<void>(from_dlpack(&managed)); }), message));
    CHECK(deletions == 1);
    member = before;
  };
  check_refused(managed.major, 2U, "unsupported: from_dlpack: the tensor is of DLPack 2.0");
  check_refused(view.device_type, 7, "unsupported: from_dlpack: the memory is on DLPack's device type 7");
  check_refused(view.lanes, std::uint16_t{4}, "dtype: from_dlpack");
  check_refused(view.code, std::uint8_t{17}, "dtype: from_dlpack");
  check_refused(view.ndim, -1, "shape: from_dlpack");
  check_refused(view.ndim, 17, "shape: from_dlpack");
  check_refused(shape[0], -2, "shape: from_dlpack");
  check_refused(view.shape, nullptr, "value: from_dlpack");
  check_refused(view.data, nullptr, "value: from_dlpack");
  check_refused(view.byte_offset, 1U, "aligned");
}

TEST_CASE("every dtype and layout goes through DLPack and back with no copy") {
  if (current_device().kind() == DeviceKind::vulkan) {
    CHECK_ERROR(unsupported, "to(\"cpu\")", to_dlpack(counting({2})));
    return;
  }
  constexpr std::array codes{6, 0, 0, 0, 0, 1, 1, 1, 1, 2, 4, 2, 2, 5, 5, 10, 12};
  for (const DType dtype : all_dtypes) {
    const Tensor x = flip(transpose(counting({2, 3}, dtype)), 0);
    DLManagedTensorVersioned* managed = to_dlpack(x);
    CHECK(managed->dl_tensor.code == codes[static_cast<std::size_t>(dtype)]);
    CHECK(managed->dl_tensor.bits == 8 * size_of(dtype));
    CHECK(managed->flags == 0);
    for (const Tensor& back : {from_dlpack(managed), from_dlpack(to_legacy_dlpack(x))}) {
      CHECK((back.dtype() == dtype && back.device() == x.device() && back.strides() == x.strides()));
      CHECK(data_pointer(back) == data_pointer(x));
    }
  }
  CHECK(from_dlpack(to_dlpack(sum(counting({4})))).item<int>() == 6);
  CHECK(from_dlpack(to_dlpack(zeros({0, 3}))).shape() == Shape{0, 3});
}

TEST_CASE("an exported tensor holds its memory until its deleter runs") {
  const std::size_t before = memory_stats("cpu").bytes_in_use;
  DLManagedTensorVersioned* managed = to_dlpack(broadcast_to(ones({3}, {.device = "cpu"}), {2, 3}));
  CHECK(managed->flags == 1);
  CHECK(memory_stats("cpu").bytes_in_use > before);
  managed->deleter(managed);
  CHECK(memory_stats("cpu").bytes_in_use == before);
  CHECK_ERROR(unsupported, "read-only", to_legacy_dlpack(ones({3}), {.read_only = true}));
}

}  // namespace
}  // namespace numcore::test
