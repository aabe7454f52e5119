// Host memory, for tensors and for a primitive's working space.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/allocator.hpp"
#include "core/tensor.hpp"

namespace numcore::cpu {

inline constexpr std::size_t cache_line_bytes = 64;

[[nodiscard]] inline std::byte* pointer_to(Address address) noexcept {
  return reinterpret_cast<std::byte*>(bits(address));
}

/// The first element of a tensor on the CPU.
template <class T>
[[nodiscard]] T* data_of(const Tensor& x) {
  return reinterpret_cast<T*>(pointer_to(address_of(x)));
}

template <class T>
[[nodiscard]] T* data_of(const Tensor* x) {
  return x != nullptr ? data_of<T>(*x) : nullptr;
}

/// Small blocks come from the C library, large ones from the kernel in huge pages.
class HostMemory final : public MemorySource {
 public:
  [[nodiscard]] std::optional<Address> acquire(std::size_t size) override;
  void release(Block block) noexcept override;
  [[nodiscard]] std::size_t capacity() const override;
};

/// Working space on the stack, with no defined values.
template <std::size_t Bytes>
class Buffer {
 public:
  static constexpr std::int64_t bytes = Bytes;

  [[nodiscard]] std::byte* data() noexcept { return storage_.data(); }

 private:
  alignas(cache_line_bytes) std::array<std::byte, Bytes> storage_;
};

/// Working space of any size, with no defined values. Tensors' statistics do not count it.
class Scratch {
 public:
  /// Sets up the cache, which a child that is forked in the middle of a first use would wait for in vain.
  static void prepare();

  explicit Scratch(std::int64_t bytes);
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  [[nodiscard]] std::byte* data() noexcept { return block_.size > 0 ? pointer_to(block_.address) : small_.data(); }

 private:
  Block block_;
  Buffer<32768> small_;
};

}  // namespace numcore::cpu
