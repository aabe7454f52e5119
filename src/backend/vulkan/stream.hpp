// Streams on Vulkan. They share the device's one queue, which already lets independent work overlap.
#pragma once

#include "backend/streams.hpp"

namespace numcore::vulkan {

class Queue;

[[nodiscard]] std::shared_ptr<StreamState> new_stream(Device device, Queue& queue);

}  // namespace numcore::vulkan
