// Launches for Tally and Compact.

#include "backend/gpu/indexing_kernels.hpp"

namespace numcore::gpu {

static_assert(Tally::block == TILE_SIZE);

void GpuBackend::run(const Tally& tally) {
  block::CompactParameters parameters{};
  parameters.target = bits(address_of(tally.out));
  parameters.mask = bits(address_of(tally.mask));
  parameters.count = tally.mask.size();
  launch(choose(Variant(kernels::tally).require("TALLY", 1), tally.mask.size()), tally.out.size(), parameters,
         {&tally.mask}, {&tally.out});
}

void GpuBackend::run(const Compact& compact) {
  block::CompactParameters parameters{};
  parameters.target = bits(address_of(compact.out));
  parameters.source = address_or_null(compact.source);
  parameters.mask = bits(address_of(compact.mask));
  parameters.ends = bits(address_of(compact.ends));
  parameters.count = compact.mask.size();
  parameters.bytes = static_cast<std::int32_t>(element_bytes(compact.out.dtype()));
  launch(choose(Variant(kernels::compact).hint("BYTES", parameters.bytes), compact.mask.size()), compact.ends.size(),
         parameters, {&compact.mask, &compact.ends, compact.source}, {&compact.out});
}

}  // namespace numcore::gpu
