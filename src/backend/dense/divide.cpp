// It starts from single elements and merges all the nodes of a level at once, as kernels/math/dense/merge.h describes.
// Deflated vectors go through the products too. That costs 4/3 n^3 operations in all, and no shape depends on the data,
// so a GPU never has to wait for the host.

#include "backend/dense/divide.hpp"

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

BandVectors divide_and_conquer(Steps& steps, Problem problem, const Tensor& diagonals, const Tensor& values) {
  using enum Merge::Stage;
  const Index batch = batch_of(values);
  const Index order = columns_of(values);
  const auto new_square = [&] { return steps.allocate({batch, order, order}, values.dtype()); };
  const Tensor reals = steps.allocate({batch, MERGE_REAL_LISTS, order}, values.dtype());
  const Tensor integers = steps.allocate({batch, MERGE_INTEGER_LISTS, order}, i32);
  const Tensor mixture = new_square();
  const bool has_left = problem == Problem::singular;
  Tensor right = new_square();
  Tensor left = has_left ? new_square() : mixture;
  Tensor spare = new_square();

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
