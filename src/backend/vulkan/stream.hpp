// Streams on Vulkan. They share the device's one queue, which already lets independent work overlap.
#pragma once

#include "backend/streams.hpp"

namespace numcore::vulkan {

class Queue;

[[nodiscard]] std::shared_ptr<StreamState> new_stream(Device device, Queue& queue);

/// A timed event that stays in the batch being recorded, so that the next command follows it at once.
[[nodiscard]] std::shared_ptr<const EventState> unsubmitted_time(Device device, Queue& queue);

}  // namespace numcore::vulkan
