#include "backend/vulkan/heap.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "core/format.hpp"

namespace numcore::vulkan {
namespace {

constexpr std::size_t chunk_size = std::size_t{64} << 20;

}  // namespace

std::optional<Address> Heap::Chunk::take(std::size_t size) {
  const auto gap = std::ranges::find_if(gaps, [&](const auto& one) { return one.second >= size; });
  if (gap == gaps.end()) return std::nullopt;
  const auto [start, length] = *gap;
  if (length > size) gaps.emplace(start + static_cast<std::int64_t>(size), length - size);
  gaps.erase(gap);
  used += size;
  return start;
}

void Heap::Chunk::give_back(Block block) {
  used -= block.size;
  const auto merge_with_next = [&](auto gap) {
    const auto next = std::next(gap);
    if (next == gaps.end() || gap->first + static_cast<std::int64_t>(gap->second) != next->first) return;
    gap->second += next->second;
    gaps.erase(next);
  };
  const auto gap = gaps.emplace(block.address, block.size).first;
  merge_with_next(gap);
  if (gap != gaps.begin()) merge_with_next(std::prev(gap));
}

std::optional<Address> Heap::acquire(std::size_t size) {
  // A buffer's address need not be aligned as a block's must.
  const std::size_t padded = size + block_alignment;
  if (padded > device_.adapter.largest_allocation) {
    fail(ErrorKind::memory,
         "{} requested, and one allocation on this Vulkan device holds less than {}; split the tensor",
         format_bytes(size), format_bytes(device_.adapter.largest_allocation));
  }
  const std::scoped_lock lock(mutex_);
  const bool shares = size <= chunk_size / 4;
  for (auto& [start, chunk] : chunks_) {
    if (const auto address = chunk.take(size)) return address;
  }
  auto buffer = Buffer::try_create(device_, shares ? chunk_size : padded, Placement::device);
  if (!buffer && shares) buffer = Buffer::try_create(device_, padded, Placement::device);
  if (!buffer) return std::nullopt;

  const Block whole = buffer->block;
  Chunk& chunk = chunks_[whole.address];
  chunk.buffer = std::move(*buffer);
  chunk.gaps.emplace(Address{round_up(bits(whole.address), block_alignment)}, whole.size - block_alignment);
  return chunk.take(size);
}

std::optional<Buffer> Heap::release(Block block) {
  const std::scoped_lock lock(mutex_);
  const auto chunk = std::prev(chunks_.upper_bound(block.address));
  chunk->second.give_back(block);
  if (chunk->second.used > 0) return std::nullopt;
  return std::move(chunks_.extract(chunk).mapped().buffer);
}

Heap::Location Heap::locate(Address address) {
  const std::scoped_lock lock(mutex_);
  const auto& [start, chunk] = *std::prev(chunks_.upper_bound(address));
  return {chunk.buffer.handle, bits(address) - bits(start)};
}

}  // namespace numcore::vulkan
