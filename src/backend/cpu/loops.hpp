// The inner loops. simd/ is compiled once for each instruction set, and fills one `Loops` each time.
//
// A loop sees only dense rows of one type, on one thread. Strides, conversions and threads are the business of the
// rest of this folder, which is compiled once.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "backend/primitives.hpp"

namespace numcore::cpu {

/// A count, a position or a stride, in elements.
using Index = std::int64_t;

/// One way of running a primitive, under the name that it reports.
struct Kernel {
  std::string_view name;
  Primitive primitive;
};

/// An entry for each dtype. Those that have no meaning are empty.
template <class Entry>
struct ByDType {
  std::array<Entry, all_dtypes.size()> entries{};

  [[nodiscard]] constexpr const Entry& operator[](DType dtype) const noexcept {
    return entries[static_cast<std::size_t>(dtype)];
  }
};

/// `out` may be one of the inputs.
using MapLoop = void (*)(const void* a, const void* b, const void* c, void* out, Index count);
using ConvertLoop = void (*)(const void* source, void* out, Index count);

/// Part of the terms of some results: `length` for each of `outputs`, as the rows or the columns of a matrix.
struct ReduceBlock {
  const void* data;
  Index stride;  ///< From row to row.
  int outputs;
  int length;
  Index position;       ///< That of the first term among all of a result's,
  Index position_step;  ///< and the step to the next.
  const void* weights;  ///< `length` factors, in a weighted sum.
};

/// The most bytes in a row of a block whose columns are reduced or scanned.
inline constexpr Index column_block_bytes = 4096;

/// What turns a complete partial result into the result.
struct ReduceEnding {
  Index terms;
  double divisor;
  bool square_root;
};

/// A reduction, by way of partial results that only these loops look into.
struct ReduceLoops {
  void (*rows)(const ReduceBlock& block, void* partials);
  void (*columns)(const ReduceBlock& block, void* partials);
  void (*merge)(void* partials, const void* later, Index count);
  void (*finish)(const void* partials, const ReduceEnding& ending, void* results, Index count);
  Index partial_bytes;
  DType result;
};

/// The next `length` terms of each of `lines` scans, as the rows or the columns of a matrix. `out` may be `source`.
struct ScanBlock {
  const void* source;
  Index source_stride;
  void* out;
  Index out_stride;
  Index lines;
  Index length;
  bool continues;  ///< Whether the lines have earlier terms. If not, the next two are only written.
  void* totals;    ///< Each line's result so far,
  void* errors;    ///< and what rounding has taken from it.
};

struct ScanLoops {
  void (*rows)(const ScanBlock& block);
  void (*columns)(const ScanBlock& block);
};

/// `c = a @ b`, or `c += a @ b`, for row-major `a` and `c`.
struct ProductBlock {
  const void* a;
  Index a_stride;
  /// In panels of `panel_width` columns, one after the other, each dense and row-major; zeros fill the last.
  const void* b;
  void* c;
  Index c_stride;
  Index rows;
  Index columns;
  Index depth;
  bool accumulate;
};

/// The most terms that a product adds up one by one.
inline constexpr Index product_run = 256;

/// `count` products of matrices with any strides, into consecutive row-major ones.
struct SmallProducts {
  struct Factor {
    const void* data;
    Index matrix_stride;
    Index row_stride;
    Index column_stride;
  };
  Factor a;
  Factor b;
  void* out;
  Index count;
  Index rows;
  Index columns;
  Index depth;
};

struct ProductLoops {
  void (*multiply)(const ProductBlock& block);
  /// For f32 and f64, the same with a column-major `a`, whose stride is then from column to column.
  void (*multiply_transposed)(const ProductBlock& block);
  /// Lays row-major `source` out as `ProductBlock::b`.
  void (*pack)(const void* source, Index stride, Index depth, Index columns, void* panels);
  void (*multiply_small)(const SmallProducts& products);
  Index panel_width;
  Index packed_bytes;  ///< What an element of `b` takes in a panel. If that is its size, it lies there unchanged.
  Index tile_rows;     ///< `multiply` is fastest for a multiple of this many rows.
};

using MapTable = std::array<ByDType<MapLoop>, function_table.size()>;
using ConvertTable = ByDType<ByDType<ConvertLoop>>;
using ReduceTable = std::array<ByDType<ReduceLoops>, static_cast<std::size_t>(Reducer::logsumexp) + 1>;

// Each in the header of its name.
struct ChainLoops;
struct DenseLoops;
struct DistanceLoops;
struct FourierLoops;
struct IndexingLoops;
struct LayerLoops;
struct RandomLoops;
struct RowLoops;

/// The dtype that picks a loop is the compute type.
struct Loops {
  const char* instruction_set;
  const MapTable& map;          ///< By `Function`.
  const ConvertTable& convert;  ///< From, then to. One of them is a compute type, or the first is bool.
  const ReduceTable& reduce;    ///< By `Reducer`.
  const ByDType<ReduceLoops>& weighted_sum;
  const ByDType<ScanLoops>& running_sum;
  const ByDType<ScanLoops>& running_product;
  const ByDType<ProductLoops>& product;
  const RandomLoops& random;
  const FourierLoops& fourier;
  const IndexingLoops& indexing;
  const DistanceLoops& distances;
  const LayerLoops& layers;
  const RowLoops& rows;
  const ChainLoops& chains;
  const DenseLoops& dense;
};

/// Those of the widest instruction set that this CPU has and `NUMCORE_CPU_ISA` allows.
[[nodiscard]] const Loops& loops();

}  // namespace numcore::cpu
