// The transforms' checks, their order along several axes, and the frequencies.

#include "numcore/fft.hpp"

#include <cmath>
#include <vector>

#include "numcore/create.hpp"
#include "numcore/elementwise.hpp"
#include "numcore/shape.hpp"
#include "ops/apply.hpp"
#include "ops/dtypes.hpp"
#include "ops/fft/passes.hpp"
#include "ops/fft/transform.hpp"

namespace numcore::fft {
namespace {

bool is_inverse(Kind kind) { return kind == Kind::inverse || kind == Kind::real_inverse; }
bool is_real(Kind kind) { return kind == Kind::real_forward || kind == Kind::real_inverse; }

Tensor complex_copy(std::string_view operation, const Tensor& x) {
  return converted(operation, x, complex_type(x.dtype()));
}

/// `x` in a dtype that a `Transform` of this kind takes.
Tensor prepared(std::string_view operation, Kind kind, const Tensor& x) {
  if (kind == Kind::real_forward && is_complex(x.dtype())) {
    fail(ErrorKind::dtype, "{}: takes real numbers, not {}; use the complex transform, or take real(x)", operation,
         x.dtype());
  }
  return in_dtype(operation, x, compute_type(inexact_type(x.dtype())));
}

Transform checked(std::string_view operation, Kind kind, const Tensor& x, int axis, std::optional<Int> n, Norm norm) {
  const std::int64_t extent = x.shape()[axis];
  const std::int64_t length = n ? std::int64_t{*n} : kind == Kind::real_inverse ? 2 * (extent - 1) : extent;
  if (length < 1) {
    fail(ErrorKind::value, "{}: the length of a transform must be at least 1, but is {} along axis {} of {}", operation,
         length, axis, x.shape());
  }
  if (length > longest_transform) {
    fail(ErrorKind::unsupported, "{}: the length {} is above the greatest, {}", operation, length, longest_transform);
  }
  if (norm > Norm::forward) fail(ErrorKind::value, "{}: there is no norm number {}", operation, static_cast<int>(norm));
  const auto size = static_cast<double>(length);
  const bool divides = is_inverse(kind) == (norm == Norm::backward);
  return {operation, kind, axis, length, norm == Norm::ortho ? 1 / std::sqrt(size) : divides ? 1 / size : 1};
}

Tensor run(const Transform& transform, const Tensor& x) {
  const bool needs_complex = transform.kind == Kind::real_inverse && !is_complex(x.dtype());
  return transform(needs_complex ? complex_copy(transform.operation, x) : x);
}

Tensor along_one(std::string_view operation, Kind kind, const Tensor& x, const FftOptions& options) {
  const int axis = checked_axis(operation, options.axis, x.rank());
  const Transform transform = checked(operation, kind, x, axis, options.n, options.norm);
  return run(transform, prepared(operation, kind, x));
}

template <class Options>
Tensor along_several(std::string_view operation, Kind kind, const Tensor& x, const Options& options) {
  Dims axes = checked_axes(operation, options.axes, x.rank());
  while (options.s && options.axes.is_all() && axes.size() > options.s->size()) axes.erase(0);
  if (options.s && options.s->size() != axes.size()) {
    fail(ErrorKind::value, "{}: the lengths {} do not match the axes {}", operation, *options.s, axes);
  }
  if (axes.empty() && is_real(kind)) fail(ErrorKind::value, "{}: a real transform needs an axis", operation);

  // The real transform is along the last of the axes. It comes first, or for an inverse last.
  std::vector<Transform> transforms;
  for (int step = 0; step < axes.size(); ++step) {
    const int i = kind == Kind::real_inverse ? step : axes.size() - 1 - step;
    const int axis = static_cast<int>(axes[i]);
    std::optional<Int> n;
    if (options.s) n = (*options.s)[i] == -1 ? x.shape()[axis] : (*options.s)[i];
    const Kind complex_kind = is_inverse(kind) ? Kind::inverse : Kind::forward;
    transforms.push_back(checked(operation, i == axes.size() - 1 ? kind : complex_kind, x, axis, n, options.norm));
  }
  Tensor result = prepared(operation, kind, x);
  if (transforms.empty()) return complex_copy(operation, result);
  for (const Transform& transform : transforms) result = run(transform, result);
  return result;
}

Tensor shifted(std::string_view operation, const Tensor& x, const Axes& chosen, std::int64_t direction) {
  const Dims axes = checked_axes(operation, chosen, x.rank());
  Dims shifts;
  for (const std::int64_t axis : axes) shifts.push_back(direction * (x.shape()[axis] / 2));
  return roll(x, shifts, {.axis = Axes(axes)});
}

Tensor frequencies(std::string_view operation, std::int64_t n, bool is_real, const FrequencyOptions& options) {
  if (n < 1) fail(ErrorKind::value, "{}: the length of a transform must be at least 1, but is {}", operation, n);
  if (options.d == 0) fail(ErrorKind::value, "{}: the spacing d must not be zero", operation);
  require_valid(operation, options.dtype);
  if (!is_float(options.dtype)) fail(ErrorKind::dtype, "{}: gives real floats, not {}", operation, options.dtype);
  const CreateOptions whole{.dtype = i64, .device = options.device};
  const Tensor cycles = is_real ? arange(n / 2 + 1, whole) : ifftshift(arange(-(n / 2), n - n / 2, whole));
  const Tensor wide = converted(operation, cycles, compute_type(options.dtype));
  return in_dtype(operation, divide(wide, static_cast<double>(n) * options.d), options.dtype);
}

}  // namespace

Tensor fft(const Tensor& x, const FftOptions& options) { return along_one("fft", Kind::forward, x, options); }
Tensor ifft(const Tensor& x, const FftOptions& options) { return along_one("ifft", Kind::inverse, x, options); }
Tensor rfft(const Tensor& x, const FftOptions& options) { return along_one("rfft", Kind::real_forward, x, options); }
Tensor irfft(const Tensor& x, const FftOptions& options) { return along_one("irfft", Kind::real_inverse, x, options); }

Tensor fft2(const Tensor& x, const Fft2Options& options) { return along_several("fft2", Kind::forward, x, options); }
Tensor ifft2(const Tensor& x, const Fft2Options& options) { return along_several("ifft2", Kind::inverse, x, options); }
Tensor rfft2(const Tensor& x, const Fft2Options& options) {
  return along_several("rfft2", Kind::real_forward, x, options);
}
Tensor irfft2(const Tensor& x, const Fft2Options& options) {
  return along_several("irfft2", Kind::real_inverse, x, options);
}

Tensor fftn(const Tensor& x, const FftnOptions& options) { return along_several("fftn", Kind::forward, x, options); }
Tensor ifftn(const Tensor& x, const FftnOptions& options) { return along_several("ifftn", Kind::inverse, x, options); }
Tensor rfftn(const Tensor& x, const FftnOptions& options) {
  return along_several("rfftn", Kind::real_forward, x, options);
}
Tensor irfftn(const Tensor& x, const FftnOptions& options) {
  return along_several("irfftn", Kind::real_inverse, x, options);
}

Tensor fftshift(const Tensor& x, const ShiftOptions& options) { return shifted("fftshift", x, options.axes, 1); }
Tensor ifftshift(const Tensor& x, const ShiftOptions& options) { return shifted("ifftshift", x, options.axes, -1); }

Tensor fftfreq(Int n, const FrequencyOptions& options) { return frequencies("fftfreq", n, false, options); }
Tensor rfftfreq(Int n, const FrequencyOptions& options) { return frequencies("rfftfreq", n, true, options); }

}  // namespace numcore::fft
