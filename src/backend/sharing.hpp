// What a GPU offers if its memory and streams have handles that other code can use.
#pragma once

#include <memory>

#include "backend/streams.hpp"
#include "core/allocator.hpp"

namespace numcore {

class Sharing {
 public:
  virtual ~Sharing() = default;

  [[nodiscard]] virtual std::shared_ptr<StreamState> adopt(CUstream_st* stream) = 0;
  /// Throws a `value` error unless all of the block lies in one allocation of this device.
  virtual void require_own_memory(Block block) const = 0;

  /// Hands out page-locked host memory.
  [[nodiscard]] virtual Allocator& pinned_allocator() noexcept = 0;
  /// Queue a copy between row-major tensors of one size in bytes, not zero. In the first, one is on this device and the
  /// other pinned for it. In the second, `target` is on this device and `source` on `peer`, of the same kind.
  virtual void copy_pinned(const Tensor& source, const Tensor& target) = 0;
  virtual void copy_from_peer(Sharing& peer, const Tensor& source, const Tensor& target) = 0;
};

}  // namespace numcore
