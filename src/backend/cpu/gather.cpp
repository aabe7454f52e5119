// Gather: tile by tile, the indices are widened to 64 bits, checked, and followed.

#include "backend/cpu/indexed_axis.hpp"
#include "backend/cpu/kernels.hpp"
#include "backend/cpu/tiling.hpp"
#include "backend/cpu/word.hpp"

namespace numcore::cpu {
namespace {

enum Operand : std::size_t { source_operand, indices_operand, out_operand };

/// The axis of the source that the indices choose along.
struct SourceAxis {
  IndexedAxis axis;
  Index stride;

  [[nodiscard]] Index offset_of(Index index) const { return axis.position_of(index) * stride; }
};

/// For `indices` that are constant along each row, which is then copied whole.
void gather_rows(const SourceAxis& axis, const Matrix& source, const Index* indices, const Matrix& out) {
  for (Index row = 0; row < out.rows; ++row) {
    Matrix chosen = source.some_rows(row, 1);
    chosen.first = chosen.first + axis.offset_of(indices[row]);
    copy_matrix(chosen, out.some_rows(row, 1));
  }
}

template <class Word>
void gather_elements(SourceAxis axis, Matrix source, const Index* indices, Matrix out) {
  for (Index row = 0; row < out.rows; ++row) {
    const Word* from = reinterpret_cast<const Word*>(source.data()) + row * source.row_stride;
    Word* to = reinterpret_cast<Word*>(out.data()) + row * out.row_stride;
    for (Index column = 0; column < out.columns; ++column) {
      to[column * out.column_stride] = from[column * source.column_stride + axis.offset_of(*indices++)];
    }
  }
}

}  // namespace

void execute(const Gather& gather) {
  constexpr Index long_row = 16;
  note("gather");
  const auto& source_state = state_of(gather.source);
  const SourceAxis axis{
      {gather.operation, is_signed_integer(state_of(gather.indices).dtype), source_state.shape[gather.axis]},
      source_state.strides[gather.axis]};
  // The loops stay at the start of the axis, from where each index leads on.
  const Tensor start = narrow(gather.source, gather.axis, 0, 1);
  const LoopNest<3> nest(state_of(gather.out).shape, {&start, &gather.indices, &gather.out});
  const Tiling<3> tiling(nest.sorted_by(out_operand), element_bytes(i64));

  tiling.distribute([&](Index first, Index last) {
    Scratch buffer(tiling.tile_size() * element_bytes(i64));
    const auto widened = [&](const Matrix& indices) {
      return reinterpret_cast<const Index*>(as_dense(indices, {buffer.data(), i64}).data());
    };
    for (Index number = first; number < last; ++number) {
      const auto tile = tiling.tile(number);
      const Matrix source = tiling.part(tile, source_operand, elements_of(start));
      const Matrix indices = tiling.part(tile, indices_operand, elements_of(gather.indices));
      const Matrix out = tiling.part(tile, out_operand, elements_of(gather.out));
      if (indices.column_stride == 0 && out.columns >= long_row) {
        gather_rows(axis, source, widened(indices.some_columns(0, 1)), out);
      } else {
        with_word_of(out.dtype(),
                     [&]<class Word>(Word) { gather_elements<Word>(axis, source, widened(indices), out); });
      }
    }
  });
}

}  // namespace numcore::cpu
