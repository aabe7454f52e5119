#include "backend/gpu/gpu_backend.hpp"

#include <algorithm>
#include <limits>
#include <memory_resource>

#include "backend/gpu/kernels.hpp"
#include "backend/gpu/recorder.hpp"
#include "backend/instruments.hpp"
#include "backend/profile_log.hpp"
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

bool is_in(const Kernel& kernel, std::string_view folder) { return std::string_view(kernel.file).starts_with(folder); }

bool is_written_for(const Kernel& kernel, const Capabilities& device) {
  return is_in(kernel, "portable/") || is_in(kernel, "vulkan/") == (device.cuda_architecture == 0);
}

/// Why this device cannot run a kernel that is written for its backend; empty if it can.
const char* obstacle_to(const Kernel& kernel, const Driver& driver) {
  const Capabilities& device = driver.capabilities();
  if (is_in(kernel, "vulkan/") && !device.cooperative_f16) return "the device has no 16x16x16 cooperative matrices";
  if (is_in(kernel, "hopper/") && device.hopper_multiprocessors == 0) return "it needs sm_90";
  const bool needs_compiler = is_in(kernel, "hopper/") || std::ranges::count(kernels::generated, &kernel) > 0;
  return needs_compiler && !can_fuse(driver) ? "no compiler is in use" : "";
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

void GpuBackend::launch_block(const Choice& choice, std::int64_t groups, std::span<const std::byte> parameters,
                              std::span<const Tensor* const> reads, std::span<const Tensor* const> writes) {
  if (groups > std::numeric_limits<std::int32_t>::max()) {
    fail(ErrorKind::unsupported, "{}: {} workgroups are too many for one launch; split the input", choice.kernel.name,
         groups);
  }
  const auto count = static_cast<std::uint32_t>(groups);
  if (Recorder* recorder = Recorder::current()) {
    return recorder->add(
        {{&choice.program, count, choice.kernel.threads, {parameters.begin(), parameters.end()}, {}, {}},
         choice.kernel.name,
         choice.key,
         bytes_in(reads) + bytes_in(writes)},
        reads, writes);
  }
  submit(choice.kernel.name, choice.key, reads, writes, [&](const Footprint& footprint) {
    driver_->launch(choice.program, {count, choice.kernel.threads, parameters.data(), footprint});
  });
}

void GpuBackend::submit(std::string_view kernel, std::string_view variant, std::span<const Tensor* const> reads,
                        std::span<const Tensor* const> writes, FunctionRef<void(const Footprint&)> enqueue) {
  Recorder::refuse_if_recording();
  note_launch(kernel, variant);
  std::array<Block, 16> room;
  std::pmr::monotonic_buffer_resource memory(room.data(), sizeof(room));
  const auto enqueue_now = [&] { enqueue({blocks_of(reads, memory), blocks_of(writes, memory)}); };
  in_order(reads, writes, [&] {
    is_profiling() ? enqueue_profiled(kernel, variant, bytes_in(reads) + bytes_in(writes), enqueue_now) : enqueue_now();
  });
  if (waits_after_each_) synchronize();
}

void GpuBackend::enqueue_profiled(std::string_view kernel, std::string_view variant, std::int64_t bytes,
                                  FunctionRef<void()> enqueue) {
  // Being profiled must not make work fail, so a kernel whose time cannot be taken is merely counted.
  const auto try_to_take = [&](Moment moment) -> std::shared_ptr<const EventState> {
    try {
      return driver_->take_time(moment);
    } catch (const Error&) {
      return nullptr;
    }
  };
  const Tracker* tracker = allocator_.tracker();
  const StreamId stream = tracker != nullptr ? tracker->current_id() : StreamId{1};
  QueuedTimes times{ProfileClock::now(), try_to_take(Moment::before), nullptr};
  enqueue();
  if (times.start != nullptr) times.end = try_to_take(Moment::after);
  profile_queued({allocator_.device(), kernel, variant, bytes}, stream, times);
}

Tensor GpuBackend::fault_record() {
  const auto find = [&] { return faults_.record(*this); };
  return Recorder::current() != nullptr ? Recorder::current()->fault_record(find) : find();
}

void GpuBackend::upload(std::span<const std::byte> source, const Tensor& destination) {
  Recorder::refuse_if_recording();
  in_order({}, std::array{&destination}, [&] { driver_->upload(source, address_of(destination)); });
}

void GpuBackend::read(const Tensor& source, std::span<std::byte> destination) {
  Recorder::refuse_if_recording();
  in_order(std::array{&source}, {}, [&] { driver_->download(address_of(source), destination); });
}

void GpuBackend::download(const Tensor& source, std::span<std::byte> destination) {
  read(source, destination);
  throw_late_errors();
}

void GpuBackend::synchronize() {
  Recorder::refuse_if_recording();
  driver_->synchronize();
  throw_late_errors();
}

// Every wait of the host ends here, which makes it the place to read the times of the kernels that are done.
void GpuBackend::throw_late_errors() {
  Recorder::refuse_if_recording();
  if (is_profiling()) collect_profiles();
  faults_.check(*this);
}

bool GpuBackend::supports(DType dtype) const noexcept { return part_type(dtype) != f64 || capabilities().has_f64; }

std::vector<diagnostics::KernelInfo> GpuBackend::kernels() const {
  std::vector<diagnostics::KernelInfo> list;
  for (const Kernel* kernel : KernelFamily::all()) {
    // A name stands for its first source. Any other takes the same work on some GPUs.
    const bool is_listed = std::ranges::count(list, kernel->name, &diagnostics::KernelInfo::name) > 0;
    if (!is_listed && is_written_for(*kernel, capabilities()))
      list.push_back({kernel->name, kernel->primitive, obstacle_to(*kernel, *driver_)});
  }
  return list;
}

}  // namespace numcore::gpu
