// A tile of a channel is staged in the cache, with its padding, and sorted into strips whose elements are a stride
// apart in the source. Each tap then reads one run of a strip for the whole tile, whatever the stride and the dilation,
// and the inner loop sees no edges.

#include "backend/cpu/depthwise.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <vector>

#include "backend/cpu/matrix.hpp"
#include "backend/cpu/thread_pool.hpp"
#include "core/arithmetic.hpp"

namespace numcore::cpu {
namespace {

constexpr Index tile_outputs = 4096;

/// How the taps along one axis share strips: tap k reads strip `k % count`, from element `k / count * shift` on.
struct Strips {
  Strips(const WindowAxis& window, Index tile) : axis(window), outputs(std::min(tile, window.outputs)) {
    const Index common = std::gcd(axis.stride, axis.dilation);
    shift = axis.dilation / common;
    // Taps that are further apart than the tile is long have nothing to share.
    count = shift > outputs ? axis.taps : std::min(axis.taps, axis.stride / common);
    length = outputs + (axis.taps - 1) / count * shift;
  }

  /// The elements of a strip that are inside the image.
  struct Part {
    Index first;
    Index count;
    Index source_offset;
  };

  [[nodiscard]] Part part_of(Index strip, Index first_output) const {
    const Index start = first_output * axis.stride + strip * axis.dilation - axis.padding;
    const Index first = ceil_div(std::max<Index>(-start, 0), axis.stride);
    const Index last = std::min(length, ceil_div(std::max<Index>(axis.extent - start, 0), axis.stride));
    if (first >= last) return {};
    return {first, last - first, (start + first * axis.stride) * axis.source_stride};
  }

  WindowAxis axis;
  Index outputs;  ///< Of a tile.
  Index shift;
  Index count;
  Index length;
};

class DepthwiseRun {
 public:
  explicit DepthwiseRun(const Convolution& convolution)
      : convolution_(convolution),
        compute_(compute_type(convolution.out.dtype())),
        bytes_(element_bytes(compute_)),
        across_(window_axis(convolution, convolution.source, 1),
                convolution.out.shape()[3] > 16 ? tile_outputs / 16 : tile_outputs),
        down_(window_axis(convolution, convolution.source, 0), tile_outputs / across_.outputs),
        tiles_across_(ceil_div(across_.axis.outputs, across_.outputs)),
        tiles_(tiles_across_ * ceil_div(down_.axis.outputs, down_.outputs)) {
    for (Index y = 0; y < down_.axis.taps; ++y) {
      for (Index x = 0; x < across_.axis.taps; ++x) {
        offsets_.push_back(strip_offset(y % down_.count, x % across_.count) + y / down_.count * down_.shift * pitch() +
                           x / across_.count * across_.shift);
      }
    }
  }

  void run() const {
    const Shape& shape = convolution_.out.shape();
    const Index work = down_.outputs * across_.outputs * ceil_div<Index>(std::ssize(offsets_), 4);
    parallel_for(shape[0] * shape[1] * tiles_, work * shape[2], [&](Index first, Index last) {
      // The sums run on past the end of the last strip.
      const Index strip_elements = round_up(strip_offset(down_.count, 0) + pitch() + tap_run, tap_run);
      const Index sum_elements = round_up(down_.outputs * pitch(), tap_run);
      Scratch space((strip_elements + sum_elements + std::ssize(offsets_) + 1) * bytes_);
      const Elements strips{space.data(), compute_};
      for (Index number = first; number < last; ++number) {
        // The same tile of another channel has its padding in the same places.
        if (number == first || tiles_ > 1)
          std::memset(strips.data, 0, static_cast<std::size_t>(strip_elements * bytes_));
        const Index plane = number / tiles_;
        const Place place{plane / shape[1], plane % shape[1], number % tiles_ / tiles_across_ * down_.outputs,
                          number % tiles_across_ * across_.outputs};
        stage_strips(place, strips);
        for (Index filter = 0; filter < shape[2]; ++filter) {
          convolve(place, filter, strips, strips + strip_elements, strips + strip_elements + sum_elements);
        }
      }
    });
  }

 private:
  /// Where a tile starts in the output.
  struct Place {
    Index image;
    Index group;
    Index y;
    Index x;
  };

  [[nodiscard]] Index pitch() const { return across_.length; }
  [[nodiscard]] Index strip_offset(Index down, Index across) const {
    return (down * across_.count + across) * down_.length * pitch();
  }

  void stage_strips(const Place& place, Elements strips) const {
    const Strides& strides = convolution_.source.strides();
    const Elements channel = elements_of(convolution_.source) + (place.image * strides[0] + place.group * strides[1]);
    for (Index y = 0; y < down_.count; ++y) {
      const Strips::Part rows = down_.part_of(y, place.y);
      for (Index x = 0; x < across_.count; ++x) {
        const Strips::Part columns = across_.part_of(x, place.x);
        if (rows.count == 0 || columns.count == 0) continue;
        convert_matrix({channel + (rows.source_offset + columns.source_offset), rows.count, columns.count,
                        rows.count > 1 ? down_.axis.stride * strides[3] : 0,
                        columns.count > 1 ? across_.axis.stride * strides[4] : 1},
                       {strips + (strip_offset(y, x) + rows.first * pitch() + columns.first), rows.count, columns.count,
                        pitch(), 1});
      }
    }
  }

  /// `factors` has room for the filter's weights and its bias.
  void convolve(const Place& place, Index filter, Elements strips, Elements sums, Elements factors) const {
    const Tensor& weights = convolution_.weights;
    const Strides& steps = weights.strides();
    convert_matrix({elements_of(weights) + (place.group * steps[0] + filter * steps[1]), down_.axis.taps,
                    across_.axis.taps, steps[3], steps[4]},
                   Matrix::dense(factors, down_.axis.taps, across_.axis.taps));
    const Elements bias = factors + std::ssize(offsets_);
    std::memset(bias.data, 0, static_cast<std::size_t>(bytes_));
    if (convolution_.bias != nullptr) {
      convert_matrix(Matrix::dense(elements_of(*convolution_.bias) + (place.group * weights.shape()[1] + filter), 1, 1),
                     Matrix::dense(bias, 1, 1));
    }

    const Strides& strides = convolution_.out.strides();
    const Elements plane =
        elements_of(convolution_.out) + (place.image * strides[0] + place.group * strides[1] + filter * strides[2]);
    const Matrix out = Matrix{plane, down_.axis.outputs, across_.axis.outputs, strides[3], strides[4]}
                           .some_rows(place.y, down_.outputs)
                           .some_columns(place.x, across_.outputs);
    loops().layers.convolution[compute_].sum_taps({strips.data, offsets_.data(), factors.data, std::ssize(offsets_),
                                                   bias.data, sums.data,
                                                   round_up((out.rows - 1) * pitch() + out.columns, tap_run)});
    convert_matrix({sums, out.rows, out.columns, pitch(), 1}, out);
  }

  const Convolution& convolution_;
  DType compute_;
  Index bytes_;
  Strips across_;
  Strips down_;
  Index tiles_across_;
  Index tiles_;                 ///< In a channel.
  std::vector<Index> offsets_;  ///< Where each tap starts among the strips.
};

}  // namespace

void run_depthwise(const Convolution& convolution) { DepthwiseRun(convolution).run(); }

}  // namespace numcore::cpu
