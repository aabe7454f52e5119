// The two layouts of a block's terms, behind one interface, so that each reducer is written once.
//
// `fold(out, combine, term)` sets `out[output]` to all of `term(element, output, position)` combined. The order is
// spelled out here and is the same for any vector width, which leaves the compiler nothing to reassociate.
#pragma once

#include "backend/cpu/simd/target.hpp"

namespace numcore::cpu::NUMCORE_ISA {

/// Combines `term(row, column)` down each column. Four rows at a time form a small tree, which quarters both the
/// traffic to `out` and the length of the chain in which errors build up.
template <class Result, class Combine, class Term>
[[gnu::always_inline]] inline void fold_down(Result* out, int rows, int columns, Combine combine, Term term) {
  NUMCORE_INDEPENDENT
  for (int j = 0; j < columns; ++j) out[j] = term(0, j);
  int i = 1;
  for (; i + 4 <= rows; i += 4) {
    NUMCORE_INDEPENDENT
    for (int j = 0; j < columns; ++j) {
      out[j] = combine(out[j], combine(combine(term(i, j), term(i + 1, j)), combine(term(i + 2, j), term(i + 3, j))));
    }
  }
  for (; i < rows; ++i) {
    NUMCORE_INDEPENDENT
    for (int j = 0; j < columns; ++j) out[j] = combine(out[j], term(i, j));
  }
}

/// Many outputs, each with a column of terms.
template <class T>
struct Columns {
  static constexpr int most_outputs = column_block_bytes / sizeof(T);

  const T* data;
  Index stride;
  int outputs;
  int length;

  template <class Result, class Combine, class Term>
  [[gnu::always_inline]] void fold(Result* out, Combine combine, Term term) const {
    fold_down(out, length, outputs, combine,
              [term, first = data, step = stride](int i, int j) { return term(first[i * step + j], j, i); });
  }
};

/// One output with a row of terms, which is folded like a matrix of `lanes` columns.
template <class T>
struct Row {
  static constexpr int most_outputs = 1;
  static constexpr int outputs = 1;
  static constexpr int lanes = 128 / sizeof(T);

  const T* data;
  int length;

  template <class Result, class Combine, class Term>
  [[gnu::always_inline]] void fold(Result* out, Combine combine, Term term) const {
    const auto at = [term, first = data](int i) { return term(first[i], 0, i); };
    if (length < lanes) {
      Result total = at(0);
      for (int i = 1; i < length; ++i) total = combine(total, at(i));
      *out = total;
      return;
    }
    alignas(vector_bytes) Result totals[lanes];
    const int whole = length / lanes * lanes;
    fold_down(totals, length / lanes, lanes, combine, [at](int i, int j) { return at(i * lanes + j); });
    NUMCORE_INDEPENDENT
    for (int j = 0; j < length - whole; ++j) totals[j] = combine(totals[j], at(whole + j));
    *out = fold_halves<lanes / 2>(totals, combine);
  }

 private:
  template <int Half, class Result, class Combine>
  [[gnu::always_inline]] static Result fold_halves(Result* totals, Combine combine) {
    NUMCORE_INDEPENDENT
    for (int j = 0; j < Half; ++j) totals[j] = combine(totals[j], totals[j + Half]);
    if constexpr (Half > 1) return fold_halves<Half / 2>(totals, combine);
    return totals[0];
  }
};

}  // namespace numcore::cpu::NUMCORE_ISA
