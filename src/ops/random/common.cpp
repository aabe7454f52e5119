#include "ops/random/common.hpp"

namespace numcore::random {

Tensor sample(const Generator& generator, Sampler sampler, Sample::Parameter first, Sample::Parameter second,
              Tensor out) {
  const DType compute = sampler <= Sampler::log_gamma ? compute_type(out.dtype()) : f64;
  fill_from(generator, Sample{sampler, stream_of(generator), {}, compute, first, second, out});
  return out;
}

void require_float(std::string_view operation, DType dtype) {
  if (!is_float(dtype)) fail(ErrorKind::dtype, "{}: the dtype must be a real float, not {}", operation, dtype);
}

void require_f64(std::string_view operation, Device device) {
  if (!supports(device, f64)) {
    fail(ErrorKind::unsupported, "{}: computes in f64, which {} lacks; draw on the CPU", operation, device);
  }
}

void require_within(std::string_view operation, std::string_view name, double value, double lowest, double highest) {
  if (!(value >= lowest && value <= highest)) {
    fail(ErrorKind::value, "{}: {} must be from {} to {}, not {}", operation, name, lowest, highest, value);
  }
}

void require_positive(std::string_view operation, std::string_view name, double value, DType dtype) {
  if (!(value > 0)) fail(ErrorKind::value, "{}: {} must be positive, not {}", operation, name, value);
  require_within(operation, name, value, dtype == f64 ? 1e-300 : 1e-36, largest_parameter(dtype));
}

double next_below(double value, DType dtype) {
  ElementBits bits = encode("random", value == 0 ? -0.0 : value, dtype);
  bits.words[0] = value > 0 ? bits.words[0] - 1 : bits.words[0] + 1;
  return as_complex(decode(bits, dtype)).real();
}

}  // namespace numcore::random
