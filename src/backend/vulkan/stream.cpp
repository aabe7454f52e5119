#include "backend/vulkan/stream.hpp"

#include "backend/vulkan/queue.hpp"

namespace numcore::vulkan {
namespace {

/// The end of a batch.
class VulkanEvent final : public EventState {
 public:
  VulkanEvent(Device device, Queue& queue, Timed timed) : EventState(device), queue_(queue) {
    if (timed == Timed::yes) timestamp_ = queue.write_timestamp();
    batches_ = queue.flush();
  }

  [[nodiscard]] bool is_done() const override { return queue_.has_finished(batches_); }
  void synchronize() const override { queue_.wait_for(batches_); }
  [[nodiscard]] std::chrono::duration<double> since(const EventState& start) const override {
    return queue_.time_between(*static_cast<const VulkanEvent&>(start).timestamp_, *timestamp_);
  }

 private:
  Queue& queue_;
  std::shared_ptr<const Queue::Timestamp> timestamp_;
  std::uint64_t batches_ = 0;
};

class VulkanStream final : public StreamState {
 public:
  VulkanStream(Device device, Queue& queue) noexcept : StreamState(device), queue_(queue) {}

  [[nodiscard]] std::shared_ptr<const EventState> record(Timed timed) override {
    return std::make_shared<VulkanEvent>(device(), queue_, timed);
  }
  void synchronize() override { queue_.finish(); }

 private:
  Queue& queue_;
};

}  // namespace

std::shared_ptr<StreamState> new_stream(Device device, Queue& queue) {
  return std::make_shared<VulkanStream>(device, queue);
}

}  // namespace numcore::vulkan
