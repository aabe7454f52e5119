#include "numcore/dlpack.hpp"

#include <algorithm>
#include <memory>
#include <span>

#include "core/format.hpp"
#include "interop/dlpack_abi.hpp"
#include "numcore/interop.hpp"
#include "runtime/backends.hpp"

#if NUMCORE_WITH_CUDA
#include "backend/cuda/cuda.hpp"
#endif

namespace numcore {
namespace {

using dlpack::DeviceType;
using dlpack::TypeCode;

dlpack::DataType data_type_of(DType dtype) {
  const TypeCode code = dtype == bool_               ? TypeCode::boolean
                        : is_signed_integer(dtype)   ? TypeCode::signed_integer
                        : is_unsigned_integer(dtype) ? TypeCode::unsigned_integer
                        : is_complex(dtype)          ? TypeCode::complex
                        : dtype == bf16              ? TypeCode::brain_float
                        : dtype == f8e4m3            ? TypeCode::float8_e4m3fn
                        : dtype == f8e5m2            ? TypeCode::float8_e5m2
                                                     : TypeCode::ieee_float;
  return {code, static_cast<std::uint8_t>(8 * size_of(dtype)), 1};
}

DType dtype_from(dlpack::DataType type) {
  const auto* found = std::ranges::find(all_dtypes, type, data_type_of);
  if (found != all_dtypes.end()) return *found;
  fail(ErrorKind::dtype, "from_dlpack: numcore has no dtype of DLPack's code {} with {} bits and {} lanes",
       static_cast<int>(type.code), type.bits, type.lanes);
}

Device device_from(const dlpack::View& view) {
  switch (view.device_type) {
    case DeviceType::cpu:
    case DeviceType::cuda_pinned: return {};
    case DeviceType::cuda:
    case DeviceType::cuda_managed: return Device(DeviceKind::cuda, view.device_index);
  }
  fail(ErrorKind::unsupported,
       "from_dlpack: the memory is on DLPack's device type {}; only the CPU's and CUDA's can be shared",
       static_cast<int>(view.device_type));
}

/// An exported tensor, and all that its pointers lead to.
template <class Managed>
class Export {
 public:
  Export(std::string_view operation, const Tensor& x, const ToDLPackOptions& options)
      : tensor_(x), shape_(x.shape()), strides_(x.strides()) {
    const Device device = x.device();
    if (device.kind() == DeviceKind::vulkan) {
      fail(ErrorKind::unsupported, "{}: DLPack cannot describe memory on {}; copy it first with to(\"cpu\")", operation,
           device);
    }
    if (options.stream && options.stream->device() != device) {
      fail(ErrorKind::device, "{}: the tensor is on {} and the stream on {}", operation, device,
           options.stream->device());
    }
    const bool on_cuda = device.kind() == DeviceKind::cuda;
    std::optional<StreamScope> consumer;
    if (on_cuda && options.ordered) consumer.emplace(options.stream ? *options.stream : Stream::adopt(nullptr, device));
    managed.view = {.data = data_pointer(x),
                    .device_type = on_cuda ? DeviceType::cuda : DeviceType::cpu,
                    .device_index = device.index(),
                    .rank = x.rank(),
                    .type = data_type_of(x.dtype()),
                    .shape = shape_.begin(),
                    .strides = strides_.begin(),
                    .byte_offset = 0};
    managed.context = this;
    managed.deleter = [](Managed* self) { delete static_cast<Export*>(self->context); };
    waits_for_device_ = consumer.has_value();
  }

  // The consumer may have moved to other streams, or destroyed the one that it named, so no event would be enough.
  ~Export() {
#if NUMCORE_WITH_CUDA
    if (waits_for_device_) cuda::wait_for_all_streams(backend_of(tensor_.device()));
#endif
  }
  Export(const Export&) = delete;
  Export& operator=(const Export&) = delete;

  Managed managed{};

 private:
  Tensor tensor_;
  Shape shape_;
  Strides strides_;
  bool waits_for_device_ = false;
};

bool is_broadcast(const Tensor& x) {
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (x.strides()[axis] == 0 && x.shape()[axis] > 1) return x.size() > 0;
  }
  return false;
}

template <class Managed>
std::shared_ptr<Managed> take_over(Managed* managed) {
  if (managed == nullptr) fail(ErrorKind::value, "from_dlpack: the tensor is null");
  return {managed, [](Managed* self) {
            if (self->deleter != nullptr) self->deleter(self);
          }};
}

Tensor tensor_on(const dlpack::View& view, std::shared_ptr<void> owner) {
  if (view.rank < 0 || view.rank > max_rank) {
    fail(ErrorKind::shape, "from_dlpack: the rank must be from 0 to {}: {}", max_rank, view.rank);
  }
  if (view.rank > 0 && view.shape == nullptr) fail(ErrorKind::value, "from_dlpack: the shape is null");
  const DType dtype = dtype_from(view.type);
  const Device device = device_from(view);
  const Shape shape = std::span(view.shape, view.rank);
  const Strides strides = std::span(view.strides, view.strides != nullptr ? view.rank : 0);
  void* first = view.data != nullptr ? static_cast<std::byte*>(view.data) + view.byte_offset : nullptr;
  try {
    return from_blob(first, shape, dtype,
                     {.strides = strides, .device = device, .deleter = [owner = std::move(owner)] {}});
  } catch (const Error& error) {
    fail(error.kind(), "from_dlpack: {}", error.what());
  }
}

}  // namespace

DLManagedTensorVersioned* to_dlpack(const Tensor& x, const ToDLPackOptions& options) {
  dlpack::Versioned& managed = (new Export<dlpack::Versioned>("to_dlpack", x, options))->managed;
  managed.major = dlpack::major_version;
  managed.minor = dlpack::minor_version;
  managed.flags = options.read_only || is_broadcast(x) ? dlpack::read_only_flag : 0;
  return reinterpret_cast<DLManagedTensorVersioned*>(&managed);
}

DLManagedTensor* to_legacy_dlpack(const Tensor& x, const ToDLPackOptions& options) {
  if (options.read_only)
    fail(ErrorKind::unsupported, "to_legacy_dlpack: the format has no read-only flag; use to_dlpack");
  return reinterpret_cast<DLManagedTensor*>(&(new Export<dlpack::Legacy>("to_legacy_dlpack", x, options))->managed);
}

Tensor from_dlpack(DLManagedTensorVersioned* managed, const FromDLPackOptions& options) {
  const auto owner = take_over(reinterpret_cast<dlpack::Versioned*>(managed));
  if (owner->major != dlpack::major_version) {
    fail(ErrorKind::unsupported, "from_dlpack: the tensor is of DLPack {}.{}; ask the producer for version {}",
         owner->major, owner->minor, dlpack::major_version);
  }
  const Tensor shared = tensor_on(owner->view, owner);
  return (owner->flags & dlpack::read_only_flag) != 0 && !options.share_read_only ? shared.clone() : shared;
}

Tensor from_dlpack(DLManagedTensor* managed) {
  const auto owner = take_over(reinterpret_cast<dlpack::Legacy*>(managed));
  return tensor_on(owner->view, owner);
}

}  // namespace numcore
