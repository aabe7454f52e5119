#include "backend/gpu/dependencies.hpp"

#include <algorithm>
#include <functional>
#include <limits>

namespace numcore::gpu {
namespace {

constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();

/// Blocks that overlap count as one piece of memory.
struct Region {
  std::uint64_t start;
  std::uint64_t end;
  std::uint32_t writer = none;
  std::uint32_t last_read = none;  ///< The head of a list of the reads since that write.
};

struct Read {
  std::uint32_t launch;
  std::uint32_t earlier;
};

/// In the order of their addresses.
std::vector<Region> regions_of(KeptLaunches launches) {
  std::vector<Region> regions;
  regions.reserve(4 * launches.size());
  for (const KeptLaunch* launch : launches) {
    for (const auto* blocks : {&launch->reads, &launch->writes}) {
      for (const auto [address, size] : *blocks) regions.push_back({bits(address), bits(address) + size});
    }
  }
  std::ranges::sort(regions, {}, &Region::start);
  std::size_t count = 0;
  for (const Region& region : regions) {
    if (count > 0 && region.start < regions[count - 1].end) {
      regions[count - 1].end = std::max(regions[count - 1].end, region.end);
    } else {
      regions[count++] = region;
    }
  }
  regions.resize(count);
  return regions;
}

}  // namespace

Dependencies::Dependencies(KeptLaunches launches) {
  std::vector<Region> regions = regions_of(launches);
  const auto region_of = [&](Block block) -> Region& {
    return *(std::ranges::upper_bound(regions, bits(block.address), {}, &Region::start) - 1);
  };
  std::vector<Read> reads;
  std::vector<std::uint32_t> conflicts;
  // For each launch, how many from the start of the sequence are sure to have ended once it has.
  std::vector<std::uint32_t> ended(launches.size());
  reads.reserve(3 * launches.size());
  edges_.reserve(launches.size());
  starts_.reserve(launches.size() + 1);
  starts_.push_back(0);

  for (std::uint32_t at = 0; at < launches.size(); ++at) {
    conflicts.clear();
    for (const Block block : launches[at]->reads) {
      Region& region = region_of(block);
      conflicts.push_back(region.writer);
      reads.push_back({at, region.last_read});
      region.last_read = static_cast<std::uint32_t>(reads.size() - 1);
    }
    for (const Block block : launches[at]->writes) {
      Region& region = region_of(block);
      conflicts.push_back(region.writer);
      for (std::uint32_t read = region.last_read; read != none; read = reads[read].earlier) {
        conflicts.push_back(reads[read].launch);
      }
      region.writer = at;
      region.last_read = none;
    }

    std::erase_if(conflicts, [&](std::uint32_t other) { return other == none || other == at; });
    std::ranges::sort(conflicts, std::greater());
    // NOLINTNEXTLINE(modernize-use-ranges): Clang 14 cannot compile libstdc++'s subrange
    conflicts.erase(std::unique(conflicts.begin(), conflicts.end()), conflicts.end());
    std::uint32_t implied = 0;
    for (const std::uint32_t other : conflicts) {
      if (other < implied) break;
      edges_.push_back(other);
      implied = std::max(implied, ended[other]);
    }
    while (std::ranges::binary_search(conflicts, implied, std::greater())) ++implied;
    ended[at] = implied == at ? at + 1 : implied;
    starts_.push_back(edges_.size());
  }
}

}  // namespace numcore::gpu
