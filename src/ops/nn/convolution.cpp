#include "numcore/nn/convolution.hpp"

#include <algorithm>
#include <array>

#include "numcore/shape.hpp"
#include "ops/nn/layers.hpp"

namespace numcore::nn {
namespace {

using namespace layers;

/// The most for a stride, a dilation or a padding.
constexpr std::int64_t largest_step = (std::int64_t{1} << 31) - 1;

/// Any of the four convolutions. One along a line is one over an image of a single row.
class Layer {
 public:
  Layer(std::string_view operation, int spatial_rank, bool transposed, const ConvTransposeOptions& options)
      : operation_(operation), spatial_rank_(spatial_rank), transposed_(transposed), options_(options) {}

  [[nodiscard]] Tensor operator()(const Tensor& x, const Tensor& w) const {
    const DType result = real_result(operation_, {&x, &w, or_null(options_.bias)});
    require_shapes(x, w);
    const std::int64_t groups = options_.groups;
    const std::int64_t filters = transposed_ ? checked_product(operation_, w.shape()[1], groups) : w.shape()[0];
    require_bias(operation_, options_.bias, filters);

    Shape shape = x.shape();
    shape[-spatial_rank_ - 1] = filters;
    std::array<Sliding, 2> sliding;
    for (int axis = -spatial_rank_; axis < 0; ++axis) {
      Sliding& along = axis == -1 ? sliding.back() : sliding.front();
      along = {setting("stride", options_.stride, axis, 1), setting("dilation", options_.dilation, axis, 1),
               setting("padding", options_.padding, axis, 0)};
      shape[axis] = outputs_along(axis, along, x, w);
    }

    const DType dtype = working_type(result);
    const Tensor out = new_tensor(operation_, shape, dtype, x.device());
    if (out.size() == 0) return in_dtype(operation_, out, result);
    std::optional<Tensor> bias;
    if (options_.bias) bias = reshape(row_major(operation_, *options_.bias, dtype), {groups, filters / groups, 1, 1});
    if (x.size() > 0) {
      apply(Convolution{grouped_images(in_dtype(operation_, x, dtype)), grouped_weights(in_dtype(operation_, w, dtype)),
                        or_null(bias), sliding, transposed_, grouped_images(out)});
    } else if (bias) {
      apply(Copy{*bias, grouped_images(out)});
    } else {
      fill(operation_, out, 0);
    }
    return in_dtype(operation_, out, result);
  }

 private:
  void require_shapes(const Tensor& x, const Tensor& w) const {
    const int rank = spatial_rank_ + 2;
    if ((x.rank() != rank && x.rank() != rank - 1) || w.rank() != rank) {
      fail(ErrorKind::shape, "{}: takes an input of {} or {} axes and weights of {}, not {} and {}", operation_, rank,
           rank - 1, rank, x.shape(), w.shape());
    }
    const std::int64_t groups = options_.groups;
    if (groups < 1) fail(ErrorKind::value, "{}: groups must be at least 1, not {}", operation_, groups);
    if (w.shape()[0] % groups != 0) {
      fail(ErrorKind::shape, "{}: {} groups do not divide the first axis of the weights, {}", operation_, groups,
           w.shape());
    }
    const std::int64_t channels = transposed_ ? w.shape()[0] : checked_product(operation_, w.shape()[1], groups);
    if (x.shape()[-spatial_rank_ - 1] != channels) {
      fail(ErrorKind::shape, "{}: weights of {} with groups={} take {} channels, but the input is {}", operation_,
           w.shape(), groups, channels, x.shape());
    }
  }

  /// An option's value for a spatial axis, which counts from the end.
  [[nodiscard]] std::int64_t setting(std::string_view name, const Dims& values, int axis, std::int64_t least) const {
    if (values.size() != 1 && values.size() != spatial_rank_) {
      fail(ErrorKind::value, "{}: {} takes one number, or one for each spatial axis, not {}", operation_, name, values);
    }
    const std::int64_t value = values[values.size() == 1 ? 0 : axis];
    if (value < least || value > largest_step) {
      fail(ErrorKind::value, "{}: {} must be from {} to {}, not {}", operation_, name, least, largest_step, value);
    }
    return value;
  }

  [[nodiscard]] std::int64_t outputs_along(int axis, const Sliding& sliding, const Tensor& x, const Tensor& w) const {
    const std::int64_t extent = x.shape()[axis];
    const std::int64_t taps = w.shape()[axis];
    if (extent == 0 || taps == 0) {
      fail(ErrorKind::shape, "{}: a spatial axis is empty: {} and {}", operation_, x.shape(), w.shape());
    }
    const std::int64_t reach = checked_product(operation_, taps - 1, sliding.dilation);
    if (!transposed_) {
      const std::int64_t padded = checked_sum(operation_, extent, 2 * sliding.padding);
      if (reach >= padded) {
        fail(ErrorKind::shape, "{}: {} taps with dilation {} do not fit an extent of {} with padding {}", operation_,
             taps, sliding.dilation, extent, sliding.padding);
      }
      return (padded - reach - 1) / sliding.stride + 1;
    }
    const std::int64_t extra = setting("output_padding", options_.output_padding, axis, 0);
    if (extra >= std::max(sliding.stride, sliding.dilation)) {
      fail(ErrorKind::value, "{}: output_padding, {}, must be less than the stride, {}, or the dilation, {}",
           operation_, extra, sliding.stride, sliding.dilation);
    }
    const std::int64_t last = checked_sum(operation_, checked_product(operation_, extent - 1, sliding.stride), reach);
    const std::int64_t whole = checked_sum(operation_, last, extra + 1);
    if (whole <= 2 * sliding.padding) {
      fail(ErrorKind::shape, "{}: padding {} on both sides leaves nothing of an extent of {}", operation_,
           sliding.padding, whole);
    }
    return whole - 2 * sliding.padding;
  }

  /// A view with a spatial axis down, and `axis` cut into the groups.
  [[nodiscard]] Tensor grouped(const Tensor& x, int axis) const {
    Shape shape = x.shape();
    Strides strides = x.strides();
    const auto insert = [&](int position, std::int64_t extent, std::int64_t stride) {
      shape.insert(position, extent);
      strides.insert(position, stride);
    };
    if (spatial_rank_ == 1) insert(shape.size() - 1, 1, 0);
    if (shape.size() == 3) insert(0, 1, 0);
    shape[axis] /= options_.groups;
    insert(axis, options_.groups, shape[axis] * strides[axis]);
    return strided_view(x, shape, strides);
  }

  [[nodiscard]] Tensor grouped_images(const Tensor& x) const { return grouped(x, 1); }
  [[nodiscard]] Tensor grouped_weights(const Tensor& w) const {
    return transposed_ ? swapaxes(grouped(w, 0), 1, 2) : grouped(w, 0);
  }

  std::string_view operation_;
  int spatial_rank_;
  bool transposed_;
  const ConvTransposeOptions& options_;
};

ConvTransposeOptions widened(const ConvOptions& options) {
  return {.bias = options.bias,
          .stride = options.stride,
          .padding = options.padding,
          .dilation = options.dilation,
          .groups = options.groups};
}

}  // namespace

Tensor conv1d(const Tensor& x, const Tensor& w, const ConvOptions& options) {
  return Layer("nn.conv1d", 1, false, widened(options))(x, w);
}

Tensor conv2d(const Tensor& x, const Tensor& w, const ConvOptions& options) {
  return Layer("nn.conv2d", 2, false, widened(options))(x, w);
}

Tensor conv_transpose1d(const Tensor& x, const Tensor& w, const ConvTransposeOptions& options) {
  return Layer("nn.conv_transpose1d", 1, true, options)(x, w);
}

Tensor conv_transpose2d(const Tensor& x, const Tensor& w, const ConvTransposeOptions& options) {
  return Layer("nn.conv_transpose2d", 2, true, options)(x, w);
}

}  // namespace numcore::nn
