#include "backend/gpu/gpu_backend.hpp"

#include <limits>

#include "backend/gpu/kernels.hpp"
#include "backend/instruments.hpp"
#include "core/environment.hpp"
#include "core/format.hpp"

namespace numcore::gpu {
namespace {

using Blocks = std::array<Block, 4>;

std::span<const Block> blocks_of(GpuBackend::Tensors tensors, Blocks& blocks) {
  std::size_t count = 0;
  for (const Tensor* tensor : tensors) {
    if (tensor != nullptr) blocks.at(count++) = state_of(*tensor).storage->block();
  }
  return {blocks.data(), count};
}

}  // namespace

GpuBackend::GpuBackend(Device device, std::unique_ptr<Driver> driver)
    : driver_(std::move(driver)),
      allocator_(device, *driver_, driver_->capacity() / 4),
      library_(*driver_),
      waits_after_each_(environment_integer("NUMCORE_SYNC", 0, 1) == 1) {}

void GpuBackend::launch_block(const Choice& choice, std::int64_t groups, const std::byte* parameters, Tensors reads,
                              Tensors writes) {
  if (groups > std::numeric_limits<std::int32_t>::max()) {
    fail(ErrorKind::unsupported, "{}: {} workgroups are too many for one launch; split the input", choice.kernel.name,
         groups);
  }
  note_launch(choice.kernel.name, choice.key);
  Blocks read_blocks;
  Blocks written_blocks;
  driver_->launch(choice.program, {static_cast<std::uint32_t>(groups), choice.kernel.threads, parameters,
                                   blocks_of(reads, read_blocks), blocks_of(writes, written_blocks)});
  if (waits_after_each_) synchronize();
}

void GpuBackend::upload(std::span<const std::byte> source, Address destination) {
  driver_->upload(source, destination);
}

void GpuBackend::download(Address source, std::span<std::byte> destination) {
  driver_->download(source, destination);
  faults_.check(*driver_);
}

void GpuBackend::synchronize() {
  driver_->synchronize();
  faults_.check(*driver_);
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
  return list;
}

}  // namespace numcore::gpu
