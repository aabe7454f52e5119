#include "numcore/create.hpp"

#include <algorithm>
#include <cmath>

#include "numcore/elementwise.hpp"
#include "numcore/shape.hpp"
#include "ops/apply.hpp"

namespace numcore {
namespace {

/// Writes `start + i * step` for each position `i` of a vector.
void fill_progression(std::string_view operation, const Tensor& out, const Scalar& start, const Scalar& step,
                      DType compute) {
  apply(Map{Function::progression,
            compute,
            {Position{}, encode(operation, step, compute), encode(operation, start, compute)},
            out});
}

/// f64 keeps a long progression, or one that crosses zero, accurate in narrower dtypes too.
DType widest_real(Device device) { return supports(device, f64) ? f64 : f32; }

Tensor integer_range(const Scalar& start, const Scalar& stop, const Scalar& step, DType dtype, Device device) {
  const bool rising = as_complex(step).real() > 0;
  const Scalar& low = rising ? start : stop;
  const Scalar& high = rising ? stop : start;
  if (!integer_less(low, high)) return new_tensor("arange", {0}, dtype, device);
  if (as_complex(low).real() < 0 && high.dtype() == u64) {
    fail(ErrorKind::value, "arange: no integer dtype spans {} to {}", start, stop);
  }
  const std::uint64_t stride = rising ? integer_bits(step) : -integer_bits(step);
  const std::uint64_t steps = (integer_bits(high) - integer_bits(low) - 1) / stride;
  const std::uint64_t last_bits = integer_bits(start) + steps * integer_bits(step);
  const bool is_signed = high.dtype() != u64;
  const Scalar last = is_signed ? Scalar(static_cast<std::int64_t>(last_bits)) : Scalar(last_bits);
  for (const Scalar& end : {start, last}) static_cast<void>(encode("arange", end, dtype));  // Refuses what would wrap.

  Tensor out = new_tensor("arange", {steps + 1}, dtype, device);
  // The arithmetic wraps, so only the bits of the step matter.
  const Scalar wrapped = is_signed ? Scalar(static_cast<std::int64_t>(integer_bits(step))) : Scalar(integer_bits(step));
  fill_progression("arange", out, start, wrapped, is_signed ? i64 : u64);
  return out;
}

Tensor real_range(double start, double stop, double step, DType dtype, Device device) {
  const double count = std::max(std::ceil((stop - start) / step), 0.0);
  if (!std::isfinite(step) || !(count < 0x1p62)) {
    fail(ErrorKind::value, "arange: {} to {} by {} has no finite length", start, stop, step);
  }
  Tensor out = new_tensor("arange", {static_cast<std::int64_t>(count)}, dtype, device);
  fill_progression("arange", out, start, step, widest_real(device));
  return out;
}

}  // namespace

Tensor empty(const Shape& shape, const CreateOptions& options) {
  return new_tensor("empty", shape, options.dtype.value_or(f32), device_or_current(options.device));
}

Tensor zeros(const Shape& shape, const CreateOptions& options) {
  return new_filled("zeros", shape, 0, options.dtype.value_or(f32), device_or_current(options.device));
}

Tensor ones(const Shape& shape, const CreateOptions& options) {
  return new_filled("ones", shape, 1, options.dtype.value_or(f32), device_or_current(options.device));
}

Tensor full(const Shape& shape, const Scalar& value, const CreateOptions& options) {
  return new_filled("full", shape, value, options.dtype.value_or(value.dtype()), device_or_current(options.device));
}

Tensor empty_like(const Tensor& x, const CreateOptions& options) {
  return new_tensor("empty_like", x.shape(), options.dtype.value_or(x.dtype()), options.device.value_or(x.device()));
}

Tensor zeros_like(const Tensor& x, const CreateOptions& options) { return full_like(x, 0, options); }
Tensor ones_like(const Tensor& x, const CreateOptions& options) { return full_like(x, 1, options); }

Tensor full_like(const Tensor& x, const Scalar& value, const CreateOptions& options) {
  return new_filled("full_like", x.shape(), value, options.dtype.value_or(x.dtype()),
                    options.device.value_or(x.device()));
}

Tensor arange(const Scalar& start, const Scalar& stop, const Scalar& step, const CreateOptions& options) {
  const DType natural = std::max({i64, start.dtype(), stop.dtype(), step.dtype()});
  if (is_complex(natural)) fail(ErrorKind::dtype, "arange: takes real numbers: {}, {}, {}", start, stop, step);
  if (as_complex(step) == 0.0) fail(ErrorKind::value, "arange: the step cannot be zero");
  const DType dtype = options.dtype.value_or(natural);
  const Device device = device_or_current(options.device);
  if (is_integer(natural)) return integer_range(start, stop, step, dtype, device);
  return real_range(as_complex(start).real(), as_complex(stop).real(), as_complex(step).real(), dtype, device);
}

Tensor arange(const Scalar& start, const Scalar& stop, const CreateOptions& options) {
  return arange(start, stop, 1, options);
}

Tensor arange(const Scalar& stop, const CreateOptions& options) { return arange(0, stop, 1, options); }

Tensor linspace(double start, double stop, Int num, const CreateOptions& options) {
  if (num < 0) fail(ErrorKind::value, "linspace: num cannot be negative: {}", num);
  const DType dtype = options.dtype.value_or(f32);
  const Device device = device_or_current(options.device);
  if (is_integer(dtype)) {  // NumPy rounds these down, not toward zero.
    return astype(floor(linspace(start, stop, num, {.dtype = widest_real(device), .device = device})), dtype);
  }
  Tensor out = new_tensor("linspace", {num}, dtype, device);
  const auto steps = static_cast<double>(num - 1);
  double step = num > 1 ? (stop - start) / steps : 0;
  if (std::isinf(step)) step = stop / steps - start / steps;
  fill_progression("linspace", out, start, step, widest_real(device));
  if (num > 1) fill("linspace", out(-1), stop);
  return out;
}

Tensors meshgrid(const Tensors& xs, const MeshgridOptions& options) {
  Shape shape;
  for (const Tensor& x : xs) {
    require_same_device("meshgrid", xs.front().device(), x.device());
    shape.push_back(x.size());
  }
  const bool swaps = options.indexing == Indexing::xy && xs.size() > 1;
  if (swaps) std::swap(shape[0], shape[1]);
  Tensors grids;
  for (int i = 0; i < shape.size(); ++i) {
    const Tensor& x = xs[static_cast<std::size_t>(i)];
    Shape along = Shape::filled(shape.size(), 1);
    along[swaps && i < 2 ? 1 - i : i] = x.size();
    grids.push_back(new_tensor("meshgrid", shape, x.dtype(), x.device()));
    convert_into("meshgrid", grids.back(), reshape(x, along));
  }
  return grids;
}

}  // namespace numcore
