// `copy_matrix`. Memory bounds it, and 16-byte vectors keep up with that, so one instruction set is enough.

#include <algorithm>
#include <cstring>
#include <utility>

#include "backend/cpu/matrix.hpp"
#include "backend/cpu/word.hpp"

namespace numcore::cpu {
namespace {

/// A row shorter than this costs more to start than to copy.
constexpr Index short_row = 8;

/// Transposes squares of as many words as fill a vector.
template <class Word>
struct Square {
  static constexpr int side = 16 / sizeof(Word);
  using Vector [[gnu::vector_size(16)]] = Word;

  template <int First, int... Lane>
  static Vector interleave(Vector a, Vector b, std::integer_sequence<int, Lane...>) {
    return __builtin_shufflevector(a, b, (First + Lane / 2 + Lane % 2 * side)...);
  }

  /// A perfect shuffle rotates the bits of each word's index by one, so log2(side) of them swap row and column.
  static void transpose(const Word* source, Index source_stride, Word* out, Index out_stride) {
    constexpr std::make_integer_sequence<int, side> lanes;
    Vector rows[side];
    for (int i = 0; i < side; ++i) std::memcpy(&rows[i], source + i * source_stride, sizeof(Vector));
    for (int done = 1; done < side; done *= 2) {
      Vector shuffled[side];
      for (int i = 0; i < side / 2; ++i) {
        shuffled[2 * i] = interleave<0>(rows[i], rows[i + side / 2], lanes);
        shuffled[2 * i + 1] = interleave<side / 2>(rows[i], rows[i + side / 2], lanes);
      }
      for (int i = 0; i < side; ++i) rows[i] = shuffled[i];
    }
    for (int i = 0; i < side; ++i) std::memcpy(out + i * out_stride, &rows[i], sizeof(Vector));
  }
};

template <class Word>
void copy_rows(const Matrix& source, const Matrix& out) {
  const Index columns = out.columns;
  const Index source_step = source.column_stride;
  const Index out_step = out.column_stride;
  for (Index row = 0; row < out.rows; ++row) {
    const Word* __restrict from = reinterpret_cast<const Word*>(source.data()) + row * source.row_stride;
    Word* __restrict to = reinterpret_cast<Word*>(out.data()) + row * out.row_stride;
    if (out_step == 1 && source_step == 1) {
      std::memcpy(to, from, static_cast<std::size_t>(columns) * sizeof(Word));
    } else if (out_step == 1 && source_step == 0) {
      std::fill_n(to, columns, *from);
    } else if (out_step == 1 && source_step == -1) {
      for (Index i = 0; i < columns; ++i) to[i] = from[-i];
    } else {
      for (Index i = 0; i < columns; ++i) to[i * out_step] = from[i * source_step];
    }
  }
}

template <class Word>
void copy_along_longer_side(const Matrix& source, const Matrix& out) {
  if (out.columns >= short_row || out.columns >= out.rows) return copy_rows<Word>(source, out);
  // Each column passes over the same memory, so they go in strips that stay in the cache.
  constexpr Index strip = 256;
  for (Index row = 0; row < out.rows; row += strip) {
    copy_rows<Word>(source.some_rows(row, strip).transposed(), out.some_rows(row, strip).transposed());
  }
}

/// For a source with dense columns and an output with dense rows.
/// It goes in squares of a cache line a side, so that each line is done with before it can be evicted.
template <class Word>
void copy_transposing(const Matrix& source, const Matrix& out) {
  constexpr Index side = Square<Word>::side;
  constexpr Index line = cache_line_bytes / sizeof(Word);
  const Index rows = out.rows / side * side;
  const Index columns = out.columns / side * side;
  const auto* from = reinterpret_cast<const Word*>(source.data());
  auto* to = reinterpret_cast<Word*>(out.data());
  const Index source_stride = source.column_stride;
  const Index out_stride = out.row_stride;
  for (Index strip = 0; strip < columns; strip += line) {
    for (Index band = 0; band < rows; band += line) {
      for (Index column = strip; column < std::min(columns, strip + line); column += side) {
        const Word* first = from + column * source_stride;
        // The hardware does not foresee the jump to the next strip.
        if (column + line < columns) {
          for (Index i = 0; i < side; ++i) __builtin_prefetch(first + (line + i) * source_stride + band, 0, 2);
        }
        for (Index row = band; row < std::min(rows, band + line); row += side) {
          Square<Word>::transpose(first + row, source_stride, to + row * out_stride + column, out_stride);
        }
      }
    }
  }
  if (columns < out.columns) {
    copy_along_longer_side<Word>(source.some_columns(columns, side), out.some_columns(columns, side));
  }
  if (rows < out.rows && columns > 0) {
    copy_along_longer_side<Word>(source.some_rows(rows, side).some_columns(0, columns),
                                 out.some_rows(rows, side).some_columns(0, columns));
  }
}

}  // namespace

void copy_matrix(const Matrix& source, const Matrix& out) {
  if (source.is_dense() && out.is_dense()) {
    std::memcpy(out.data(), source.data(), static_cast<std::size_t>(out.size()) * size_of(out.dtype()));
    return;
  }
  if (out.row_stride == 1 && out.column_stride != 1 && out.rows > 1) {
    return copy_matrix(source.transposed(), out.transposed());
  }
  with_word_of(out.dtype(), [&]<class Word>(Word) {
    if constexpr (sizeof(Word) < 16) {
      if (out.column_stride == 1 && source.row_stride == 1 && source.column_stride != 1 && source.column_stride != 0) {
        return copy_transposing<Word>(source, out);
      }
    }
    copy_along_longer_side<Word>(source, out);
  });
}

}  // namespace numcore::cpu
