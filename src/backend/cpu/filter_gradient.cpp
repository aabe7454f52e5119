// FilterGradient: a product whose sums run over images and steps, or for very few filters a dot product for each
// weight.

#include <algorithm>

#include "backend/cpu/kernels.hpp"
#include "backend/cpu/matrix.hpp"
#include "backend/cpu/pairwise.hpp"
#include "backend/cpu/temporary.hpp"
#include "core/arithmetic.hpp"

namespace numcore::cpu {
namespace {

/// The filters lie across a product's vectors, most of whose lanes so few would leave idle.
constexpr Index most_dotted_filters = 2;

/// Over inputs that are row-major and have the compute type.
class FilterSums {
 public:
  FilterSums(const FilterGradient& gradient, const Tensor& at_positions, const Tensor& at_steps)
      : positions_(elements_of(at_positions)),
        steps_(elements_of(at_steps)),
        out_(elements_of(gradient.out)),
        compute_(at_steps.dtype()),
        bytes_(element_bytes(compute_)),
        images_(at_steps.shape()[0]),
        groups_(at_steps.shape()[1]),
        filters_(at_steps.shape()[2]),
        channels_(at_positions.shape()[2]),
        down_(axis_of(gradient, 0)),
        across_(axis_of(gradient, 1)) {}

  /// A tile is the transpose of some filters' weights. Their windows exist only a run of steps at a time.
  void as_product() const {
    constexpr Index most_rows = 288;
    constexpr Index most_filters = 192;
    constexpr Index block_steps = 2 * product_run;
    const ProductLoops& product = loops().product[compute_];
    const Index weights = channels_ * taps();
    const Index rows = round_up(ceil_div(weights, ceil_div(weights, most_rows)), product.tile_rows);
    const Index columns = round_up(ceil_div(filters_, ceil_div(filters_, most_filters)), product.panel_width);
    const Index down = ceil_div(weights, rows);
    const Index across = ceil_div(filters_, columns);
    const auto tile_at = [&](Index number) -> Tile {
      const Index group = number / across / down;
      const Index row = number / across % down * rows;
      const Index filter = number % across * columns;
      const Matrix all = Matrix::dense(out_ + group * filters_ * weights, filters_, weights).transposed();
      return {group, row, filter, all.some_rows(row, rows).some_columns(filter, columns)};
    };

    const Index steps = images_ * plane_steps();
    const auto compute = [&](Index number, Index block, std::byte* sums, std::byte* space) {
      const Tile tile = tile_at(number);
      const Elements windows{space, compute_};
      const Elements panels = windows + rows * window_stride;
      const Index first = block * block_steps;
      for (Index start = first; start < std::min(steps, first + block_steps); start += product_run) {
        const Index depth = std::min(product_run, steps - start);
        pack(tile, start, depth, windows, panels);
        product.multiply({windows.data, window_stride, panels.data, sums, columns, tile.out.rows,
                          round_up(tile.out.columns, loops().layers.vector_bytes / bytes_), depth, start > first});
      }
    };
    const auto merge = [&](Index number, std::byte* sums, const std::byte* later) {
      const Matrix out = tile_at(number).out;
      const Index used = round_up(out.columns, loops().layers.vector_bytes / bytes_);
      if (used == columns) return loops().weighted_sum[compute_].merge(sums, later, out.rows * columns);
      for (Index at = 0; at < out.rows * columns * bytes_; at += columns * bytes_)
        loops().weighted_sum[compute_].merge(sums + at, later + at, used);
    };
    const auto finish = [&](Index number, std::byte* sums, std::byte*) {
      const Matrix out = tile_at(number).out;
      convert_matrix({{sums, compute_}, out.rows, out.columns, columns, 1}, out);
    };
    run_pairwise({groups_ * down * across, ceil_div(steps, block_steps), rows * columns * block_steps / 8,
                  rows * columns * bytes_, (rows * window_stride + columns * product_run) * bytes_, compute, merge,
                  finish});
  }

  /// A tile is the taps of one filter and channel, and a block is a patch of one image's steps.
  void as_dots() const {
    constexpr Index patch_rows = 64;
    const Index down = ceil_div(down_.outputs, patch_rows);
    const Index across = ceil_div<Index>(across_.outputs, widest_plane_dot);
    const auto compute = [&](Index tile, Index block, std::byte* sums, std::byte*) {
      const Index image = block / across / down;
      const Index filter = tile / channels_;
      const Elements steps = steps_of(image, filter);
      const Elements positions = positions_of(image, filter / filters_) + tile % channels_ * plane_positions();
      for (Index tap = 0; tap < taps(); ++tap, sums += bytes_) {
        const Reach y = reach_of(down_, tap / across_.taps, block / across % down * patch_rows, patch_rows);
        const Reach x = reach_of(across_, tap % across_.taps, block % across * widest_plane_dot, widest_plane_dot);
        if (y.count <= 0 || x.count <= 0) {
          std::fill_n(sums, bytes_, std::byte{});
          continue;
        }
        loops().layers.convolution[compute_].dot_planes(
            {(steps + (y.step * across_.outputs + x.step)).data, across_.outputs,
             (positions + (y.position * across_.extent + x.position)).data, down_.stride * across_.extent,
             across_.stride, static_cast<int>(y.count), static_cast<int>(x.count)},
            sums);
      }
    };
    const auto merge = [&](Index, std::byte* sums, const std::byte* later) {
      loops().weighted_sum[compute_].merge(sums, later, taps());
    };
    const auto finish = [&](Index tile, std::byte* sums, std::byte*) {
      convert_matrix(Matrix::dense({sums, compute_}, 1, taps()), Matrix::dense(out_ + tile * taps(), 1, taps()));
    };
    run_pairwise({groups_ * filters_ * channels_, images_ * down * across,
                  taps() * ceil_div(plane_steps(), down * across), taps() * bytes_, 0, compute, merge, finish});
  }

 private:
  /// Windows are packed in whole vectors, which may pass the end of a run.
  static constexpr Index window_stride = product_run + 16;

  struct Tile {
    Index group;
    Index first_weight;
    Index first_filter;
    Matrix out;
  };

  /// Consecutive steps along an axis, and the position that a tap joins the first of them to.
  struct Reach {
    Index step;
    Index count;
    Index position;
  };

  static WindowAxis axis_of(const FilterGradient& gradient, int axis) {
    const Sliding& sliding = gradient.sliding[static_cast<std::size_t>(axis)];
    const Shape& positions = gradient.at_positions.shape();
    const Index steps = gradient.at_steps.shape()[3 + axis];
    const Index taps = gradient.out.shape()[3 + axis];
    return {positions[3 + axis],
            axis == 0 ? positions[4] : 1,
            steps,
            taps,
            steps > 1 ? sliding.stride : 1,
            taps > 1 ? sliding.dilation : 1,
            sliding.padding};
  }

  /// Those of `count` steps from `first` on at which the tap is inside the image.
  static Reach reach_of(const WindowAxis& axis, Index tap, Index first, Index count) {
    const Index shift = tap * axis.dilation - axis.padding;
    const auto steps_before = [&](Index position) {
      return ceil_div(std::max<Index>(position - shift, 0), axis.stride);
    };
    const Index step = std::max(first, steps_before(0));
    return {step, std::min({first + count, axis.outputs, steps_before(axis.extent)}) - step,
            step * axis.stride + shift};
  }

  [[nodiscard]] Index taps() const { return down_.taps * across_.taps; }
  [[nodiscard]] Index plane_steps() const { return down_.outputs * across_.outputs; }
  [[nodiscard]] Index plane_positions() const { return down_.extent * across_.extent; }

  [[nodiscard]] Elements positions_of(Index image, Index group) const {
    return positions_ + (image * groups_ + group) * channels_ * plane_positions();
  }
  /// `filter` counts through all the groups.
  [[nodiscard]] Elements steps_of(Index image, Index filter) const {
    return steps_ + (image * groups_ * filters_ + filter) * plane_steps();
  }

  /// Lays out both factors for `depth` steps, which may lie in several images.
  void pack(const Tile& tile, Index start, Index depth, Elements windows, Elements panels) const {
    const Index width = loops().product[compute_].panel_width;
    const Index filters = tile.out.columns;
    if (filters % width != 0)
      std::fill_n((panels + filters / width * width * depth).data, width * depth * bytes_, std::byte{});
    for (Index done = 0; done < depth;) {
      const Index image = (start + done) / plane_steps();
      const Index step = (start + done) % plane_steps();
      const Index count = std::min(depth - done, plane_steps() - step);
      loops().layers.convolution[compute_].pack_windows(
          {positions_of(image, tile.group).data, plane_positions(), down_, across_, tile.first_weight, tile.out.rows,
           step, count, window_stride},
          (windows + done).data);
      const Matrix all{steps_of(image, tile.group * filters_ + tile.first_filter) + step, count, filters, 1,
                       plane_steps()};
      for (Index filter = 0; filter < filters; filter += width) {
        const Matrix some = all.some_columns(filter, width);
        copy_matrix(some, {panels + (filter * depth + done * width), count, some.columns, width, 1});
      }
      done += count;
    }
  }

  Elements positions_;
  Elements steps_;
  Elements out_;
  DType compute_;
  Index bytes_;
  Index images_;
  Index groups_;
  Index filters_;
  Index channels_;
  WindowAxis down_;
  WindowAxis across_;
};

}  // namespace

void execute(const FilterGradient& gradient) {
  const DType compute = compute_type(gradient.out.dtype());
  const Tensor positions = dense_in(gradient.at_positions, compute);
  const Tensor steps = dense_in(gradient.at_steps, compute);
  const FilterSums sums(gradient, positions, steps);
  if (gradient.out.shape()[1] <= most_dotted_filters) {
    note("filter_gradient_dots");
    return sums.as_dots();
  }
  note("filter_gradient");
  sums.as_product();
}

}  // namespace numcore::cpu
