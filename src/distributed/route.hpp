// The way that a tensor takes to other ranks.
#pragma once

#include "backend/collectives.hpp"

namespace numcore::distributed::detail {

/// Brings the tensors of one device to where a library can reach them, and back.
class Route {
 public:
  /// `reach` is the device whose memory the library works on.
  Route(Collectives& library, Device reach, Device device) noexcept
      : library_(&library), reach_(reach), device_(device) {}

  [[nodiscard]] Collectives& library() const noexcept { return *library_; }

  /// A tensor within reach, with no defined values. On the host, it is pinned for the device.
  [[nodiscard]] Tensor buffer(const Shape& shape, DType dtype) const;
  /// The elements of `x`, row-major and within reach. It is `x` itself if that is both.
  [[nodiscard]] Tensor departure(const Tensor& x) const;
  /// A buffer's elements on the device.
  [[nodiscard]] Tensor arrival(const Tensor& buffer) const { return buffer.to(device_); }

 private:
  Collectives* library_;
  Device reach_;
  Device device_;
};

}  // namespace numcore::distributed::detail
