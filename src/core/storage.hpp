// The memory behind one or more tensors.
#pragma once

#include <cstddef>

#include "core/allocator.hpp"

namespace numcore {

/// Owns one block of a device's memory.
class Storage {
 public:
  /// An empty storage takes no block.
  Storage(Allocator& allocator, std::size_t size)
      : allocator_(allocator), block_(size > 0 ? allocator.allocate(size) : Block{}) {}
  ~Storage() {
    if (block_.size > 0) allocator_.free(block_);
  }
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;

  [[nodiscard]] Block block() const noexcept { return block_; }
  [[nodiscard]] Device device() const noexcept { return allocator_.device(); }

 private:
  Allocator& allocator_;
  Block block_;
};

}  // namespace numcore
