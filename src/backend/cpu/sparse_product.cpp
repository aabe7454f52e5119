// A sparse matrix times a dense one. Threads take tiles, and then the rows that tiles have split are put together.

#include "backend/cpu/sparse_rows.hpp"
#include "backend/cpu/thread_pool.hpp"

namespace numcore::cpu {
namespace {

template <class T, class I>
class TiledProduct {
 public:
  explicit TiledProduct(const SparseProduct& product)
      : a_(product.a),
        tiles_(data_of<I>(product.tiles)),
        x_(data_of<T>(product.x)),
        out_(data_of<T>(product.out)),
        minuend_(data_of<T>(product.relaxation.minuend)),
        weights_(data_of<T>(product.relaxation.weights)),
        addend_(data_of<T>(product.relaxation.addend)),
        tile_count_(product.tiles.shape()[0] - 1),
        stride_(product.x.strides()[0]),
        width_(product.width()),
        splits_rows_(product.splits_rows()),
        room_(splits_rows_ ? tile_count_ * width_ * Index{sizeof(T)} : 0),
        pieces_(reinterpret_cast<T*>(room_.data())) {}

  void run() const {
    parallel_for(tile_count_, SparseProduct::tile_steps * width_, [this](Index first, Index last) {
      for (Index tile = first; tile < last; ++tile) multiply(tile);
    });
    for (Index tile = 0; splits_rows_ && tile < tile_count_; ++tile) {
      if (ends_a_split_row(tile)) join_pieces(tile);
    }
  }

 private:
  [[nodiscard]] Index top(Index tile) const { return tiles_[2 * tile]; }
  [[nodiscard]] Index first_entry(Index tile) const { return tiles_[2 * tile + 1]; }
  [[nodiscard]] bool ends_a_split_row(Index tile) const {
    return top(tile) < top(tile + 1) && a_.pointers[top(tile)] < first_entry(tile);
  }

  /// The last piece of a split row waits in the output, and the others in `pieces_`.
  void multiply(Index tile) const {
    const Index bottom = top(tile + 1);
    Index first = first_entry(tile);
    if (width_ == 1 && stride_ == 1) {
      first = multiply_vector(top(tile), bottom, first);
    } else {
      for (Index row = top(tile); row < bottom; first = a_.pointers[++row]) {
        sum_into(out_ + row * width_, first, a_.pointers[row + 1]);
      }
    }
    if (splits_rows_) sum_into(pieces_ + tile * width_, first, first_entry(tile + 1));
    relax(top(tile) + (ends_a_split_row(tile) ? 1 : 0), bottom);
  }

  /// Returns the entry after those rows. Short rows need all of the loop in registers, which inlining would prevent.
  [[nodiscard, gnu::noinline]] Index multiply_vector(Index row, Index bottom, Index first) const {
    const Rows<T, I> a = a_;
    const T* const x = x_;
    T* const out = out_;
    for (; row < bottom; first = a.pointers[++row]) out[row] = a.dot(first, a.pointers[row + 1], x, 1);
    return first;
  }

  void sum_into(T* sums, Index first, Index end) const {
    if (width_ == 1) {
      *sums = a_.dot(first, end, x_, stride_);
    } else {
      a_.dots(first, end, x_, stride_, width_, [sums](Index column, T sum) { sums[column] = sum; });
    }
  }

  void join_pieces(Index last_tile) const {
    const Index row = top(last_tile);
    const Index first_tile = (a_.pointers[row] + row) / SparseProduct::tile_steps;
    for (Index column = 0; column < width_; ++column) {
      out_[row * width_ + column] += sum_of_pieces(first_tile, last_tile, column);
    }
    relax(row, row + 1);
  }

  [[nodiscard]] T sum_of_pieces(Index first, Index end, Index column) const {
    if (end - first == 1) return pieces_[first * width_ + column];
    const Index middle = (first + end) / 2;
    return sum_of_pieces(first, middle, column) + sum_of_pieces(middle, end, column);
  }

  void relax(Index first_row, Index end_row) const {
    const Index first = first_row * width_;
    const Index end = end_row * width_;
    if (minuend_ != nullptr) {
      for (Index at = first; at < end; ++at) out_[at] = minuend_[at] - out_[at];
    }
    for (Index column = 0; weights_ != nullptr && column < width_; ++column) {
      for (Index row = first_row; row < end_row; ++row) {
        out_[row * width_ + column] = times(weights_[row], out_[row * width_ + column]);
      }
    }
    if (addend_ != nullptr) {
      for (Index at = first; at < end; ++at) out_[at] += addend_[at];
    }
  }

  Rows<T, I> a_;
  const I* tiles_;
  const T* x_;
  T* out_;
  const T* minuend_;
  const T* weights_;
  const T* addend_;
  Index tile_count_;
  Index stride_;
  Index width_;
  bool splits_rows_;
  Scratch room_;
  T* pieces_;
};

}  // namespace

void execute(const SparseProduct& product) {
  product.width() == 1 ? note("sparse_vector") : note("sparse_matrix");
  with_types(product.out, product.tiles, [&]<class T, class I>() { TiledProduct<T, I>(product).run(); });
}

}  // namespace numcore::cpu
