// Fourier: neighbouring pieces go through the SIMD lanes together, and threads share out those tiles.

#include <algorithm>
#include <vector>

#include "backend/cpu/kernels.hpp"
#include "backend/cpu/memory.hpp"
#include "backend/cpu/thread_pool.hpp"
#include "core/arithmetic.hpp"

namespace numcore::cpu {
namespace {

/// The loops over a pass's pieces: the two batch axes, and then p and q of the primitive's contract.
using PieceLoops = std::array<Index, 4>;

Index dot(const PieceLoops& a, const PieceLoops& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]; }

/// A tensor that pieces are read from or written to, or a table that goes with one.
class Lines {
 public:
  /// `positions` is how far each loop moves a piece along its line, and `step` the same for its numbers.
  Lines(const Tensor* x, bool in_pairs, const PieceLoops& positions, Index step, std::size_t lane_loop)
      : positions_(positions) {
    if (x == nullptr) return;
    const bool is_real = !is_complex(x->dtype());
    const bool has_pairs = is_real && in_pairs;
    const Index parts = is_real ? 1 : 2;
    const Index stride = x->strides()[-1] * (is_real && !in_pairs ? 1 : 2);
    if (x->rank() == 3) strides_ = {x->strides()[0] * parts, x->strides()[1] * parts};
    for (const std::size_t loop : {2, 3}) strides_[loop] = positions[loop] * stride;
    origin_ = {.data = data_of<void>(x),
               .first = 0,
               .lane_stride = strides_[lane_loop],
               .stride = step * stride,
               .gap = has_pairs ? x->strides()[-1] : parts - 1,
               .has_imaginary = !is_real || in_pairs,
               .lane_step = positions[lane_loop],
               .step = step,
               .room = x->shape()[-1] / (has_pairs ? 2 : 1)};
  }

  [[nodiscard]] FourierStrip strip(const PieceLoops& first) const {
    FourierStrip strip = origin_;
    strip.first = dot(first, strides_);
    strip.room -= dot(first, positions_);
    return strip;
  }

 private:
  PieceLoops positions_;
  PieceLoops strides_{};
  FourierStrip origin_{};
};

/// The loop that goes across the lanes: the one whose pieces are adjacent, unless it would leave many lanes idle.
std::size_t lane_loop_of(const Fourier& pass, const PieceLoops& extents, Index lanes) {
  const bool interleaves = extents[1] > 1 && pass.out.strides()[1] < pass.out.strides()[2];
  const std::size_t nearest = interleaves ? 1 : extents[3] > 1 ? 3 : extents[2] > 1 ? 2 : 1;
  if (2 * extents[nearest] >= lanes) return nearest;
  return static_cast<std::size_t>(std::ranges::max_element(extents) - extents.begin());
}

/// Where the numbers and the terms of a piece are in the working space.
class Slots {
 public:
  explicit Slots(const Dims& radices, Index length)
      : span_(length / radices[0]),
        // Without it, the points of a butterfly would compete for one set of the cache.
        padding_(span_ % 32 == 0 ? 1 : 0),
        count_(length + radices[0] * padding_ + 1),
        numbers_(static_cast<std::size_t>(length + 1), static_cast<std::uint16_t>(count_ - 1)),
        terms_(numbers_) {
    for (Index part = 0; part < radices[0]; ++part) {
      for (Index j = part * span_; j < (part + 1) * span_; ++j)
        numbers_[j] = static_cast<std::uint16_t>(j + part * padding_);
    }
    // Each stage adds a higher digit to a term's number, and a lower one to its place.
    terms_[0] = 0;
    Index known = 1;
    for (const Index radix : radices) {
      const Index distance = length / known / radix + (known == 1 ? padding_ : 0);
      for (Index k = known; k < known * radix; ++k)
        terms_[k] = static_cast<std::uint16_t>(terms_[k - known] + distance);
      known *= radix;
    }
  }

  [[nodiscard]] Index padding() const noexcept { return padding_; }
  [[nodiscard]] Index count() const noexcept { return count_; }
  [[nodiscard]] const std::uint16_t* numbers() const noexcept { return numbers_.data(); }
  [[nodiscard]] const std::uint16_t* terms() const noexcept { return terms_.data(); }

 private:
  Index span_;
  Index padding_;
  Index count_;
  std::vector<std::uint16_t> numbers_;
  std::vector<std::uint16_t> terms_;
};

}  // namespace

void execute(const Fourier& pass) {
  note("fourier");
  const FourierLoop& loop = loops().fourier.by_part[part_type(pass.roots.dtype())];
  const Index length = pass.roots.size();
  const Dims radices = even_factors(length, Fourier::largest_radix);
  const Slots slots(radices, length);
  const bool folds_source = is_complex(pass.source.dtype());
  FourierPlan plan{.length = static_cast<int>(length),
                   .stages = radices.size(),
                   .radices = {},
                   .padding = static_cast<int>(slots.padding()),
                   .number_slots = slots.numbers(),
                   .term_slots = slots.terms(),
                   .roots = data_of<void>(pass.roots),
                   .twiddles = data_of<void>(pass.twiddles),
                   .fine_bits = Fourier::fine_bits(pass.length),
                   .source_folds = folds_source ? data_of<void>(pass.folds) : nullptr,
                   .out_folds = folds_source ? nullptr : data_of<void>(pass.folds),
                   .conjugates_source = pass.conjugates_source,
                   .conjugates_out = pass.conjugates_out,
                   .scale = pass.scale};
  for (int stage = 0; stage < radices.size(); ++stage) plan.radices[stage] = static_cast<int>(radices[stage]);

  const Index line_pieces = pass.length / length;
  const PieceLoops extents{pass.out.shape()[0], pass.out.shape()[1], line_pieces / pass.done, pass.done};
  const std::size_t lane_loop = lane_loop_of(pass, extents, loop.lanes);
  const PieceLoops exponents{0, 0, pass.done, 0};
  const auto read = [&](const Tensor* x) {
    return Lines(x, pass.in_pairs, {0, 0, pass.done, 1}, line_pieces, lane_loop);
  };
  const auto written = [&](const Tensor* x) {
    return Lines(x, pass.in_pairs, {0, 0, pass.done * length, 1}, pass.done, lane_loop);
  };
  const Lines source = read(&pass.source);
  const Lines before = read(pass.before);
  const Lines filter = read(pass.filter);
  const Lines after = written(pass.after);
  const Lines out = written(&pass.out);

  const Index lane_tiles = ceil_div(extents[lane_loop], loop.lanes);
  const Index tiles = extents[0] * extents[1] * line_pieces / extents[lane_loop] * lane_tiles;
  parallel_for(tiles, 4 * length * loop.lanes, [&](Index first_tile, Index last_tile) {
    Scratch space(slots.count() * loop.lanes * element_bytes(pass.roots.dtype()));
    for (Index tile = first_tile; tile < last_tile; ++tile) {
      PieceLoops first{};
      first[lane_loop] = tile % lane_tiles * loop.lanes;
      Index rest = tile / lane_tiles;
      for (std::size_t outer = extents.size(); outer-- > 0;) {
        if (outer == lane_loop || extents[outer] == 1) continue;
        first[outer] = rest % extents[outer];
        rest /= extents[outer];
      }
      loop.transform(plan,
                     {.pieces = static_cast<int>(std::min(loop.lanes, extents[lane_loop] - first[lane_loop])),
                      .source = source.strip(first),
                      .before = before.strip(first),
                      .filter = filter.strip(first),
                      .after = after.strip(first),
                      .out = out.strip(first),
                      .exponent = dot(first, exponents),
                      .exponent_step = exponents[lane_loop]},
                     space.data());
    }
  });
}

}  // namespace numcore::cpu
