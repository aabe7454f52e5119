#include "backend/cpu/memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <bit>
#include <cstdlib>

#include "backend/cpu/machine.hpp"
#include "core/arithmetic.hpp"
#include "core/immortal.hpp"

namespace numcore::cpu {
namespace {

constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;
constexpr std::size_t cached_scratch_per_thread = std::size_t{8} << 20;

std::size_t whole_pages(std::size_t size) { return round_up(size, static_cast<std::size_t>(sysconf(_SC_PAGESIZE))); }

/// Only aligned ranges get huge pages, so this maps one too many and trims both ends.
void* map_huge_pages(std::size_t size) {
  const std::size_t length = whole_pages(size);
  void* mapping = mmap(nullptr, length + huge_page_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return nullptr;
  const auto start = reinterpret_cast<std::uintptr_t>(mapping);
  const std::size_t before = round_up(start, huge_page_bytes) - start;
  std::byte* aligned = static_cast<std::byte*>(mapping) + before;
  if (before > 0) munmap(mapping, before);
  munmap(aligned + length, huge_page_bytes - before);
  madvise(aligned, length, MADV_HUGEPAGE);
  return aligned;
}

struct ScratchPool {
  std::size_t cache_limit = static_cast<std::size_t>(thread_count()) * cached_scratch_per_thread;
  HostMemory memory;
  Allocator allocator{Device(), memory, cache_limit};
};

}  // namespace

std::optional<Address> HostMemory::acquire(std::size_t size) {
  // The kernel might promise this much, and then kill the process for using it.
  if (size > capacity()) return std::nullopt;
  void* block = size >= huge_page_bytes ? map_huge_pages(size) : std::aligned_alloc(block_alignment, size);
  if (block == nullptr) return std::nullopt;
  return Address{reinterpret_cast<std::uintptr_t>(block)};
}

void HostMemory::release(Block block) noexcept {
  if (block.size >= huge_page_bytes) {
    munmap(pointer_to(block.address), whole_pages(block.size));
  } else {
    std::free(pointer_to(block.address));
  }
}

std::size_t HostMemory::capacity() const { return physical_memory_bytes(); }

void Scratch::prepare() { static_cast<void>(immortal<ScratchPool>()); }

Scratch::Scratch(std::int64_t bytes) {
  if (bytes <= small_.bytes) return;
  auto& pool = immortal<ScratchPool>();
  const auto size = static_cast<std::size_t>(bytes);
  Usage none;
  // Few distinct sizes make a cached block likely. One too large to be cached might not fit once rounded up.
  block_ = pool.allocator.allocate(size <= pool.cache_limit ? std::bit_ceil(size) : size, none);
}

Scratch::~Scratch() {
  if (block_.size > 0) immortal<ScratchPool>().allocator.free(block_);
}

}  // namespace numcore::cpu
