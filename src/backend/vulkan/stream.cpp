#include "backend/vulkan/stream.hpp"

#include <optional>

#include "backend/vulkan/queue.hpp"

namespace numcore::vulkan {
namespace {

/// The end of a batch.
class VulkanEvent final : public EventState {
 public:
  VulkanEvent(Device device, Queue& queue, Timed timed) : EventState(device), queue_(queue) {
    if (timed == Timed::yes) timestamp_ = queue.write_timestamp();
  }

  void submit() { batches_ = queue_.flush(); }

  [[nodiscard]] bool is_done() const override { return queue_.has_finished(batches()); }
  void synchronize() const override { queue_.wait_for(batches()); }
  [[nodiscard]] std::chrono::duration<double> since(const EventState& start) const override {
    return queue_.time_between(*static_cast<const VulkanEvent&>(start).timestamp_, *timestamp_);
  }

 private:
  [[nodiscard]] std::uint64_t batches() const { return batches_ ? *batches_ : queue_.flush(); }

  Queue& queue_;
  std::shared_ptr<const Queue::Timestamp> timestamp_;
  std::optional<std::uint64_t> batches_;
};

class VulkanStream final : public StreamState {
 public:
  VulkanStream(Device device, Queue& queue) noexcept : StreamState(device), queue_(queue) {}

  [[nodiscard]] std::shared_ptr<const EventState> record(Timed timed) override {
    auto event = std::make_shared<VulkanEvent>(device(), queue_, timed);
    event->submit();
    return event;
  }
  void synchronize() override { queue_.finish(); }

 private:
  Queue& queue_;
};

}  // namespace

std::shared_ptr<StreamState> new_stream(Device device, Queue& queue) {
  return std::make_shared<VulkanStream>(device, queue);
}

std::shared_ptr<const EventState> unsubmitted_time(Device device, Queue& queue) {
  return std::make_shared<VulkanEvent>(device, queue, Timed::yes);
}

}  // namespace numcore::vulkan
