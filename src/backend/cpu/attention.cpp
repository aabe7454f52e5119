// Attention, in blocks that stay in the cache, with an online softmax (Milakov and Gimelshein, 2018).
//
// Everything is transposed, so that the queries lie along the vectors. The softmax then needs no sums across lanes, the
// scores come out of one product packed for the next, and the keys and values are read where they lie. Long runs of
// keys are merged pairwise, which also shares them between the threads when the queries are few.

#include <algorithm>
#include <cstring>
#include <optional>

#include "backend/cpu/kernels.hpp"
#include "backend/cpu/matrix.hpp"
#include "backend/cpu/pairwise.hpp"
#include "backend/loop_nest.hpp"
#include "core/arithmetic.hpp"

namespace numcore::cpu {
namespace {

constexpr Index key_block = 96;
/// The keys that make one partial result.
constexpr Index key_span = 32 * key_block;
/// Up to this many queries would leave most lanes empty, so each goes through the keys by itself.
constexpr Index few_queries = 2;
/// Multiply-adds that take as long as a unit of `parallel_for`'s work.
constexpr Index products_per_work = 4;

class AttentionRun {
 public:
  explicit AttentionRun(const Attention& attention)
      : attention_(attention),
        compute_(compute_type(attention.out.dtype())),
        bytes_(element_bytes(compute_)),
        products_(loops().product[compute_]),
        loops_(loops().layers.attention[compute_]),
        queries_(attention.q.shape()[-2]),
        keys_(attention.causal ? std::min(attention.k.shape()[-2], queries_) : attention.k.shape()[-2]),
        width_(attention.q.shape()[-1]),
        value_width_(attention.v.shape()[-1]),
        tile_queries_(queries_ <= few_queries ? 1 : query_block),
        panel_width_(is_single() ? 1 : products_.panel_width),
        lanes_(is_single() ? 1 : loops().layers.vector_bytes / bytes_) {
    const Tensor* mask = attention.mask;
    for (int axis = 0; axis + 2 < attention.q.rank(); ++axis) {
      batch_.add_inner(attention.q.shape()[axis],
                       {attention.q.strides()[axis], attention.k.strides()[axis], attention.v.strides()[axis],
                        mask != nullptr ? mask->strides()[axis] : 0});
    }
  }

  [[nodiscard]] bool is_single() const { return tile_queries_ == 1; }

  void run() const {
    const auto compute = [&](Index number, Index span, std::byte* partial, std::byte* space) {
      attend(tile_at(number), span * key_span, partial, space);
    };
    const auto merge = [&](Index, std::byte* partial, const std::byte* later) {
      loops_.merge({partial, tile_queries_, value_width_, tile_queries_}, later);
    };
    const auto finish = [&](Index number, std::byte* partial, std::byte*) {
      const Matrix out = tile_at(number).out;
      loops_.finish({partial, tile_queries_, value_width_, round_up(out.rows, lanes_)});
      convert_matrix({{partial, compute_}, out.rows, value_width_, 1, tile_queries_}, out);
    };
    const Index products =
        std::max<Index>(std::min(queries_, tile_queries_), 4) * std::min(keys_, key_span) * (width_ + value_width_);
    run_pairwise({batch_.size() * ceil_div(queries_, tile_queries_), ceil_div(keys_, key_span),
                  ceil_div(products, products_per_work), (value_width_ + 2) * tile_queries_ * bytes_,
                  space_at(nullptr).bytes, compute, merge, finish});
  }

 private:
  /// Some queries of one matrix, with all its keys.
  struct Tile {
    Matrix q;
    Matrix k;
    Matrix v;
    std::optional<Matrix> mask;
    Matrix out;
    Index first_query;
  };

  struct Space {
    Elements queries;  ///< In panels.
    Elements scores;   ///< One panel,
    Elements mask;     ///< and its mask.
    Elements keys;     ///< These two, for those that have to be staged.
    Elements values;
    Elements terms;
    Index bytes;
  };

  [[nodiscard]] Space space_at(std::byte* start) const {
    Index used = 0;
    const auto take = [&](Index count) {
      const Elements part{start != nullptr ? start + used : nullptr, compute_};
      used += round_up(count * bytes_, cache_line_bytes);
      return part;
    };
    const Index keys = std::min(keys_, key_block);
    return {take(width_ * tile_queries_),
            take(keys * panel_width_),
            take(keys * panel_width_),
            take(keys * width_),
            take(keys * value_width_),
            take(value_width_),
            used};
  }

  [[nodiscard]] Tile tile_at(Index number) const {
    const Index tiles = ceil_div(queries_, tile_queries_);
    // Under a causal mask the last queries take longest, so they start first.
    const Index first = (tiles - 1 - number % tiles) * tile_queries_;
    const auto offsets = batch_.offsets(number / tiles);
    std::optional<Matrix> mask;
    if (attention_.mask != nullptr) mask = last_two_axes(*attention_.mask, offsets[3]).some_rows(first, tile_queries_);
    return {last_two_axes(attention_.q, offsets[0]).some_rows(first, tile_queries_),
            last_two_axes(attention_.k, offsets[1]),
            last_two_axes(attention_.v, offsets[2]),
            mask,
            last_two_axes(attention_.out, number / tiles * queries_ * value_width_).some_rows(first, tile_queries_),
            first};
  }

  /// Puts the transpose of `source` in a panel, with zeros in the rest of its last vectors.
  void fill_panel(const Matrix& source, Elements panel) const {
    if (source.rows % lanes_ != 0)
      std::memset(panel.data, 0, static_cast<std::size_t>(source.columns * panel_width_ * bytes_));
    convert_matrix(source.transposed(), {panel, source.columns, source.rows, panel_width_, 1});
  }

  /// The end of the keys that the queries before number `end` of the tile see.
  [[nodiscard]] Index visible_keys(const Tile& tile, Index end) const {
    return attention_.causal ? std::min(keys_, tile.first_query + end) : keys_;
  }

  void attend(const Tile& tile, Index first_key, std::byte* partial, std::byte* working) const {
    const Space space = space_at(working);
    loops_.start({partial, tile_queries_, value_width_, tile_queries_});
    const Index last_key = std::min(visible_keys(tile, tile.q.rows), first_key + key_span);
    if (first_key >= last_key) return;
    for (Index query = 0; query < tile.q.rows; query += panel_width_) {
      fill_panel(tile.q.some_rows(query, panel_width_), space.queries + query * width_);
    }
    for (Index key = first_key; key < last_key; key += key_block) {
      const Index count = std::min(key_block, last_key - key);
      const Matrix keys = with_dense_rows(tile.k.some_rows(key, count), space.keys);
      const Matrix values = with_dense_rows(tile.v.some_rows(key, count), space.values);
      for (Index query = 0; query < tile.q.rows; query += panel_width_) {
        const Index queries = std::min(panel_width_, tile.q.rows - query);
        const Index visible = std::min(count, visible_keys(tile, query + queries) - key);
        if (visible <= 0) continue;
        if (tile.mask) fill_panel(tile.mask->some_rows(query, queries).some_columns(key, visible), space.mask);
        const ScoreBlock block{space.scores.data,
                               tile.mask ? space.mask.data : nullptr,
                               tile.mask && tile.mask->dtype() == bool_,
                               panel_width_,
                               visible,
                               attention_.causal ? tile.first_query + query - key : visible,
                               attention_.scale};
        attend_panel(space.queries + query * width_, keys, values, block,
                     {partial + query * bytes_, tile_queries_, value_width_, round_up(queries, lanes_)}, space.terms);
      }
    }
  }

  void attend_panel(Elements queries, const Matrix& keys, const Matrix& values, const ScoreBlock& block,
                    const PartialAttention& partial, Elements terms) const {
    if (is_single()) {
      loops_.score({keys.data(), keys.row_stride, block.keys, width_}, queries.data, block.scores);
      loops_.weigh(block, partial);
      return loops_.add_values({values.data(), values.row_stride, block.keys, value_width_}, block.scores, terms.data,
                               partial.data);
    }
    products_.multiply({keys.data(), keys.row_stride, queries.data, block.scores, block.stride, block.keys,
                        partial.queries, width_, false});
    loops_.weigh(block, partial);
    products_.multiply_transposed({values.data(), values.row_stride, block.scores, partial.data, partial.stride,
                                   value_width_, partial.queries, block.keys, true});
  }

  const Attention& attention_;
  DType compute_;
  Index bytes_;
  const ProductLoops& products_;
  const AttentionLoops& loops_;
  Index queries_;
  Index keys_;  ///< Those that any query sees.
  Index width_;
  Index value_width_;
  Index tile_queries_;
  Index panel_width_;
  Index lanes_;
  LoopNest<4> batch_;  ///< Over q, k, v and the mask.
};

}  // namespace

void execute(const Attention& attention) {
  const AttentionRun run(attention);
  note(run.is_single() ? KernelName("attention_single") : KernelName("attention"));
  run.run();
}

}  // namespace numcore::cpu
