// Launches for Select and Distances.

#include <limits>

#include "backend/gpu/indexing_kernels.hpp"
#include "core/format.hpp"

namespace numcore::gpu {

namespace block {
#include "portable/statistics_parameters.h"
}  // namespace block

namespace {

constexpr Kernel order_statistic_kernel = kernels::describe<block::OrderStatisticParameters>(
    "order_statistic", Primitive::sort, "portable/order_statistic.h");
constexpr Kernel distances_kernel =
    kernels::describe<block::DistanceParameters>("distances", Primitive::distance, "portable/distances.h");

constexpr std::array statistics_kernels{&order_statistic_kernel, &distances_kernel};
const KernelFamily statistics_family(statistics_kernels);

static_assert(Select::most_ranks == MOST_RANKS);

/// The most elements that a workgroup counts. In a longer row, the further launches cost less than the idle cores.
constexpr std::int64_t longest_share = 32768;

Token token_of(Term term) {
  static constexpr std::array names{"TERM_SQUARE",   "TERM_ABSOLUTE", "TERM_GREATEST", "TERM_POWER",   "TERM_UNEQUAL",
                                    "TERM_MIN_PLUS", "TERM_MAX_PLUS", "TERM_MAX_MIN",  "TERM_MIN_MAX", "TERM_PLUS_MAX"};
  return names[static_cast<std::size_t>(term)];
}

}  // namespace

void GpuBackend::run(const Select& select) {
  const Tensor& source = select.source;
  const std::int64_t size = source.shape()[1];
  if (size > std::numeric_limits<std::uint32_t>::max()) {
    fail(ErrorKind::unsupported, "quantile: a GPU selects among fewer than 2^32 elements, not {}; use the CPU", size);
  }
  block::OrderStatisticParameters parameters{};
  parameters.source = bits(address_of(source));
  parameters.target = bits(address_of(select.out));
  parameters.code = key_code(source.dtype(), false);
  std::ranges::transform(select.ranks, parameters.ranks, [](auto rank) { return static_cast<std::uint32_t>(rank); });
  parameters.rank_count = static_cast<std::uint32_t>(select.out.shape()[0]);
  parameters.rows = static_cast<std::uint32_t>(source.shape()[0]);
  parameters.size = static_cast<std::uint32_t>(size);
  parameters.share = longest_share;

  const Choice choice = choose(keyed(order_statistic_kernel, source.dtype()), source.size());
  const std::int64_t searches = select.out.size();
  Tensor tallies;
  if (size > longest_share) {
    const std::int64_t passes = element_bytes(source.dtype());
    tallies = allocate(*this, "quantile", {searches, passes, TALLY_SLOTS}, i64);
    run(Map{Function::identity, i64, {ElementBits{}}, tallies});
    parameters.tallies = bits(address_of(tallies));
    parameters.shares = static_cast<std::uint32_t>(ceil_div(size, longest_share));
    for (; parameters.counted < passes; ++parameters.counted) {
      launch(choice, searches * parameters.shares, parameters, {&source, &tallies}, {&tallies});
    }
  }
  parameters.shares = 1;
  launch(choice, searches, parameters, {&source, tallies.defined() ? &tallies : nullptr}, {&select.out});
}

void GpuBackend::run(const Distances& distances) {
  const DType dtype = distances.a.dtype();
  // A power is so much arithmetic that sharing loads would gain nothing for the longer code.
  const std::int64_t side = distances.term == Term::power ? 1 : 4;
  const std::int64_t tiles_across = ceil_div(distances.b.shape()[0], side * DISTANCE_LANES);
  const block::DistanceParameters parameters{.target = bits(address_of(distances.out)),
                                             .a = bits(address_of(distances.a)),
                                             .b = bits(address_of(distances.b)),
                                             .exponent = encode("cdist", distances.exponent, dtype).words[0],
                                             .rows = distances.a.shape()[0],
                                             .columns = distances.b.shape()[0],
                                             .depth = static_cast<std::int32_t>(distances.a.shape()[1]),
                                             .tiles_across = static_cast<std::uint32_t>(tiles_across),
                                             .square_root = distances.square_root ? 1 : 0,
                                             .is_condensed = distances.out.rank() == 1 ? 1 : 0};
  Variant variant(distances_kernel);
  variant.require("COMPUTE", dtype).require("TERM", token_of(distances.term)).require("SIDE", side);
  launch(choose(variant, distances.out.size()), ceil_div(parameters.rows, side * DISTANCE_LANES) * tiles_across,
         parameters, {&distances.a, &distances.b}, {&distances.out});
}

}  // namespace numcore::gpu
