// The blocking is Goto and van de Geijn's (2008). A thread takes a tile of the output, and packs a block of `b` into
// half of its second-level cache. A few rows of `a` at a time then stay in the first level while that block streams
// past them. They are read where they lie if they can be, and threads share nothing, so none waits for another.
//
// The order of the additions is the same for any tiling: runs of `product_run` terms, those in turn into spans, and
// the spans pairwise.

#include "backend/cpu/gemm.hpp"

#include <algorithm>

#include "backend/cpu/machine.hpp"
#include "backend/cpu/pairwise.hpp"
#include "backend/cpu/thread_pool.hpp"
#include "core/arithmetic.hpp"

namespace numcore::cpu {
namespace {

using enum Products::Operand;

constexpr Index span = 16 * product_run;
/// Multiply-adds that take as long as a unit of `parallel_for`'s work.
constexpr Index products_per_work = 8;
/// The multiply-adds of the smallest tile that is worth handing to another thread.
constexpr Index least_tile_products = 4 * products_per_work * least_task_work;
/// The rows of `a` that are staged at a time: a multiple of every tile's, and of a cache line of a transposed `a`.
constexpr Index staged_rows = 48;
/// The rows of an output tile that is kept in working space.
constexpr Index most_buffered_rows = 10 * staged_rows;

/// The length of the pieces, a multiple of `step`, that cuts `extent` most evenly into `count` of them or fewer.
Index piece_length(Index extent, Index count, Index step) { return round_up(ceil_div(extent, count), step); }

class GemmRun {
 public:
  GemmRun(const Products& products, const GemmHooks& hooks)
      : products_(products),
        hooks_(hooks),
        loops_(loops().product[products.compute]),
        bytes_(element_bytes(products.compute)),
        span_(products.subtracts ? products.a.columns : span),
        spans_(ceil_div(products.a.columns, span_)),
        direct_(spans_ == 1 && products.out.dtype() == products.compute && products.out.has_dense_rows()) {
    choose_tiles();
  }

  void run() const {
    const Index tiles = products_.batch.size() * tiles_down_ * tiles_across_;
    const Index work = ceil_div(tile_rows_ * tile_columns_ * std::min(span, products_.a.columns), products_per_work);
    if (direct_) {
      return parallel_for(tiles, work, [&](Index first, Index last) {
        Scratch space(space_bytes());
        for (Index number = first; number < last; ++number) multiply(tile_at(number), 0, space.data());
      });
    }
    const auto dense_like = [&](const Matrix& out, std::byte* partial) {
      return Matrix::dense({partial, products_.compute}, out.rows, out.columns);
    };
    const auto compute = [&](Index number, Index block, std::byte* partial, std::byte* space) {
      Tile tile = tile_at(number);
      tile.out = dense_like(tile.out, partial);
      multiply(tile, block * span_, space);
    };
    const auto merge = [&](Index number, std::byte* partial, const std::byte* later) {
      loops().weighted_sum[products_.compute].merge(partial, later, tile_at(number).out.size());
    };
    const auto finish = [&](Index number, std::byte* partial, std::byte*) {
      const Tile tile = tile_at(number);
      if (hooks_.finish) (*hooks_.finish)(tile.corner, dense_like(tile.out, partial));
      convert_matrix(dense_like(tile.out, partial), tile.out);
    };
    run_pairwise({tiles, spans_, work, tile_rows_ * tile_columns_ * bytes_, space_bytes(), compute, merge, finish});
  }

 private:
  struct Tile {
    Matrix a;
    Matrix b;
    Matrix out;
    Corner corner;  ///< That of `out`.
  };

  void choose_tiles() {
    const Index rows = products_.out.rows;
    const Index columns = products_.out.columns;
    const Index depth = std::min(span, products_.a.columns);
    const Index column_step = loops_.panel_width;
    const Index capacity = static_cast<Index>(core_cache_bytes()) / 2 / loops_.packed_bytes;
    const Index widest = capacity / std::clamp(depth, product_run / 4, product_run) / column_step * column_step;
    // Where the rows are too few to give each thread some, the threads share the columns.
    const Index threads = thread_count();
    const Index by_rows = products_.batch.size() * spans_ * std::max<Index>(rows / staged_rows, 1);
    const Index by_columns = std::min(ceil_div(threads, by_rows), rows * columns * depth / least_tile_products);
    tile_columns_ = piece_length(columns, std::max(ceil_div(columns, widest), by_columns), column_step);
    tiles_across_ = ceil_div(columns, tile_columns_);
    // A narrow block can be deeper, which lets `a` stream in longer runs.
    block_depth_ = std::min(depth, std::max(product_run, capacity / tile_columns_ / product_run * product_run));

    // Each tile down packs the same blocks again, so there are only as many as it takes to share the work evenly.
    const Index others = products_.batch.size() * tiles_across_ * spans_;
    const Index worthwhile = rows * tile_columns_ * depth / least_tile_products;
    const Index most = std::clamp<Index>(std::min(worthwhile, rows / staged_rows), 1, 4 * threads);
    Index down = 1;
    while (down < most && others * down % threads != 0 && others * down < 8 * threads) ++down;
    // The tiles of a triangle are unequal, so it takes more of them to even out.
    if (products_.skips_upper && threads > 1) down = std::min(most, 4 * down);
    if (!direct_) down *= ceil_div(rows, down * most_buffered_rows);
    tile_rows_ = piece_length(rows, down, loops_.tile_rows);
    tiles_down_ = ceil_div(rows, tile_rows_);
  }

  [[nodiscard]] Index packed_bytes() const {
    return round_up(block_depth_ * tile_columns_ * loops_.packed_bytes, cache_line_bytes);
  }

  [[nodiscard]] bool stages_a() const {
    return products_.a.dtype() != products_.compute || !products_.a.has_dense_rows();
  }

  [[nodiscard]] Index space_bytes() const {
    return packed_bytes() + (stages_a() ? std::min(staged_rows, tile_rows_) * block_depth_ * bytes_ : 0);
  }

  [[nodiscard]] Tile tile_at(Index number) const {
    const Index column = number % tiles_across_ * tile_columns_;
    const Index row = number / tiles_across_ % tiles_down_ * tile_rows_;
    const Index step = number / tiles_across_ / tiles_down_;
    const auto offsets = products_.batch.offsets(step);
    const auto moved = [](Matrix matrix, Index offset) {
      matrix.first = matrix.first + offset;
      return matrix;
    };
    return {moved(products_.a, offsets[a_operand]).some_rows(row, tile_rows_),
            moved(products_.b, offsets[b_operand]).some_columns(column, tile_columns_),
            moved(products_.out, offsets[out_operand]).some_rows(row, tile_rows_).some_columns(column, tile_columns_),
            {step, row, column}};
  }

  void pack(const Matrix& b, std::byte* panels) const {
    if (b.dtype() == products_.compute && b.has_dense_rows()) {
      return loops_.pack(b.data(), b.row_stride, b.rows, b.columns, panels);
    }
    const Index width = loops_.panel_width;
    Scratch staging(b.rows * width * bytes_);
    for (Index column = 0; column < b.columns; column += width) {
      const Matrix source = b.some_columns(column, width);
      std::byte* panel = panels + column * b.rows * loops_.packed_bytes;
      // A whole panel of unchanged elements is packed as soon as it is dense.
      const bool in_place = source.columns == width && loops_.packed_bytes == bytes_;
      const Matrix dense = stage(source, {in_place ? panel : staging.data(), products_.compute});
      if (!in_place) loops_.pack(dense.data(), dense.row_stride, dense.rows, dense.columns, panel);
    }
  }

  void negate(const Matrix& b, std::byte* panels) const {
    const DType part = part_type(products_.compute);
    const Index count = b.rows * round_up(b.columns, loops_.panel_width) * loops_.packed_bytes / element_bytes(part);
    loops().map[static_cast<std::size_t>(Function::negative)][part](panels, nullptr, nullptr, panels, count);
  }

  /// Sums over the span from `first` on, into an `out` with dense rows of the compute type.
  void multiply(const Tile& tile, Index first, std::byte* space) const {
    const auto [matrix, first_row, first_column] = tile.corner;
    if (products_.skips_upper && first_column >= first_row + tile.out.rows) return;
    const Matrix a = tile.a.some_columns(first, span_);
    const Elements staging{space + packed_bytes(), products_.compute};
    for (Index start = 0; start < a.columns; start += block_depth_) {
      const Matrix b = tile.b.some_rows(first + start, std::min(block_depth_, a.columns - start));
      if (hooks_.pack) {
        (*hooks_.pack)({matrix, first + start, first_column}, b.rows, b.columns, space);
      } else {
        pack(b, space);
      }
      if (products_.subtracts) negate(b, space);
      const bool finishes = direct_ && hooks_.finish && start + b.rows == a.columns;
      const Index rows_at_once = stages_a() || finishes || products_.skips_upper ? staged_rows : a.rows;
      for (Index row = 0; row < a.rows; row += rows_at_once) {
        const Index reach = products_.skips_upper ? first_row + row + rows_at_once - first_column : tile.out.columns;
        if (reach <= 0) continue;
        const Matrix left = with_dense_rows(a.some_rows(row, rows_at_once).some_columns(start, b.rows), staging);
        const Matrix sums = tile.out.some_rows(row, left.rows).some_columns(0, reach);
        loops_.multiply({left.data(), left.row_stride, space, sums.data(), sums.row_stride, sums.rows, sums.columns,
                         left.columns, start > 0 || products_.subtracts});
        if (finishes) (*hooks_.finish)({matrix, first_row + row, first_column}, sums);
      }
    }
  }

  const Products& products_;
  const GemmHooks& hooks_;
  const ProductLoops& loops_;
  Index bytes_;
  Index span_;  ///< A difference is taken in place, and so as one span.
  Index spans_;
  bool direct_;  ///< Whether the inner loop can accumulate in the output itself.
  Index tile_rows_ = 1;
  Index tile_columns_ = 1;
  Index tiles_down_ = 1;
  Index tiles_across_ = 1;
  Index block_depth_ = 1;
};

}  // namespace

void run_gemm(const Products& products, const GemmHooks& hooks) { GemmRun(products, hooks).run(); }

}  // namespace numcore::cpu
