// A block is a piece of one kept loop by a piece of one reduced loop. The vectors run along whichever of the two is
// denser in memory, unless that one is too short to fill them. The blocks of a result are merged pairwise.

#include "backend/cpu/reduce.hpp"

#include <algorithm>
#include <cstdlib>

#include "backend/cpu/kernels.hpp"
#include "backend/cpu/pairwise.hpp"
#include "backend/cpu/pieces.hpp"

namespace numcore::cpu {
namespace {

using Nest = LoopNest<3>;
using enum Reduction::Operand;

/// A block that is staged, and a row that is passed over twice, stay in the first-level cache.
constexpr Index block_bytes = 16384;
/// The terms of a column are added almost one by one, so their number bounds the error.
constexpr Index most_column_terms = 64;
/// A loop with fewer steps leaves vectors mostly empty.
constexpr Index short_loop = 16;
/// A shorter run of terms costs a `TermSource` more to start than to compute.
constexpr Index long_run = 128;

/// The loop that is densest in the source, unless it is short.
Pieces<3> block_loop(const Nest& unsorted) {
  const Nest nest = unsorted.sorted_by(source_operand);
  return {nest, nest.inner().extent >= short_loop ? nest.rank() - 1 : longest_loop(nest, nest.rank())};
}

/// The results of a block share their weights, so a loop that moves those cannot be its kept loop.
Pieces<3> output_loop(const Reduction& reduction) {
  if (!reduction.weights) return block_loop(reduction.kept);
  return {reduction.kept, reduction.kept.rank() - 1};
}

class ReductionRun {
 public:
  explicit ReductionRun(const Reduction& reduction, const TermSource* source = nullptr)
      : reduction_(reduction),
        source_(source),
        outputs_(output_loop(reduction)),
        terms_(block_loop(reduction.reduced)) {
    const Index most_outputs = outputs_.stride(position_operand) == 0 ? outputs_.extent() : 1;
    const bool denser = std::abs(terms_.stride(source_operand)) <= std::abs(outputs_.stride(source_operand));
    const bool both_long = terms_.extent() >= 2 * short_loop && most_outputs >= short_loop;
    along_rows_ = both_long ? denser : terms_.extent() >= most_outputs || most_outputs < short_loop;

    const Index bytes = element_bytes(reduction.compute);
    const Index capacity = block_bytes / bytes;
    const bool dense = (along_rows_ ? terms_ : outputs_).stride(source_operand) == 1;
    staged_ = !dense || reduction.source.dtype != reduction.compute;
    if (along_rows_) {
      // Where the results are what lies together, a block takes them all, so as to read memory once.
      terms_.cut(denser ? capacity : capacity / std::min(most_outputs, short_loop));
      outputs_.cut(std::min(most_outputs, (staged_ ? 1 : 4) * capacity / terms_.length()));
    } else {
      outputs_.cut(std::min(most_outputs, column_block_bytes / bytes / (staged_ ? 4 : 1)));
      terms_.cut(staged_ ? std::min(most_column_terms, capacity / outputs_.length()) : most_column_terms);
    }
  }

  [[nodiscard]] bool along_rows() const { return along_rows_; }

  [[nodiscard]] bool reads_long_runs() const {
    const Matrix block = in_memory_order(whole_block());
    return block.is_dense() || (block.has_dense_rows() && block.columns >= long_run);
  }

  void run() const {
    const ReduceLoops& loops = reduction_.loops;
    run_pairwise({
        .tiles = outputs_.count(),
        .blocks = terms_.count(),
        .block_work = outputs_.length() * terms_.length(),
        .partial_bytes = outputs_.length() * loops.partial_bytes,
        .space_bytes =
            std::max(staged_bytes() + weight_bytes() + source_bytes(), outputs_.length() * element_bytes(loops.result)),
        .compute = [&](Index tile, Index block, std::byte* out, std::byte* space) { compute(tile, block, out, space); },
        .merge = [&](Index tile, std::byte* out,
                     const std::byte* later) { loops.merge(out, later, outputs_[tile].length); },
        .finish = [&](Index tile, std::byte* partial, std::byte* space) { finish(tile, partial, space); },
    });
  }

 private:
  [[nodiscard]] Index staged_bytes() const { return staged_ ? block_size_in(reduction_.compute) : 0; }

  [[nodiscard]] Index source_bytes() const {
    return source_ != nullptr ? block_size_in(reduction_.source.dtype) + source_->space_bytes : 0;
  }

  [[nodiscard]] Index block_size_in(DType dtype) const {
    return round_up(outputs_.length() * terms_.length() * element_bytes(dtype), cache_line_bytes);
  }

  /// The layout of a block that is cut short nowhere, with a row for each result.
  [[nodiscard]] Matrix whole_block() const {
    return {reduction_.source, outputs_.length(), terms_.length(), outputs_.stride(source_operand),
            terms_.stride(source_operand)};
  }

  /// Whether it is a block's results that lie together, and not the terms of each.
  [[nodiscard]] bool results_are_adjacent() const {
    return outputs_.stride(source_operand) == 1 && outputs_.length() > 1;
  }

  [[nodiscard]] Matrix in_memory_order(const Matrix& block) const {
    return results_are_adjacent() ? block.transposed() : block;
  }

  /// The block at `offset`, with a row for each result: in the source, or if that is not in memory, in `space`.
  [[nodiscard]] Matrix block_at(Index offset, Index outputs, Index length, std::byte* space) const {
    Matrix block = whole_block();
    block.rows = outputs;
    block.columns = length;
    if (source_ == nullptr) {
      block.first = block.first + offset;
      return block;
    }
    block = in_memory_order(block);
    const Elements target{space, block.dtype()};
    std::byte* lent = space + block_size_in(block.dtype());
    if (block.is_dense()) {
      source_->fill(offset, block.size(), target, lent);
    } else {
      for (Index row = 0; row < block.rows; ++row) {
        source_->fill(offset + row * block.row_stride, block.columns, target + row * block.columns, lent);
      }
    }
    return in_memory_order(Matrix::dense(target, block.rows, block.columns));
  }

  [[nodiscard]] Index weight_bytes() const {
    return reduction_.weights ? terms_.length() * element_bytes(reduction_.compute) : 0;
  }

  void compute(Index tile, Index block, std::byte* partials, std::byte* space) const {
    const auto [output_offsets, outputs] = outputs_[tile];
    const auto [term_offsets, length] = terms_[block];
    const Matrix by_output = block_at(output_offsets[source_operand] + term_offsets[source_operand], outputs, length,
                                      space + staged_bytes() + weight_bytes());
    const Matrix terms = with_dense_rows(along_rows_ ? by_output : by_output.transposed(), {space, reduction_.compute});

    const Index position = output_offsets[position_operand] + term_offsets[position_operand];
    const Index step = terms_.stride(position_operand);
    const std::byte* weights = nullptr;
    if (reduction_.weights) {
      const Matrix row{*reduction_.weights + position, 1, length, 0, step};
      weights = as_dense(row, {space + staged_bytes(), reduction_.compute}).data();
    }
    const auto loop = along_rows_ ? reduction_.loops.rows : reduction_.loops.columns;
    loop({terms.data(), terms.row_stride, static_cast<int>(outputs), static_cast<int>(length), position, step, weights},
         partials);
  }

  void finish(Index tile, const std::byte* partials, std::byte* space) const {
    const auto [offsets, outputs] = outputs_[tile];
    const ReduceEnding ending{reduction_.reduced.size(), reduction_.divisor, reduction_.square_root};
    reduction_.loops.finish(partials, ending, space, outputs);
    convert_matrix(Matrix::dense({space, reduction_.loops.result}, 1, outputs),
                   {reduction_.out + offsets[out_operand], 1, outputs, 0, outputs_.stride(out_operand)});
  }

  const Reduction& reduction_;
  const TermSource* source_;  ///< Null if the source is in memory.
  Pieces<3> outputs_;
  Pieces<3> terms_;
  bool along_rows_ = true;
  bool staged_ = false;
};

}  // namespace

ReducedAlong run_reduction(const Reduction& reduction) {
  const ReductionRun run(reduction);
  run.run();
  return run.along_rows() ? ReducedAlong::rows : ReducedAlong::columns;
}

bool reads_long_runs(const Reduction& reduction) { return ReductionRun(reduction).reads_long_runs(); }

void run_reduction(const Reduction& reduction, const TermSource& source) { ReductionRun(reduction, &source).run(); }

Reduction reduction_of(Reducer reducer, DType compute, Elements source, const Shape& shape, const Strides& strides,
                       AxisSet axes, const Tensor& out) {
  // Positions would keep loops from merging or moving, so only the reducers that need them get them.
  const bool positional = reducer == Reducer::argmax || reducer == Reducer::argmin;
  Index results = state_of(out).size;
  Index terms = 1;
  for (int axis = 0; axis < shape.size(); ++axis) terms *= contains(axes, axis) ? shape[axis] : 1;
  Reduction reduction{loops().reduce[static_cast<std::size_t>(reducer)][compute],
                      compute,
                      source,
                      std::nullopt,
                      elements_of(out),
                      Nest(),
                      Nest()};
  for (int axis = 0; axis < shape.size(); ++axis) {
    const Index extent = shape[axis];
    if (contains(axes, axis)) {
      terms /= extent;
      reduction.reduced.add_inner(extent, {strides[axis], positional ? terms : 0, 0});
    } else {
      results /= extent;
      reduction.kept.add_inner(extent, {strides[axis], 0, results});
    }
  }
  return reduction;
}

void execute(const Reduce& reduce) {
  const auto& source = state_of(reduce.source);
  Reduction reduction = reduction_of(reduce.reducer, reduce.compute, elements_of(reduce.source), source.shape,
                                     source.strides, reduce.axes, reduce.out);
  reduction.divisor = reduce.divisor;
  reduction.square_root = reduce.square_root;
  note(run_reduction(reduction) == ReducedAlong::rows ? KernelName("reduce_rows") : KernelName("reduce_columns"));
}

}  // namespace numcore::cpu
