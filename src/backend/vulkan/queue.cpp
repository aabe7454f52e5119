#include "backend/vulkan/queue.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

#include "core/arithmetic.hpp"
#include "core/format.hpp"

namespace numcore::vulkan {
namespace {

constexpr std::size_t arena_size = std::size_t{4} << 20;
constexpr std::size_t readback_size = std::size_t{16} << 20;
constexpr int most_commands = 128;
/// A batch with this many workgroups, or launches of a replay, is worth a submission of its own.
constexpr std::uint64_t real_work = 512;
constexpr std::size_t many_launches = 10;
/// One with this many workgroups takes no more, since a display's watchdog ends a submission after about two seconds.
constexpr std::uint64_t most_groups = std::uint64_t{1} << 18;
/// Past this many blocks, a barrier costs less than looking for a conflict.
constexpr std::size_t most_tracked = 64;
/// As kernels/dialect/glsl.h numbers workgroups.
constexpr std::uint32_t groups_per_row = 1U << 15;

constexpr VkPipelineStageFlags work_stages = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;

std::size_t arena_bytes_of(const Pipeline& pipeline) { return pipeline.spills ? pipeline.parameter_bytes : 0; }

bool intersect(std::span<const Block> some, std::span<const Block> others) {
  return std::ranges::any_of(
      some, [&](const Block& a) { return std::ranges::any_of(others, [&](const Block& b) { return overlap(a, b); }); });
}

void record_barrier(const LogicalDevice& device, VkCommandBuffer commands, VkPipelineStageFlags next_stages,
                    VkAccessFlags next_accesses) {
  auto barrier = structure<VkMemoryBarrier>(VK_STRUCTURE_TYPE_MEMORY_BARRIER);
  barrier.srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
  barrier.dstAccessMask = next_accesses;
  device.vkCmdPipelineBarrier(commands, work_stages, next_stages, 0, 1, &barrier, 0, nullptr, 0, nullptr);
}

}  // namespace

Queue::Queue(const LogicalDevice& device)
    : device_(device), readback_(Buffer::create(device, readback_size, Placement::to_host)) {
  device.vkGetDeviceQueue(device.handle, device.adapter.queue_family, 0, &queue_);
  auto timeline = structure<VkSemaphoreTypeCreateInfo>(VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO);
  timeline.semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE;
  finished_ =
      create(device, device.vkCreateSemaphore, device.vkDestroySemaphore,
             structure<VkSemaphoreCreateInfo>(VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &timeline), "vkCreateSemaphore");
  for (Batch& batch : batches_) {
    auto pool = structure<VkCommandPoolCreateInfo>(VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO);
    pool.flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT;
    pool.queueFamilyIndex = device.adapter.queue_family;
    batch.pool = create(device, device.vkCreateCommandPool, device.vkDestroyCommandPool, pool, "vkCreateCommandPool");
    auto info = structure<VkCommandBufferAllocateInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO);
    info.commandPool = batch.pool;
    info.commandBufferCount = 1;
    check(device.vkAllocateCommandBuffers(device.handle, &info, &batch.commands), "vkAllocateCommandBuffers");
    batch.arena = Buffer::create(device, arena_size, Placement::to_device);
  }
}

void Queue::dispatch(const Pipeline& pipeline, const gpu::Dispatch& dispatch) {
  const std::scoped_lock lock(mutex_);
  begin_command(arena_bytes_of(pipeline));
  write_dispatch(pipeline, dispatch);
  consider_submitting();
}

void Queue::dispatch_all(gpu::KeptLaunches launches) {
  const std::scoped_lock lock(mutex_);
  for (const gpu::KeptLaunch* const& launch : launches) {
    const auto& pipeline = static_cast<const Pipeline&>(*launch->program);
    const std::size_t arena_bytes = arena_bytes_of(pipeline);
    if (recording_.groups >= most_groups) submit();
    if (&launch == launches.data() || !recording_.begun || recording_.arena_used + arena_bytes > arena_size) {
      begin_command(arena_bytes);
    } else {
      ++recording_.commands;
    }
    write_dispatch(pipeline, launch->dispatch());
  }
  // However small its kernels, a long sequence keeps the GPU busy for longer than a submission takes.
  if (launches.size() >= many_launches) recording_.groups = std::max(recording_.groups, real_work);
  consider_submitting();
}

void Queue::write_dispatch(const Pipeline& pipeline, const gpu::Dispatch& dispatch) {
  const std::span parameters(dispatch.parameters, pipeline.parameter_bytes);
  Batch& batch = batches_[submitted_ % batches_.size()];
  order_after_conflicts(batch.commands, dispatch.footprint.reads, dispatch.footprint.writes);
  if (std::exchange(recording_.bound, pipeline.handle) != pipeline.handle) {
    device_.vkCmdBindPipeline(batch.commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.handle);
  }
  Address spilled{};
  if (pipeline.spills) spilled = batch.arena.block.address + static_cast<std::int64_t>(stash(batch, parameters));
  const auto pushed = pipeline.spills ? std::as_bytes(std::span(&spilled, 1)) : parameters;
  device_.vkCmdPushConstants(batch.commands, pipeline.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                             static_cast<std::uint32_t>(pushed.size()), pushed.data());

  const std::uint32_t rows = dispatch.groups / groups_per_row;
  const std::uint32_t rest = dispatch.groups % groups_per_row;
  if (rows == 0) {
    device_.vkCmdDispatch(batch.commands, rest, 1, 1);
  } else {
    device_.vkCmdDispatch(batch.commands, groups_per_row, rows, 1);
    if (rest > 0) device_.vkCmdDispatchBase(batch.commands, 0, rows, 0, rest, 1, 1);
  }
  recording_.groups += dispatch.groups;
}

void Queue::record(const gpu::Footprint& footprint, std::uint64_t groups, FunctionRef<void(VkCommandBuffer)> write) {
  const std::scoped_lock lock(mutex_);
  VkCommandBuffer commands = begin_command(0).commands;
  order_after_conflicts(commands, footprint.reads, footprint.writes);
  recording_.bound = VK_NULL_HANDLE;
  write(commands);
  recording_.groups += groups;
  consider_submitting();
}

void Queue::consider_submitting() {
  try {
    if (recording_.groups >= most_groups || (recording_.groups >= real_work && is_running_dry())) submit();
  } catch (const Error& error) {
    // The command is recorded and will run, so its call must not seem to have failed.
    if (error.kind() != ErrorKind::memory) throw;
  }
}

void Queue::upload(std::span<const std::byte> source, Address address, Heap::Location destination) {
  for (std::size_t done = 0; done < source.size(); done += arena_size) {
    const auto piece = source.subspan(done, std::min(arena_size, source.size() - done));
    const std::scoped_lock lock(mutex_);
    Batch& batch = begin_command(piece.size());
    const Block written{address + static_cast<std::int64_t>(done), piece.size()};
    order_after_conflicts(batch.commands, {}, {&written, 1});
    const VkBufferCopy region{stash(batch, piece), destination.offset + done, piece.size()};
    device_.vkCmdCopyBuffer(batch.commands, batch.arena.handle, destination.buffer, 1, &region);
  }
}

void Queue::download(Address address, Heap::Location source, std::span<std::byte> destination) {
  const std::scoped_lock readback_lock(readback_mutex_);
  for (std::size_t done = 0; done < destination.size(); done += readback_size) {
    const VkBufferCopy region{source.offset + done, 0, std::min(readback_size, destination.size() - done)};
    {
      const std::scoped_lock lock(mutex_);
      VkCommandBuffer commands = begin_command(0).commands;
      const Block read{address + static_cast<std::int64_t>(done), region.size};
      order_after_conflicts(commands, {&read, 1}, {&readback_.block, 1});
      device_.vkCmdCopyBuffer(commands, source.buffer, readback_.handle, 1, &region);
      record_barrier(device_, commands, VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
    }
    finish();
    std::memcpy(destination.data() + done, readback_.mapped, region.size);
  }
}

std::uint64_t Queue::flush() {
  require_usable();
  const std::scoped_lock lock(mutex_);
  submit();
  return submitted_;
}

void Queue::destroy_when_idle(Buffer buffer) {
  const std::scoped_lock lock(mutex_);
  doomed_.push_back(std::move(buffer));
  submit();
  wait_for(submitted_);
  doomed_.clear();
}

std::shared_ptr<const Queue::Timestamp> Queue::write_timestamp() {
  require_usable();
  if (device_.adapter.timestamp_bits == 0) {
    fail(ErrorKind::unsupported, "Timer: this Vulkan device has no timestamps; synchronize, and use the host's clock");
  }
  const std::scoped_lock lock(mutex_);
  auto free = std::ranges::find(timestamps_, 1, [](const auto& one) { return one.use_count(); });
  if (free == timestamps_.end()) {
    auto info = structure<VkQueryPoolCreateInfo>(VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO);
    info.queryType = VK_QUERY_TYPE_TIMESTAMP;
    info.queryCount = 1;
    auto pool = create(device_, device_.vkCreateQueryPool, device_.vkDestroyQueryPool, info, "vkCreateQueryPool");
    free = timestamps_.insert(free, std::make_shared<const Timestamp>(Timestamp{std::move(pool)}));
  }
  VkCommandBuffer commands = begin_command(0).commands;
  device_.vkCmdResetQueryPool(commands, (*free)->pool, 0, 1);
  device_.vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, (*free)->pool, 0);
  device_.vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0,
                               nullptr, 0, nullptr, 0, nullptr);
  return *free;
}

std::chrono::duration<double> Queue::time_between(const Timestamp& start, const Timestamp& end) const {
  const auto ticks_at = [&](const Timestamp& timestamp) {
    std::uint64_t ticks = 0;
    check(device_.vkGetQueryPoolResults(device_.handle, timestamp.pool, 0, 1, sizeof(ticks), &ticks, sizeof(ticks),
                                        VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
          "vkGetQueryPoolResults");
    return ticks;
  };
  // The clock wraps round at its own width.
  const std::uint64_t ticks =
      (ticks_at(end) - ticks_at(start)) & (~std::uint64_t{0} >> (64 - device_.adapter.timestamp_bits));
  return std::chrono::duration<double, std::nano>(static_cast<double>(ticks) *
                                                  device_.adapter.properties.limits.timestampPeriod);
}

Queue::Batch& Queue::begin_command(std::size_t arena_bytes) {
  if (recording_.ended || recording_.commands >= most_commands || recording_.arena_used + arena_bytes > arena_size)
    submit();
  Batch& batch = batches_[submitted_ % batches_.size()];
  if (!recording_.begun) {
    if (submitted_ >= batches_.size()) wait_for(submitted_ - batches_.size() + 1);
    check(device_.vkResetCommandPool(device_.handle, batch.pool, 0), "vkResetCommandPool");
    auto info = structure<VkCommandBufferBeginInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO);
    info.flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
    check(device_.vkBeginCommandBuffer(batch.commands, &info), "vkBeginCommandBuffer");
    recording_.begun = true;
  }
  ++recording_.commands;
  return batch;
}

std::size_t Queue::stash(Batch& batch, std::span<const std::byte> bytes) {
  const std::size_t offset = recording_.arena_used;
  std::memcpy(batch.arena.mapped + offset, bytes.data(), bytes.size());
  recording_.arena_used = round_up(offset + bytes.size(), 64);
  return offset;
}

// A barrier also orders against earlier submissions, so the tracking runs on from one batch to the next.
void Queue::order_after_conflicts(VkCommandBuffer commands, std::span<const Block> reads,
                                  std::span<const Block> writes) {
  if (reads_.size() + writes_.size() > most_tracked || intersect(writes, writes_) || intersect(reads, writes_) ||
      intersect(writes, reads_)) {
    record_barrier(device_, commands, work_stages,
                   VK_ACCESS_UNIFORM_READ_BIT | VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT |
                       VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT);
    reads_.clear();
    writes_.clear();
  }
  reads_.insert(reads_.end(), reads.begin(), reads.end());
  writes_.insert(writes_.end(), writes.begin(), writes.end());
}

void Queue::submit() {
  if (!recording_.begun) return;
  VkCommandBuffer commands = batches_[submitted_ % batches_.size()].commands;
  if (!std::exchange(recording_.ended, true)) loss_ = device_.vkEndCommandBuffer(commands);
  if (loss_ != VK_SUCCESS) {
    fail(ErrorKind::device,
         "vulkan: queued work was dropped with VkResult {}: the device is lost until the process restarts",
         static_cast<int>(loss_));
  }
  const std::uint64_t number = submitted_ + 1;
  auto timeline = structure<VkTimelineSemaphoreSubmitInfo>(VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
  timeline.signalSemaphoreValueCount = 1;
  timeline.pSignalSemaphoreValues = &number;
  VkSemaphore semaphore = finished_;
  auto info = structure<VkSubmitInfo>(VK_STRUCTURE_TYPE_SUBMIT_INFO, &timeline);
  info.commandBufferCount = 1;
  info.pCommandBuffers = &commands;
  info.signalSemaphoreCount = 1;
  info.pSignalSemaphores = &semaphore;
  // A submission that runs out of memory has changed nothing, so the next call makes it again.
  const VkResult result = device_.vkQueueSubmit(queue_, 1, &info, VK_NULL_HANDLE);
  if (result != VK_ERROR_OUT_OF_HOST_MEMORY && result != VK_ERROR_OUT_OF_DEVICE_MEMORY) loss_ = result;
  check(result, "vkQueueSubmit");
  recording_ = {};
  submitted_ = number;
}

void Queue::wait_for(std::uint64_t batches) const {
  require_usable();
  VkSemaphore semaphore = finished_;
  auto info = structure<VkSemaphoreWaitInfo>(VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO);
  info.semaphoreCount = 1;
  info.pSemaphores = &semaphore;
  info.pValues = &batches;
  check(device_.vkWaitSemaphores(device_.handle, &info, std::numeric_limits<std::uint64_t>::max()), "vkWaitSemaphores");
}

bool Queue::has_finished(std::uint64_t batches) const {
  require_usable();
  std::uint64_t finished = 0;
  check(device_.vkGetSemaphoreCounterValue(device_.handle, finished_, &finished), "vkGetSemaphoreCounterValue");
  return finished >= batches;
}

}  // namespace numcore::vulkan
