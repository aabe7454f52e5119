// Scan: threads take groups of lines, and carry each line's total from block to block. A few long sums are split
// instead, by first adding up each block. The shape alone decides, so the thread count changes no result.

#include <algorithm>

#include "backend/cpu/kernels.hpp"
#include "backend/cpu/matrix.hpp"
#include "backend/cpu/pieces.hpp"
#include "backend/cpu/thread_pool.hpp"

namespace numcore::cpu {
namespace {

enum Operand : std::size_t { source_operand, out_operand };

using BlockBuffer = Buffer<16384>;
using CarryBuffer = Buffer<column_block_bytes>;

/// So few lines, of so many blocks, are worth a second pass over the source to keep every thread busy.
constexpr Index few_lines = 16;
constexpr Index many_blocks = 16;

Pieces<2> lines_of(const Scan& scan) {
  const auto& source = state_of(scan.source);
  const auto& out = state_of(scan.out);
  LoopNest<2> nest;
  for (int axis = 0; axis < source.shape.size(); ++axis) {
    if (axis != scan.axis) nest.add_inner(source.shape[axis], {source.strides[axis], out.strides[axis]});
  }
  return {nest, nest.rank() - 1};
}

class ScanRun {
 public:
  explicit ScanRun(const Scan& scan)
      : scan_(scan),
        loops_((scan.reducer == Reducer::sum ? loops().running_sum : loops().running_product)[scan.compute]),
        lines_(lines_of(scan)),
        length_(state_of(scan.out).shape[scan.axis]),
        along_rows_(lines_.stride(out_operand) != 1) {
    const Index bytes = element_bytes(scan.compute);
    const Index capacity = BlockBuffer::bytes / bytes;
    lines_.cut(std::min(CarryBuffer::bytes / bytes, along_rows_ ? std::max<Index>(1, capacity / length_) : capacity));
    block_length_ = std::min(length_, capacity / lines_.length());
  }

  void run() const {
    const bool few_and_long = lines_.count() < few_lines && length_ >= many_blocks * block_length_;
    // A product is never split: its pieces could overflow where the running product does not.
    if (along_rows_ && few_and_long && scan_.reducer == Reducer::sum) {
      note("scan_split");
      for (Index line = 0; line < lines_.count(); ++line) scan_split(line);
      return;
    }
    note(along_rows_ ? KernelName("scan_rows") : KernelName("scan_columns"));
    parallel_for(lines_.count(), lines_.length() * length_, [&](Index first, Index last) {
      Workspace space;
      for (Index group = first; group < last; ++group) {
        for (Index start = 0; start < length_; start += block_length_) scan_block(group, start, space);
      }
    });
  }

 private:
  struct Workspace {
    BlockBuffer block;
    CarryBuffer totals;
    CarryBuffer errors;
  };

  /// The block from `start` on of a group of lines, the way round that the inner loop takes it.
  [[nodiscard]] Matrix block_of(const Tensor& tensor, Operand operand, Index group, Index start) const {
    const auto [offsets, lines] = lines_[group];
    const Matrix all{elements_of(tensor) + offsets[operand], lines, length_, lines_.stride(operand),
                     state_of(tensor).strides[scan_.axis]};
    const Matrix block = all.some_columns(start, block_length_);
    return along_rows_ ? block : block.transposed();
  }

  void scan_block(Index group, Index start, Workspace& space) const {
    const Elements buffer{space.block.data(), scan_.compute};
    const Matrix source = with_dense_rows(block_of(scan_.source, source_operand, group, start), buffer);
    const Matrix out = block_of(scan_.out, out_operand, group, start);
    const bool direct = out.dtype() == scan_.compute && out.has_dense_rows();
    const Matrix results = direct ? out : Matrix::dense(buffer, out.rows, out.columns);
    const Matrix by_line = along_rows_ ? out : out.transposed();
    (along_rows_ ? loops_.rows
                 : loops_.columns)({source.data(), source.row_stride, results.data(), results.row_stride, by_line.rows,
                                    by_line.columns, start > 0, space.totals.data(), space.errors.data()});
    if (!direct) convert_matrix(results, out);
  }

  void scan_split(Index line) const {
    const Index blocks = ceil_div(length_, block_length_);
    const Index bytes = element_bytes(scan_.compute);
    const ReduceLoops& sum = loops().reduce[static_cast<std::size_t>(Reducer::sum)][scan_.compute];
    // A partial sum is a number of the compute type.
    Scratch scratch(blocks * bytes);
    const Elements sums{scratch.data(), scan_.compute};
    parallel_for(blocks, block_length_, [&](Index first, Index last) {
      BlockBuffer buffer;
      for (Index block = first; block < last; ++block) {
        const Matrix source = block_of(scan_.source, source_operand, line, block * block_length_);
        const std::byte* terms = as_dense(source, {buffer.data(), scan_.compute}).data();
        sum.rows({terms, 0, 1, static_cast<int>(source.columns), 0, 0, nullptr}, (sums + block).data);
      }
    });

    ElementBits total;
    ElementBits error;
    loops_.rows({sums.data, 0, sums.data, 0, 1, blocks, false, &total, &error});

    parallel_for(blocks, block_length_, [&](Index first, Index last) {
      Workspace space;
      for (Index block = first; block < last; ++block) {
        if (block > 0) std::copy_n((sums + (block - 1)).data, bytes, space.totals.data());
        std::fill_n(space.errors.data(), bytes, std::byte{0});
        scan_block(line, block * block_length_, space);
      }
    });
  }

  const Scan& scan_;
  const ScanLoops& loops_;
  Pieces<2> lines_;
  Index length_;
  bool along_rows_;
  Index block_length_ = 1;
};

}  // namespace

void execute(const Scan& scan) { ScanRun(scan).run(); }

}  // namespace numcore::cpu
