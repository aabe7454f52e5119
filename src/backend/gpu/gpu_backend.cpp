#include "backend/gpu/gpu_backend.hpp"

#include <limits>
#include <memory_resource>

#include "backend/gpu/kernels.hpp"
#include "backend/instruments.hpp"
#include "core/environment.hpp"
#include "core/format.hpp"

namespace numcore::gpu {
namespace {

using Blocks = std::pmr::vector<Block>;

Blocks blocks_of(std::span<const Tensor* const> tensors, std::pmr::memory_resource& memory) {
  Blocks blocks(&memory);
  blocks.reserve(tensors.size());
  for (const Tensor* tensor : tensors) {
    if (tensor != nullptr) blocks.push_back(state_of(*tensor).storage->block());
  }
  return blocks;
}

}  // namespace

GpuBackend::GpuBackend(Device device, std::unique_ptr<Driver> driver, std::unique_ptr<Accelerator> accelerator)
    : driver_(std::move(driver)),
      accelerator_(std::move(accelerator)),
      allocator_(device, *driver_, driver_->capacity() / 4, driver_->tracker()),
      library_(*driver_),
      waits_after_each_(environment_integer("NUMCORE_SYNC", 0, 1) == 1) {}

Choice GpuBackend::choose(const Variant& variant, std::int64_t work) {
  require_unforked();
  return library_.choose(variant, work);
}

void GpuBackend::launch_block(const Choice& choice, std::int64_t groups, const std::byte* parameters, Tensors reads,
                              Tensors writes) {
  if (groups > std::numeric_limits<std::int32_t>::max()) {
    fail(ErrorKind::unsupported, "{}: {} workgroups are too many for one launch; split the input", choice.kernel.name,
         groups);
  }
  submit(choice.kernel.name, choice.key, reads, writes, [&](const Footprint& footprint) {
    driver_->launch(choice.program, {static_cast<std::uint32_t>(groups), choice.kernel.threads, parameters, footprint});
  });
}

void GpuBackend::submit(std::string_view kernel, std::string_view variant, std::span<const Tensor* const> reads,
                        std::span<const Tensor* const> writes, FunctionRef<void(const Footprint&)> enqueue) {
  note_launch(kernel, variant);
  std::array<Block, 16> room;
  std::pmr::monotonic_buffer_resource memory(room.data(), sizeof(room));
  in_order(reads, writes, [&] { enqueue({blocks_of(reads, memory), blocks_of(writes, memory)}); });
  if (waits_after_each_) synchronize();
}

void GpuBackend::upload(std::span<const std::byte> source, const Tensor& destination) {
  in_order({}, std::array{&destination}, [&] { driver_->upload(source, address_of(destination)); });
}

void GpuBackend::read(const Tensor& source, std::span<std::byte> destination) {
  in_order(std::array{&source}, {}, [&] { driver_->download(address_of(source), destination); });
}

void GpuBackend::download(const Tensor& source, std::span<std::byte> destination) {
  read(source, destination);
  throw_late_errors();
}

void GpuBackend::synchronize() {
  driver_->synchronize();
  throw_late_errors();
}

bool GpuBackend::supports(DType dtype) const noexcept { return part_type(dtype) != f64 || capabilities().has_f64; }

std::vector<diagnostics::KernelInfo> GpuBackend::kernels() const {
  std::vector<diagnostics::KernelInfo> list;
  const auto add = [&](const Kernel& kernel, const char* unavailable) {
    list.push_back({kernel.name, kernel.primitive, unavailable});
  };
  for (const Kernel* kernel : kernels::portable) add(*kernel, "");
  if (capabilities().cuda_architecture > 0) {
    add(kernels::gemm_tensor_core, "");
  } else {
    add(kernels::gemm_cooperative,
        capabilities().cooperative_f16 ? "" : "the device has no 16x16x16 cooperative matrices");
  }
  list.push_back({"fused", Primitive::map, can_fuse(*driver_) ? "" : "no compiler is in use"});
  list_indexing_kernels(capabilities(), list);
  list_layer_kernels(capabilities(), list);
  list_row_kernels(capabilities(), list);
  return list;
}

}  // namespace numcore::gpu
