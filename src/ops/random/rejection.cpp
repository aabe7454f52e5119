// The gamma distribution, those that are made from it, and the counts.
//
// Quotients of gamma draws are taken from their logarithms, since with small shapes both would underflow.

#include <cmath>

#include "ops/program.hpp"
#include "ops/random/common.hpp"

namespace numcore::random {
namespace {

/// The parts of a draw that is a function of others, and the last step, which rounds once.
class Composite {
 public:
  Composite(std::string_view operation, const Generator& generator, const Shape& shape, const FloatOptions& options)
      : operation_(operation),
        generator_(generator),
        shape_(shape),
        dtype_(options.dtype),
        device_(device_or_current(options.device)),
        program_(operation, compute_type(dtype_)) {
    require_float(operation, dtype_);
  }

  /// The logarithm of a gamma draw over its mean. It is near zero for a large shape, and so keeps its digits.
  Program::Value log_gamma(double k) {
    return program_.input(sample(generator_, Sampler::log_gamma, {k}, {1 / k}, new_part()));
  }

  Program::Value normal() {
    const Tensor out = new_part();
    fill_from(generator_,
              Random{Distribution::normal, stream_of(generator_), {}, {{{}, encode(operation_, 1, out.dtype())}}, out});
    return program_.input(out);
  }

  Program& program() noexcept { return program_; }

 private:
  [[nodiscard]] Tensor new_part() const { return new_tensor(operation_, shape_, compute_type(dtype_), device_); }

  std::string_view operation_;
  Generator generator_;
  Shape shape_;
  DType dtype_;
  Device device_;
  Program program_;
};

Tensor counts(std::string_view operation, const Generator& generator, const Shape& shape, Sampler sampler, double first,
              double second, const DrawOptions& options) {
  const Device device = device_or_current(options.device);
  require_f64(operation, device);
  return sample(generator, sampler, {first}, {second}, new_tensor(operation, shape, i64, device));
}

}  // namespace

Tensor gamma(const Generator& generator, const Shape& shape, double k, const GammaOptions& options) {
  constexpr std::string_view operation = "random.gamma";
  require_float(operation, options.dtype);
  const double largest = largest_parameter(options.dtype);
  require_within(operation, "k", k, 0, largest);
  require_within(operation, "scale", options.scale, 0, largest);
  return sample(generator, Sampler::gamma, {k}, {options.scale},
                new_tensor(operation, shape, options.dtype, device_or_current(options.device)));
}

Tensor chisquare(const Generator& generator, const Shape& shape, double df, const FloatOptions& options) {
  constexpr std::string_view operation = "random.chisquare";
  require_float(operation, options.dtype);
  require_positive(operation, "df", df, options.dtype);
  return sample(generator, Sampler::gamma, {df / 2}, {2},
                new_tensor(operation, shape, options.dtype, device_or_current(options.device)));
}

Tensor beta(const Generator& generator, const Shape& shape, double a, double b, const FloatOptions& options) {
  constexpr std::string_view operation = "random.beta";
  Composite draw(operation, generator, shape, options);
  require_positive(operation, "a", a, options.dtype);
  require_positive(operation, "b", b, options.dtype);
  Program& program = draw.program();
  const auto log_ratio = program.step(Function::subtract, {draw.log_gamma(a), draw.log_gamma(b)});
  const auto log_odds = program.step(Function::add, {log_ratio, program.constant(std::log(a) - std::log(b))});
  // This is the sigmoid, whose usual quotient skips every second float just below 1.
  const auto surprise = program.step(Function::softplus, {program.step(Function::negative, {log_odds})});
  return program.run(program.step(Function::exp, {program.step(Function::negative, {surprise})}), options.dtype);
}

Tensor standard_t(const Generator& generator, const Shape& shape, double df, const FloatOptions& options) {
  constexpr std::string_view operation = "random.standard_t";
  Composite draw(operation, generator, shape, options);
  require_positive(operation, "df", df, options.dtype);
  Program& program = draw.program();
  const auto log_spread = program.step(Function::multiply, {draw.log_gamma(df / 2), program.constant(-0.5)});
  const auto spread = program.step(Function::exp, {log_spread});
  return program.run(program.step(Function::multiply, {draw.normal(), spread}), options.dtype);
}

Tensor f(const Generator& generator, const Shape& shape, double df1, double df2, const FloatOptions& options) {
  constexpr std::string_view operation = "random.f";
  Composite draw(operation, generator, shape, options);
  require_positive(operation, "df1", df1, options.dtype);
  require_positive(operation, "df2", df2, options.dtype);
  Program& program = draw.program();
  const auto log_ratio = program.step(Function::subtract, {draw.log_gamma(df1 / 2), draw.log_gamma(df2 / 2)});
  return program.run(program.step(Function::exp, {log_ratio}), options.dtype);
}

Tensor poisson(const Generator& generator, const Shape& shape, double lam, const DrawOptions& options) {
  constexpr std::string_view operation = "random.poisson";
  require_within(operation, "lam", lam, 0, largest_count);
  return counts(operation, generator, shape, Sampler::poisson, lam, 0, options);
}

Tensor binomial(const Generator& generator, const Shape& shape, Int n, double p, const DrawOptions& options) {
  constexpr std::string_view operation = "random.binomial";
  const auto trials = static_cast<double>(std::int64_t{n});
  require_within(operation, "n", trials, 0, largest_count);
  require_within(operation, "p", p, 0, 1);
  return counts(operation, generator, shape, Sampler::binomial, trials, p, options);
}

}  // namespace numcore::random
