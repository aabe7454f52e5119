// Launches for Fourier.

#include <algorithm>
#include <bit>
#include <limits>

#include "backend/gpu/gpu_backend.hpp"
#include "backend/gpu/planning.hpp"

namespace numcore::gpu {

namespace block {
#include "portable/fourier_parameters.h"
}  // namespace block

namespace {

static_assert(Fourier::gpu_piece_bytes == FOURIER_TILE_BYTES);

constexpr Kernel kernel_of(std::uint32_t threads) {
  return kernels::describe<block::FourierParameters>("fourier", Primitive::fourier, "portable/fourier.h", threads);
}

constexpr Kernel single_kernel = kernel_of(FOURIER_TILE_BYTES / size_of(c64) / FOURIER_THREAD_POINTS);
constexpr Kernel double_kernel = kernel_of(FOURIER_TILE_BYTES / size_of(c128) / FOURIER_THREAD_POINTS);
constexpr Kernel narrow_kernel = kernel_of(FOURIER_NARROW_THREADS);

constexpr std::array fourier_kernels{&single_kernel, &double_kernel};
const KernelFamily fourier_family(fourier_kernels);

/// The least that device memory moves at once.
constexpr std::int64_t sector_bytes = 32;
/// With fewer points, a narrow workgroup has too little memory on its way.
constexpr std::int64_t least_narrow_tile = 512;

std::uint32_t bit_if(bool condition, std::uint32_t bit) { return condition ? bit : 0; }

/// The source or the output, as lines of complex numbers.
struct Side {
  /// `flat` exchanges the two batch axes.
  Side(const Tensor& x, bool in_pairs, bool flat) : length(x.shape()[2]) {
    const std::int64_t bytes = element_bytes(x.dtype());
    const auto stride = [&](int axis) { return x.shape()[axis] > 1 ? x.strides()[axis] * bytes : 0; };
    lines = {bits(address_of(x)), stride(flat ? 1 : 0), stride(flat ? 0 : 1), stride(2)};
    if (is_complex(x.dtype())) return;
    has_reals = !in_pairs;
    if (!in_pairs) return;
    gap = lines.stride;
    lines.stride *= 2;
    length /= 2;
    // Pairs that are adjacent and aligned are complex numbers.
    const auto starts = lines.address | static_cast<std::uint64_t>(lines.outer_stride | lines.inner_stride);
    has_pairs = gap != bytes || starts % static_cast<std::uint64_t>(2 * bytes) != 0;
  }

  block::FourierLines lines{};
  std::int64_t length;
  std::int64_t gap = 0;
  bool has_reals = false;
  bool has_pairs = false;
};

/// The bits of `parts` that say what is computed.
std::uint32_t work_of(const Fourier& pass, const Side& source, const Side& out) {
  const bool folds_source = pass.folds != nullptr && is_complex(pass.source.dtype());
  return bit_if(source.has_reals, FOURIER_READS_REALS) | bit_if(source.has_pairs, FOURIER_READS_PAIRS) |
         bit_if(out.has_reals, FOURIER_WRITES_REALS) | bit_if(out.has_pairs, FOURIER_WRITES_PAIRS) |
         bit_if(pass.conjugates_source, FOURIER_CONJUGATES_SOURCE) |
         bit_if(pass.conjugates_out, FOURIER_CONJUGATES_TARGET) | bit_if(folds_source, FOURIER_FOLDS_SOURCE) |
         bit_if(pass.folds != nullptr && !folds_source, FOURIER_FOLDS_TARGET) |
         bit_if(pass.before != nullptr, FOURIER_HAS_BEFORE) | bit_if(pass.filter != nullptr, FOURIER_HAS_FILTER) |
         bit_if(pass.after != nullptr, FOURIER_HAS_AFTER) | bit_if(pass.twiddles != nullptr, FOURIER_HAS_TWIDDLES) |
         bit_if(source.length < pass.length + (folds_source ? 1 : 0), FOURIER_PADS) |
         bit_if(out.length < pass.length, FOURIER_TRUNCATES);
}

/// How a workgroup moves its pieces.
struct Tiling {
  Tiling(const Fourier& pass, const Dims& radices, bool reads_across, bool writes_across) {
    const std::int64_t points = pass.roots.size();
    const std::int64_t bytes = element_bytes(pass.roots.dtype());
    const bool filters = pass.filter != nullptr;
    // A stage that goes along a piece touches runs of as many numbers as it has butterflies.
    const auto is_coalesced = [&](bool across, std::int64_t radix) {
      return across || points / radix * bytes >= sector_bytes;
    };
    const bool has_one_step = radices.size() == 1 && !filters;
    const bool reads_directly = is_coalesced(reads_across && (writes_across || !has_one_step), radices[0]);
    const bool writes_directly = is_coalesced(writes_across, radices[filters ? 0 : -1]) &&
                                 (pass.folds == nullptr || is_complex(pass.source.dtype()));
    // An odd distance between pieces spreads threads that go across them over the banks. Along a piece, the innermost
    // stage strides by the first one's span, which must not be a multiple of many banks.
    const bool is_power_of_two = std::has_single_bit(static_cast<std::uint64_t>(points));
    const bool swizzles =
        (is_power_of_two && points >= 16) || (!(reads_across && writes_across) && points / radices[0] % 8 == 0);

    pieces = FOURIER_TILE_BYTES / bytes / (swizzles ? points : points | 1);
    if (reads_across || writes_across) pieces = static_cast<std::int64_t>(std::bit_floor(std::uint64_t(pieces)));
    parts = bit_if(reads_across, FOURIER_READS_ACROSS) | bit_if(writes_across, FOURIER_WRITES_ACROSS) |
            bit_if(reads_directly, FOURIER_READS_DIRECTLY) | bit_if(writes_directly, FOURIER_WRITES_DIRECTLY) |
            bit_if(swizzles, FOURIER_SWIZZLES);

    // With such radices a full tile takes a second round of butterflies, which leaves half of the threads idle.
    if (pass.roots.dtype() == c64 && !is_power_of_two && !reads_across && !writes_across) {
      const std::int64_t fitting = FOURIER_NARROW_THREADS / (points / std::ranges::min(radices));
      if (fitting * points >= least_narrow_tile) narrow_pieces = fitting;
    }
  }

  std::int64_t pieces;
  std::int64_t narrow_pieces = 0;  ///< What an exact variant takes instead in a narrow workgroup, unless it is zero.
  std::uint32_t parts;
};

std::uint32_t packed(const Dims& radices) {
  std::uint32_t digits = 0;
  for (int stage = 0; stage < radices.size(); ++stage) {
    digits |= static_cast<std::uint32_t>(radices[stage] - 1) << (4 * stage);
  }
  return digits;
}

}  // namespace

void GpuBackend::run(const Fourier& pass) {
  const DType complex = pass.roots.dtype();
  const Shape& shape = pass.out.shape();
  const std::int64_t points = pass.roots.size();
  const std::int64_t line_pieces = pass.length / points;
  const std::int64_t pieces = shape[0] * shape[1] * line_pieces;
  if (pieces > std::numeric_limits<std::int32_t>::max()) {
    fail(ErrorKind::unsupported, "fourier: {} transforms are too many for one launch; split the input", pieces);
  }

  const bool interleaves = shape[1] > 1 && pass.out.strides()[1] < pass.out.strides()[2];
  const bool flat = !interleaves && shape[0] == 1;
  const std::int64_t inner = flat ? 1 : shape[1];
  const Side source(pass.source, pass.in_pairs, flat);
  const Side out(pass.out, pass.in_pairs, flat);
  const std::int64_t next_line = inner > 1 ? source.lines.inner_stride : source.lines.outer_stride;
  const bool reads_across = (line_pieces > 1 && !interleaves) ||
                            (pieces > 1 && std::abs(next_line) < std::abs(source.lines.stride) * line_pieces);
  const Dims radices = even_factors(points, Fourier::largest_radix);
  const Tiling tiling(pass, radices, reads_across, interleaves || pass.done > 1);

  const auto narrowed = [](std::int64_t value) { return static_cast<std::uint32_t>(value); };
  const block::FourierParameters parameters{
      .source = source.lines,
      .target = out.lines,
      .gap = source.gap + out.gap,
      .roots = address_or_null(&pass.roots),
      .twiddles = address_or_null(pass.twiddles),
      .before = address_or_null(pass.before),
      .filter_terms = address_or_null(pass.filter),
      .after = address_or_null(pass.after),
      .folds = address_or_null(pass.folds),
      .scale = encode("fourier", pass.scale, part_type(complex)).words[0],
      .source_length = narrowed(source.length),
      .target_length = narrowed(out.length),
      .inner = narrowed(inner),
      .pieces = narrowed(pieces),
      .fine_bits = narrowed(Fourier::fine_bits(pass.length)),
      .parts = work_of(pass, source, out) | tiling.parts | bit_if(interleaves, FOURIER_INTERLEAVES) |
               bit_if(inner > 1, FOURIER_HAS_INNER) |
               bit_if(source.lines.stride == element_bytes(complex), FOURIER_DENSE_SOURCE) |
               bit_if(out.lines.stride == element_bytes(complex), FOURIER_DENSE_TARGET),
      .points = narrowed(points),
      .line_pieces = narrowed(line_pieces),
      .tile_pieces = narrowed(tiling.pieces),
      .done = narrowed(pass.done),
      .radices = packed(radices),
      .stages = radices.size()};

  Variant variant(complex == c64 ? single_kernel : double_kernel);
  variant.require("COMPUTE", part_type(complex)).hint("PARTS", std::int64_t{parameters.parts}).hint("POINTS", points);
  const bool may_be_narrow = tiling.narrow_pieces > 0;
  variant.hint("LINE_PIECES", line_pieces).hint("DONE", pass.done);
  variant.hint("TILE_PIECES", may_be_narrow ? tiling.narrow_pieces : tiling.pieces);
  // Up to ten points fit in the 48 registers that ten groups leave to a thread.
  if (may_be_narrow) variant.hint("NARROW_GROUPS", std::ranges::max(radices) <= 10 && pass.filter == nullptr ? 10 : 8);
  variant.hint("RADICES", std::int64_t{parameters.radices});
  variant.hint("STEPS", radices.size() * (pass.filter != nullptr ? 2 : 1));
  const Choice choice = choose(variant, pieces * points);
  const bool is_narrow = may_be_narrow && choice.exact;
  launch({is_narrow ? narrow_kernel : choice.kernel, choice.program, choice.key, choice.exact},
         ceil_div(pieces, is_narrow ? tiling.narrow_pieces : tiling.pieces), parameters,
         {&pass.source, &pass.roots, pass.twiddles, pass.before, pass.filter, pass.after, pass.folds}, {&pass.out});
}

}  // namespace numcore::gpu
