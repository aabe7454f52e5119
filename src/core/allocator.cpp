#include "core/allocator.hpp"

#include <algorithm>
#include <bit>

#include "core/format.hpp"

namespace numcore {
namespace {

/// Eight sizes to each doubling let similar requests share blocks. Past 512 MiB the step stops growing, since an
/// eighth more could be what does not fit.
std::size_t block_size(std::size_t size) {
  const std::size_t step = std::clamp(std::bit_floor(size) / 8, block_alignment, std::size_t{32} << 20);
  return (std::max<std::size_t>(size, 1) + step - 1) & ~(step - 1);
}

}  // namespace

Allocator::Allocator(Device device, MemorySource& source, std::size_t cache_limit, Tracker* tracker)
    : device_(device), source_(source), tracker_(tracker) {
  stats_.cache_limit = cache_limit;
}

// A block that another stream is still using would make this one wait, so a few of each size are let pile up first.
std::vector<Allocator::Cached>::iterator Allocator::choose(std::vector<Cached>& blocks) const {
  constexpr std::size_t most_busy = 8;
  if (blocks.empty()) return blocks.end();
  if (tracker_ == nullptr || !tracker_->is_active()) return blocks.end() - 1;
  const StreamId stream = tracker_->current_id();
  const auto own = std::ranges::find_if(blocks.rbegin(), blocks.rend(), [&](const Cached& block) {
    return std::ranges::all_of(block.usage, [&](const Use& use) { return use.stream == stream; });
  });
  if (own != blocks.rend()) return own.base() - 1;
  return blocks.size() >= most_busy || tracker_->has_finished(blocks.front().usage) ? blocks.begin() : blocks.end();
}

Block Allocator::allocate(std::size_t size, Usage& usage) {
  const std::scoped_lock lock(mutex_);
  // Checked here because a system that overcommits would grant the request and kill the process later.
  if (size > source_.capacity()) {
    fail(ErrorKind::memory, "out of memory on {}: {} requested, and the device has {} in all", device_,
         format_bytes(size), format_bytes(source_.capacity()));
  }
  Block block{.size = block_size(size)};
  Bin& bin = bins_[block.size];
  if (const auto cached = choose(bin.blocks); cached != bin.blocks.end()) {
    block.address = cached->address;
    usage = std::move(cached->usage);
    bin.blocks.erase(cached);
    stats_.bytes_cached -= block.size;
  } else {
    std::optional<Address> address = source_.acquire(block.size);
    if (!address && stats_.bytes_cached > 0) {
      shrink_cache(0);
      address = source_.acquire(block.size);
    }
    if (!address) {
      fail(ErrorKind::memory, "out of memory on {}: {} requested, while tensors hold {} of its {}", device_,
           format_bytes(size), format_bytes(stats_.bytes_in_use), format_bytes(source_.capacity()));
    }
    block.address = *address;
    ++stats_.system_allocations;
  }
  bin.last_used = ++stats_.allocations;
  stats_.bytes_in_use += block.size;
  stats_.peak_bytes_in_use = std::max(stats_.peak_bytes_in_use, stats_.bytes_in_use);
  return block;
}

void Allocator::free(Block block, Usage usage) noexcept {
  const std::scoped_lock lock(mutex_);
  stats_.bytes_in_use -= block.size;
  if (block.size > stats_.cache_limit) return source_.release(block);
  shrink_cache(stats_.cache_limit - block.size);
  try {
    bins_[block.size].blocks.push_back({block.address, std::move(usage)});
    stats_.bytes_cached += block.size;
  } catch (const std::bad_alloc&) {
    source_.release(block);
  }
}

void Allocator::shrink_cache(std::size_t bytes) noexcept {
  while (stats_.bytes_cached > bytes) {
    auto& [size, bin] = *std::ranges::min_element(
        bins_, {}, [](const auto& entry) { return std::pair(entry.second.blocks.empty(), entry.second.last_used); });
    for (; !bin.blocks.empty() && stats_.bytes_cached > bytes; bin.blocks.pop_back()) {
      source_.release({bin.blocks.back().address, size});
      stats_.bytes_cached -= size;
    }
  }
}

MemoryStats Allocator::stats() const {
  const std::scoped_lock lock(mutex_);
  return stats_;
}

void Allocator::reset_peak() {
  const std::scoped_lock lock(mutex_);
  stats_.peak_bytes_in_use = stats_.bytes_in_use;
}

void Allocator::empty_cache() noexcept {
  const std::scoped_lock lock(mutex_);
  shrink_cache(0);
}

void Allocator::set_cache_limit(std::size_t bytes) noexcept {
  const std::scoped_lock lock(mutex_);
  stats_.cache_limit = bytes;
  shrink_cache(bytes);
}

}  // namespace numcore
