// Launches for Convolution: depthwise, or as an implicit matrix product on the matrix units or the portable kernel.

#include <algorithm>

#include "backend/gpu/hopper.hpp"
#include "backend/gpu/layer_kernels.hpp"
#include "backend/gpu/planning.hpp"
#include "backend/gpu/products.hpp"
#include "backend/gpu/windows.hpp"
#include "backend/phases.hpp"

namespace numcore::gpu {
namespace {

constexpr std::array convolution_kernels{&kernels::convolution,        &kernels::convolution_tensor_core,
                                         &kernels::convolution_hopper, &kernels::convolution_cooperative,
                                         &kernels::depthwise,          &kernels::pack_channels,
                                         &kernels::filter_gradient,    &kernels::filter_gradient_dots};
const KernelFamily convolution_family(convolution_kernels);

constexpr const char* operation = "convolution";
constexpr int channel_axis = 2;
/// One thread adds up all the taps of a depthwise filter.
constexpr std::int64_t most_depthwise_taps = 1024;
/// The exact depthwise kernel unrolls its loops.
constexpr std::int64_t most_unrolled_taps = 64;

std::int64_t taps_of(const Tensor& weights) { return weights.shape()[-2] * weights.shape()[-1]; }

Tensor row_major(GpuBackend& backend, const Tensor& x) {
  if (x.is_contiguous()) return x;
  Tensor copy = allocate(backend, operation, x.shape(), x.dtype());
  backend.run(Copy{x, copy});
  return copy;
}

/// Whether the channels of `x` are adjacent, in whole aligned packs.
bool has_packed_channels(const Tensor& x) {
  const std::int64_t vector = pack_bytes / element_bytes(x.dtype());
  return x.shape()[channel_axis] % vector == 0 && is_aligned_along(x, channel_axis, vector);
}

/// A copy of a source or of weights with the channels last in memory, and zeros that fill their last pack.
Tensor copy_with_packed_channels(GpuBackend& backend, const Tensor& x) {
  const Shape& shape = x.shape();
  const std::int64_t vector = pack_bytes / element_bytes(x.dtype());
  const std::int64_t channels = round_up(shape[channel_axis], vector);
  const Tensor copy = allocate(backend, operation, {shape[0], shape[1], shape[3], shape[4], channels}, x.dtype());

  block::PackChannelsParameters parameters{};
  parameters.target = bits(address_of(copy));
  parameters.source = bits(address_of(x));
  for (int axis = 0; axis < x.rank(); ++axis) {
    parameters.extent[axis] = shape[axis];
    parameters.stride[axis] = x.strides()[axis] * element_bytes(x.dtype());
  }
  const Choice choice = backend.choose(Variant(kernels::pack_channels).require("VECTOR", vector), x.size());
  const std::int64_t runs = copy.size() / channels * ceil_div(channels, CHANNEL_RUN_PACKS * vector);
  backend.launch(choice, ceil_div(runs, choice.kernel.threads), parameters, {&x}, {&copy});

  const Strides& strides = copy.strides();
  return strided_view(copy, {shape[0], shape[1], channels, shape[3], shape[4]},
                      {strides[0], strides[1], 1, strides[2], strides[3]});
}

/// Weights that lie in memory as [group][filter][tap down][tap across][channel].
Tensor packed_weights(GpuBackend& backend, const Tensor& weights) {
  const Shape& shape = weights.shape();
  const Strides& strides = weights.strides();
  const Tensor channels_last = strided_view(weights, {shape[0], shape[1], shape[3], shape[4], shape[2]},
                                            {strides[0], strides[1], strides[3], strides[4], strides[2]});
  return channels_last.is_contiguous() && has_packed_channels(weights) ? weights
                                                                       : copy_with_packed_channels(backend, weights);
}

/// An ordinary convolution, of operands that are laid out as the kernel needs them.
class ConvolutionLaunch {
 public:
  ConvolutionLaunch(GpuBackend& backend, const Convolution& phase, const Tensor& source, Tensor weights)
      : backend_(backend), phase_(phase), source_(source), weights_(std::move(weights)), dtype_(source.dtype()) {
    const std::int64_t bytes = element_bytes(dtype_);
    parameters_.down = window_axis(phase.sliding, source_, phase.out, weights_, 0);
    parameters_.across = window_axis(phase.sliding, source_, phase.out, weights_, 1);
    parameters_.source = bits(address_of(source_));
    parameters_.weights = bits(address_of(weights_));
    parameters_.bias = address_or_null(phase.bias);
    parameters_.source_image_stride = source_.strides()[0] * bytes;
    parameters_.source_group_stride = source_.strides()[1] * bytes;
    parameters_.images = source_.shape()[0];
    checked_count(groups() * filters(), "filters");
    checked_count(depth(), "weights in a filter");
    parameters_.groups = static_cast<std::int32_t>(groups());
    parameters_.filters = static_cast<std::int32_t>(filters());
    parameters_.channels = static_cast<std::int32_t>(source_.shape()[channel_axis]);
    parameters_.dtype = code_of(dtype_);
  }

  void run_depthwise() {
    const block::WindowAxis& down = parameters_.down;
    const bool overlaps = down.dilation == 1 && down.stride <= 2 && down.outputs >= 4;
    const std::int64_t rows = overlaps ? 8 / down.stride : 1;
    Variant variant(kernels::depthwise);
    variant.require("COMPUTE", compute_type(dtype_));
    if (taps_of(weights_) <= most_unrolled_taps) {
      variant.hint("DTYPE", dtype_).hint("ROWS", rows).hint("STRIDE_DOWN", overlaps ? down.stride : 0);
      variant.hint("TAPS_DOWN", down.taps).hint("TAPS_ACROSS", parameters_.across.taps);
    }
    const Choice choice = backend_.choose(variant, phase_.out.size());
    const std::int64_t strips =
        phase_.out.size() / down.outputs * ceil_div<std::int64_t>(down.outputs, choice.exact ? rows : 1);
    launch(choice, ceil_div(strips, choice.kernel.threads), phase_.out);
  }

  void run_product() {
    const Tensor& out = phase_.out;
    const std::int64_t chunk = chunk_of_k(depth(), tiles(small_tile, small_tile));
    parameters_.chunk = static_cast<std::int32_t>(chunk);
    parameters_.splits = static_cast<std::int32_t>(ceil_div(depth(), chunk));
    if (parameters_.splits == 1) return launch_tiles(out);

    // Each split leaves its own sums, which a reduction then adds up.
    const DType compute = compute_type(dtype_);
    const Tensor sums = allocate(backend_, operation, {parameters_.splits, out.size()}, compute);
    parameters_.out_split_stride = out.size() * element_bytes(compute);
    launch_tiles(strided_view(sums, out.shape(), row_major_strides(out.shape())));
    const Tensor total = out.is_contiguous() ? out : allocate(backend_, operation, out.shape(), dtype_);
    backend_.run(Reduce{Reducer::sum, compute, sums, axis_set({0}), total});
    if (!out.is_contiguous()) backend_.run(Copy{total, out});
  }

 private:
  [[nodiscard]] std::int64_t groups() const { return weights_.shape()[0]; }
  [[nodiscard]] std::int64_t filters() const { return weights_.shape()[1]; }
  [[nodiscard]] std::int64_t depth() const { return weights_.shape()[channel_axis] * taps_of(weights_); }
  [[nodiscard]] std::int64_t pixels() const { return phase_.out.size() / (groups() * filters()); }
  [[nodiscard]] std::int64_t tiles(std::int64_t rows, std::int64_t columns) const {
    return groups() * ceil_div(filters(), rows) * ceil_div(pixels(), columns);
  }

  void launch_tiles(const Tensor& target) {
    const Capabilities& device = backend_.capabilities();
    const std::int64_t tile = tile_for(filters(), pixels(), groups());
    // The elements that small tiles read.
    const std::int64_t work = target.size() / small_tile * 2 * std::min<std::int64_t>(depth(), parameters_.chunk);
    if (has_matrix_units(device, dtype_)) {
      const std::int64_t side = can_stage_large_tiles(device) ? tile : small_tile;
      const bool on_hopper = suits_hopper(backend_, static_cast<double>(target.size()) * static_cast<double>(depth()));
      Variant variant(on_hopper                      ? kernels::convolution_hopper
                      : device.cuda_architecture > 0 ? kernels::convolution_tensor_core
                                                     : kernels::convolution_cooperative);
      require_matrix_tiles(variant, device, dtype_, side, side);
      return launch(backend_.choose(variant, work), tiles(side, side) * parameters_.splits, target);
    }

    // A thread's sums must fit its registers.
    const DType compute = compute_type(dtype_);
    const bool has_many_pixels = tile == large_tile || tiles(small_tile, large_tile) >= 256;
    const std::int64_t tile_n = compute == f32 && has_many_pixels ? large_tile : small_tile;
    Variant variant(kernels::convolution);
    variant.require("COMPUTE", compute).hint("TILE_M", tile).hint("TILE_N", tile_n).hint("RESIDENT", 2);
    variant.hint("VECTOR", pack_bytes / element_bytes(compute)).hint("DTYPE", dtype_).hint("OUT_DTYPE", target.dtype());
    const Choice choice = backend_.choose(variant, work);
    const std::int64_t count = choice.exact ? tiles(tile, tile_n) : tiles(small_tile, small_tile);
    launch(choice, count * parameters_.splits, target);
  }

  void launch(const Choice& choice, std::int64_t workgroups, const Tensor& target) {
    const std::int64_t bytes = element_bytes(target.dtype());
    const Strides& strides = target.strides();
    parameters_.target = bits(address_of(target));
    parameters_.out_image_stride = strides[0] * bytes;
    parameters_.out_filter_stride = strides[2] * bytes;
    parameters_.down.out_stride = strides[3] * bytes;
    parameters_.across.out_stride = strides[4] * bytes;
    parameters_.out_dtype = code_of(target.dtype());
    const bool is_packed = bytes == 2 && target.is_contiguous() && starts_aligned(target, 8) &&
                           target.shape()[3] * target.shape()[4] % 8 == 0;
    parameters_.out_is_packed = is_packed ? 1 : 0;
    backend_.launch(choice, workgroups, parameters_, {&source_, &weights_, phase_.bias}, {&target});
  }

  GpuBackend& backend_;
  const Convolution& phase_;
  const Tensor& source_;
  Tensor weights_;
  DType dtype_;
  block::ConvolutionParameters parameters_{};
};

/// Filters of one tap are a matrix product with each image, which then needs no other layout. Small images would leave
/// much of each tile empty.
bool is_matrix_product(const Convolution& convolution) {
  constexpr std::int64_t fewest_pixels = 512;
  const Tensor& source = convolution.source;
  const std::int64_t pixels = source.shape()[3] * source.shape()[4];
  const auto is_plain = [](const Sliding& sliding) { return sliding.stride == 1 && sliding.padding == 0; };
  return taps_of(convolution.weights) == 1 && std::ranges::all_of(convolution.sliding, is_plain) &&
         !convolution.transposed && convolution.bias == nullptr && source.is_contiguous() && pixels >= fewest_pixels &&
         pixels % 8 == 0;
}

void run_matrix_product(GpuBackend& backend, const Convolution& convolution) {
  const auto with_flat_images = [](const Tensor& x) {
    const Shape shape{x.shape()[0], x.shape()[1], x.shape()[2], x.shape()[3] * x.shape()[4]};
    return strided_view(x, shape, row_major_strides(shape));
  };
  const Shape& shape = convolution.weights.shape();
  const Strides& strides = convolution.weights.strides();
  const Tensor weights = strided_view(convolution.weights, {convolution.out.shape()[0], shape[0], shape[1], shape[2]},
                                      {0, strides[0], strides[1], strides[2]});
  backend.run(Matmul{compute_type(weights.dtype()), Precision::exact, weights, with_flat_images(convolution.source),
                     with_flat_images(convolution.out)});
}

}  // namespace

void GpuBackend::run(const Convolution& convolution) {
  if (is_matrix_product(convolution)) return run_matrix_product(*this, convolution);
  const Tensor& given = convolution.source;
  const bool is_depthwise = given.shape()[channel_axis] == 1 && taps_of(convolution.weights) <= most_depthwise_taps;
  const Tensor source = is_depthwise || has_packed_channels(given) ? given : copy_with_packed_channels(*this, given);
  const auto convolve = [&](const Convolution& phase) {
    if (is_depthwise) return ConvolutionLaunch(*this, phase, source, row_major(*this, phase.weights)).run_depthwise();
    ConvolutionLaunch(*this, phase, source, packed_weights(*this, phase.weights)).run_product();
  };
  for_each_phase(convolution, convolve, [&](const Map& fill) { run(fill); });
}

}  // namespace numcore::gpu
