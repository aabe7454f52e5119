// It starts from single elements and merges all the nodes of a level at once, as kernels/math/dense/merge.h describes.
// Deflated vectors go through the products too. That costs 4/3 n^3 operations in all, and no shape depends on the data,
// so a GPU never has to wait for the host.

#include "backend/dense/divide.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "backend/dense/matrices.hpp"

namespace numcore::dense {
namespace {

/// Nodes of one size.
struct Nodes {
  Index first;
  Index count;
  Index size;
};

/// A part of each node's diagonal block, as [batch, node, column, row].
Tensor blocks_of(const Tensor& x, Nodes nodes, Range columns, Range rows) {
  const Index order = columns_of(x);
  return strided_view(x, {batch_of(x), nodes.count, columns.size(), rows.size()},
                      {order * order, nodes.size * (order + 1), order, 1},
                      nodes.first * (order + 1) + columns.begin * order + rows.begin);
}

/// The vectors of each node of this width, from those of its halves.
void mix(Steps& steps, Index width, const Tensor& halves, const Tensor& mixture, const Tensor& out) {
  const Index order = columns_of(out);
  for (const Nodes nodes : {Nodes{0, order / width, width}, Nodes{order - order % width, 1, order % width}}) {
    const Range whole{0, nodes.size};
    const Index middle = std::min(width / 2, nodes.size);
    for (const Range half : {Range{0, middle}, Range{middle, nodes.size}}) {
      if (nodes.count == 0 || half.size() == 0) continue;
      steps.run(Product{blocks_of(mixture, nodes, whole, half), blocks_of(halves, nodes, half, half),
                        blocks_of(out, nodes, whole, half), Product::Effect::assign});
    }
  }
}

}  // namespace

BandVectors divide_and_conquer(Steps& steps, Problem problem, const Tensor& diagonals, const Tensor& values,
                               IdleMatrices idle) {
  using enum Merge::Stage;
  const Index batch = batch_of(values);
  const Index order = columns_of(values);
  const auto square_in = [&](const Tensor* room) {
    const Shape shape{batch, order, order};
    const bool fits = room != nullptr && room->dtype() == values.dtype() &&
                      (room->is_contiguous() || transposed(*room).is_contiguous());
    return fits ? strided_view(*room, shape, row_major_strides(shape)) : steps.allocate(shape, values.dtype());
  };
  const Tensor reals = steps.allocate({batch, MERGE_REAL_LISTS, order}, values.dtype());
  const Tensor integers = steps.allocate({batch, MERGE_INTEGER_LISTS, order}, i32);
  const Tensor mixture = square_in(idle.first);
  const bool has_left = problem == Problem::singular;
  std::array squares{square_in(nullptr), has_left ? square_in(nullptr) : mixture,
                     square_in(has_left ? idle.second : nullptr)};
  // With left vectors, each level moves the three squares on by one place. The idle one is to end as the spare.
  const auto levels = std::bit_width(static_cast<std::uint64_t>(order - 1));
  // NOLINTNEXTLINE(modernize-use-ranges): Clang 14 cannot compile libstdc++'s subrange
  if (has_left) std::rotate(squares.begin(), squares.begin() + levels % 3, squares.end());
  Tensor& right = squares[0];
  Tensor& left = squares[1];
  Tensor& spare = squares[2];

  const auto run = [&](Merge::Stage stage, Index width, const Tensor& target) {
    steps.run(Merge{stage, width, problem != Problem::eigen, diagonals, values, reals, integers, right, target});
  };
  run(leaves, 1, left);
  for (Index width = 2; width < 2 * order; width *= 2) {
    for (const Merge::Stage stage : {gather, deflate, roots, weights, right_vectors}) run(stage, width, mixture);
    mix(steps, width, right, mixture, spare);
    std::swap(right, spare);
    if (!has_left) continue;
    run(left_vectors, width, mixture);
    mix(steps, width, left, mixture, spare);
    std::swap(left, spare);
  }
  return {transposed(right), has_left ? transposed(left) : Tensor()};
}

}  // namespace numcore::dense
