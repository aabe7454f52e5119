// FusedReduce: the reduction is planned as if its source were in memory, and the program fills each block just before
// the reduction's loops read it.

#include <algorithm>

#include "backend/cpu/kernels.hpp"
#include "backend/cpu/program.hpp"
#include "backend/cpu/reduce.hpp"
#include "backend/cpu/thread_pool.hpp"
#include "core/arithmetic.hpp"

namespace numcore::cpu {
namespace {

/// The results of a program, by their row-major positions.
class Terms {
 public:
  explicit Terms(const FusedReduce& fused)
      : inputs_(fused.inputs),
        nest_(fused.shape, pointers_to(fused.inputs)),
        program_(fused.steps, fused.inputs.size(), fused.constants.size()),
        tile_(std::min(nest_.size(), program_.best_tile())) {
    program_.prepare(fused.constants, tile_);
  }

  [[nodiscard]] Index size() const noexcept { return nest_.size(); }
  [[nodiscard]] Index tile() const noexcept { return tile_; }
  [[nodiscard]] Index space_bytes() const noexcept { return program_.space_bytes(); }

  /// A tile is a piece of one run of the innermost loop, or several whole ones.
  void fill(Index position, Index count, Elements target, std::byte* space) const {
    const Nest::Loop& inner = nest_.inner();
    const bool has_rows = nest_.rank() > 1;
    const Nest::Loop& outer = has_rows ? nest_.loops()[nest_.rank() - 2] : inner;
    TileProgram::Parts parts;
    while (count > 0) {
      const Index column = has_rows ? position % inner.extent : position;
      const Index most = std::min(count, tile_);
      const Index columns = std::min(most, inner.extent - column);
      const Index rows = has_rows && columns == inner.extent
                             ? std::min(most / columns, outer.extent - position / columns % outer.extent)
                             : 1;
      const Nest::Offsets offsets = nest_.offsets(position);
      for (std::size_t i = 0; i < inputs_.size(); ++i) {
        parts[i] = {elements_of(inputs_[i]) + offsets[i], rows, columns, outer.strides[i], inner.strides[i]};
      }
      program_.run(parts, Matrix::dense(target, rows, columns), space);
      target = target + rows * columns;
      position += rows * columns;
      count -= rows * columns;
    }
  }

 private:
  using Nest = LoopNest<Fused::most_inputs>;

  static std::array<const Tensor*, Fused::most_inputs> pointers_to(std::span<const Tensor> inputs) {
    std::array<const Tensor*, Fused::most_inputs> pointers{};
    std::ranges::transform(inputs, pointers.begin(), [](const Tensor& x) { return &x; });
    return pointers;
  }

  std::span<const Tensor> inputs_;
  Nest nest_;
  TileProgram program_;
  Index tile_;
};

/// For a reduction that picks its terms from here and there.
void run_stored(const Terms& terms, Reduction reduction) {
  Scratch stored(terms.size() * element_bytes(reduction.source.dtype));
  reduction.source.data = stored.data();
  parallel_for(ceil_div(terms.size(), terms.tile()), terms.tile(), [&](Index first, Index last) {
    Scratch space(terms.space_bytes());
    const Index start = first * terms.tile();
    terms.fill(start, std::min(last * terms.tile(), terms.size()) - start, reduction.source + start, space.data());
  });
  run_reduction(reduction);
}

}  // namespace

void execute(const FusedReduce& fused) {
  note("fused_reduce");
  const Terms terms(fused);
  Reduction reduction = reduction_of(fused.reducer, fused.compute, {nullptr, fused.term_dtype()}, fused.shape,
                                     row_major_strides(fused.shape), fused.axes, fused.out);
  reduction.divisor = fused.divisor;
  reduction.square_root = fused.square_root;
  if (!reads_long_runs(reduction)) return run_stored(terms, reduction);
  run_reduction(reduction, {terms.space_bytes(), [&](Index offset, Index count, Elements target, std::byte* space) {
                              terms.fill(offset, count, target, space);
                            }});
}

}  // namespace numcore::cpu
