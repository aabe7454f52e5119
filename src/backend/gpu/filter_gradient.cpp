// Launches for FilterGradient: dot products, an implicit matrix product, or a convolution that takes the matrix units.

#include <algorithm>
#include <utility>

#include "backend/gpu/planning.hpp"
#include "backend/gpu/products.hpp"
#include "backend/gpu/windows.hpp"

namespace numcore::gpu {
namespace {

constexpr const char* operation = "convolution";
/// A tile's instructions for one step cost as much as those of the dot products of about twice this many weights.
constexpr std::int64_t most_dotted_weights = 256;

Tensor permuted(const Tensor& x, const std::array<int, 5>& axes) {
  Shape shape;
  Strides strides;
  for (const int axis : axes) {
    shape.push_back(x.shape()[axis]);
    strides.push_back(x.strides()[axis]);
  }
  return strided_view(x, shape, strides);
}

/// The images become the channels, and each step a tap. That costs a copy of each input, with the images adjacent.
void run_as_convolution(GpuBackend& backend, const FilterGradient& gradient) {
  std::array<Sliding, 2> sliding = gradient.sliding;
  for (Sliding& along : sliding) std::swap(along.stride, along.dilation);
  const Tensor out = permuted(gradient.out, {2, 0, 1, 3, 4});
  const Tensor sums = allocate(backend, operation, out.shape(), out.dtype());
  backend.run(Convolution{permuted(gradient.at_positions, {2, 1, 0, 3, 4}),
                          permuted(gradient.at_steps, {1, 2, 0, 3, 4}), nullptr, sliding, false, sums});
  backend.run(Copy{sums, out});
}

class FilterLaunch {
 public:
  FilterLaunch(GpuBackend& backend, const FilterGradient& gradient)
      : backend_(backend), gradient_(gradient), compute_(compute_type(gradient.out.dtype())) {
    const auto& [positions, steps, sliding, out] = gradient;
    const std::int64_t bytes = element_bytes(out.dtype());
    parameters_.down = window_axis(sliding, positions, steps, out, 0);
    parameters_.across = window_axis(sliding, positions, steps, out, 1);
    parameters_.down.out_stride = steps.strides()[3] * bytes;
    parameters_.across.out_stride = steps.strides()[4] * bytes;
    parameters_.positions = bits(address_of(positions));
    parameters_.steps = bits(address_of(steps));
    for (int axis = 0; axis < 3; ++axis) {
      parameters_.position_stride[axis] = positions.strides()[axis] * bytes;
      parameters_.step_stride[axis] = steps.strides()[axis] * bytes;
    }
    const std::int64_t filters = checked_count(out.shape()[0] * out.shape()[1], "filters");
    parameters_.depth = checked_count(steps.shape()[0], "images") * steps.shape()[3] * steps.shape()[4];
    parameters_.groups = static_cast<std::int32_t>(out.shape()[0]);
    parameters_.filters = static_cast<std::int32_t>(out.shape()[1]);
    parameters_.weights = checked_count(out.size() / filters, "weights in a filter");
    parameters_.dtype = code_of(out.dtype());
  }

  void run_dots() {
    const std::int64_t threads = kernels::filter_gradient_dots.threads;
    const Tensor target = split(tiles(1, FILTER_DOTS), 1024, 4 * threads, 256 * threads);
    Variant variant(kernels::filter_gradient_dots);
    variant.require("COMPUTE", compute_).hint("DTYPE", gradient_.out.dtype()).hint("OUT_DTYPE", target.dtype());
    launch(backend_.choose(variant, gradient_.out.size() * parameters_.depth), tiles(1, FILTER_DOTS), target);
  }

  void run_tiles() {
    // A large side must not leave much more of the tiles empty, and there must be work for a whole GPU.
    const bool is_large = compute_ == f32 && gradient_.out.size() >= (std::int64_t{1} << 29) / parameters_.depth;
    const auto side_for = [&](std::int64_t extent) {
      return is_large && 4 * round_up(extent, large_tile) <= 5 * round_up(extent, small_tile) ? large_tile : small_tile;
    };
    const std::int64_t rows = side_for(parameters_.filters);
    const std::int64_t columns = side_for(parameters_.weights);
    const Tensor target = split(tiles(rows, columns), 512, 64, 8192);

    Variant variant(kernels::filter_gradient);
    variant.require("COMPUTE", compute_).hint("TILE_M", rows).hint("TILE_N", columns).hint("RESIDENT", 2);
    variant.hint("DTYPE", gradient_.out.dtype()).hint("OUT_DTYPE", target.dtype());
    const Choice choice = backend_.choose(variant, tiles(small_tile, small_tile) * 2 * small_tile * parameters_.depth);
    launch(choice, choice.exact ? tiles(rows, columns) : tiles(small_tile, small_tile), target);
  }

 private:
  [[nodiscard]] std::int64_t tiles(std::int64_t rows, std::int64_t columns) const {
    return parameters_.groups * ceil_div<std::int64_t>(parameters_.filters, rows) *
           ceil_div<std::int64_t>(parameters_.weights, columns);
  }

  [[nodiscard]] std::int64_t splits() const { return ceil_div<std::int64_t>(parameters_.depth, parameters_.chunk); }

  /// Cuts the steps into chunks of a length between two bounds, for about `workgroups` in all, and returns the tensor
  /// that takes their sums.
  Tensor split(std::int64_t tiles, std::int64_t workgroups, std::int64_t shortest, std::int64_t longest) {
    const std::int64_t wanted = std::max(workgroups / tiles, ceil_div(parameters_.depth, longest));
    parameters_.chunk =
        static_cast<std::int32_t>(std::max(shortest, round_up(ceil_div(parameters_.depth, wanted), 32)));
    return splits() == 1 ? gradient_.out : allocate(backend_, operation, {splits(), gradient_.out.size()}, compute_);
  }

  void launch(const Choice& choice, std::int64_t tiles, const Tensor& target) {
    parameters_.target = bits(address_of(target));
    parameters_.out_dtype = code_of(target.dtype());
    backend_.launch(choice, tiles * splits(), parameters_, {&gradient_.at_positions, &gradient_.at_steps}, {&target});
    if (splits() > 1) backend_.run(Reduce{Reducer::sum, compute_, target, axis_set({0}), gradient_.out});
  }

  GpuBackend& backend_;
  const FilterGradient& gradient_;
  DType compute_;
  block::FilterGradientParameters parameters_{};
};

}  // namespace

void GpuBackend::run(const FilterGradient& gradient) {
  const Shape& shape = gradient.out.shape();
  const std::int64_t weights = gradient.out.size() / shape[0];
  if (weights <= most_dotted_weights) return FilterLaunch(*this, gradient).run_dots();
  // The matrix units read 16-bit floats in packs of 8 images, and repay the copies only for filters that fill a tile.
  const bool suits_matrix_units =
      size_of(gradient.out.dtype()) == 2 && gradient.at_steps.shape()[0] >= 4 && weights >= 2 * small_tile * small_tile;
  suits_matrix_units ? run_as_convolution(*this, gradient) : FilterLaunch(*this, gradient).run_tiles();
}

}  // namespace numcore::gpu
