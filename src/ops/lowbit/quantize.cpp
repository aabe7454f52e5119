// Weights of a few bits. docs/lowbit.md has the layouts.

#include <bit>
#include <cmath>
#include <limits>

#include "numcore/lowbit.hpp"
#include "numcore/operators.hpp"
#include "numcore/reduce.hpp"
#include "numcore/shape.hpp"
#include "ops/gradients/rule.hpp"
#include "ops/lowbit/packed.hpp"
#include "ops/program.hpp"

namespace numcore {
namespace {

using lowbit::Index;

Packing packing_of(std::string_view operation, WeightFormat format) {
  if (format > WeightFormat::int4)
    fail(ErrorKind::value, "{}: there is no format number {}", operation, static_cast<int>(format));
  return static_cast<Packing>(format);
}

static_assert(static_cast<Packing>(WeightFormat::int4) == Packing::int4 &&
              static_cast<Packing>(WeightFormat::int8) == Packing::int8);

double largest_level(WeightFormat format) {
  return format == WeightFormat::fp6_e3m2 ? 28 : format == WeightFormat::int8 ? 127 : 7;
}

/// A column with the scale of each row.
Tensor scales_of(const Tensor& w, WeightFormat format) {
  if (w.size() == 0) return new_filled("quantize", {w.shape()[0], 1}, 0, f32, w.device());
  const double level = largest_level(format);
  const Tensor largest = astype(max(abs(w), {.axis = 1, .keepdims = true}), f32);
  // A Vulkan device may divide inexactly, and one step of Newton's puts that right. It also turns an infinity into NaN.
  // A level is a difference of two powers of two, which makes the residual exact with no fused multiply-add.
  const double power = std::bit_ceil(static_cast<unsigned>(level));
  const Tensor rough = largest / level;
  const Tensor residual = (largest * (1 / power) - rough) + rough * (1 - level / power);
  const float highest = std::nextafter(static_cast<float>(std::numeric_limits<float>::max() / level), 0.0F);
  return minimum(rough + residual * (power / level), highest);
}

/// A byte for each weight. Division and rounding are one pass, with no temporary of floats.
Tensor byte_codes(const Tensor& w, const Tensor& scales, WeightFormat format) {
  const double level = largest_level(format);
  Program program("quantize", compute_type(w.dtype()));
  Program::Value value =
      program.step(Function::divide, {program.input(w), program.input(where(scales > 0, scales, 1))});
  value = program.step(Function::clip, {value, program.constant(-level), program.constant(level)});
  if (format != WeightFormat::fp6_e3m2) {
    value = program.step(Function::round, {value});
    return program.run(program.step(Function::add, {value, program.constant(level + 1)}), u8);
  }
  // The least numbers of f8e5m2 are those of fp6 over 2^12, with the same bits.
  const Tensor codes = program.run(program.step(Function::multiply, {value, program.constant(0x1p-12)}), f8e5m2);
  return reinterpreted(codes, u8, codes.shape(), codes.strides(), 0) & 0x9F;
}

Tensor packed(const Tensor& codes, WeightFormat format) {
  if (format == WeightFormat::int8) return codes;
  const Index rows = codes.shape()[0];
  const Index count = codes.shape()[1] / PackedWeights::group;
  const Tensor groups = reshape(codes, {rows, count, PackedWeights::group});
  const auto part = [&](Index begin, Index end) { return narrow(groups, 2, begin, end - begin); };
  if (format == WeightFormat::int4) return reshape(part(0, 16) | left_shift(part(16, 32), 4), {rows, 16 * count});
  const Tensor last = part(24, 32);
  const Tensor spare =
      concat({left_shift(last & 3, 5), left_shift(last & 12, 3), left_shift(last & 16, 1) | right_shift(last & 128, 1)},
             {.axis = 2});
  return reshape(part(0, 24) | spare, {rows, 24 * count});
}

}  // namespace

QuantizedMatrix::QuantizedMatrix(WeightFormat format, Int inputs, const Tensor& codes, const Tensor& scales)
    : format_(format), inputs_(inputs) {
  constexpr std::string_view operation = "QuantizedMatrix";
  codes_ = lowbit::checked_codes(operation, codes, packing_of(operation, format), inputs);
  if (scales.dtype() != f32) fail(ErrorKind::dtype, "{}: the scales must be f32, not {}", operation, scales.dtype());
  scales_ = lowbit::checked_numbers(operation, scales, codes, {codes.shape()[0]});
}

QuantizedMatrix quantize(const Tensor& w, WeightFormat format) {
  constexpr std::string_view operation = "quantize";
  lowbit::require_weights(operation, w);
  static_cast<void>(packing_of(operation, format));
  const Tensors parts = without_gradient(operation, std::span(&w, 1), [&] {
    const Tensor values = lowbit::padded(operation, in_dtype(operation, w, lowbit::product_type(operation, w.dtype())));
    const Tensor scales = scales_of(values, format);
    return Tensors{packed(byte_codes(values, scales, format), format), squeeze(scales, 1)};
  });
  return {format, w.shape()[1], parts[0], parts[1]};
}

Tensor dequantize(const QuantizedMatrix& w, const DequantizeOptions& options) {
  constexpr std::string_view operation = "dequantize";
  if (!is_float(options.dtype)) fail(ErrorKind::dtype, "{}: gives real floats, not {}", operation, options.dtype);
  Program program(operation, compute_type(options.dtype));
  const PackedWeights weights{packing_of(operation, w.format()), w.codes(), w.scales()};
  const Program::Value levels = program.input(lowbit::unpacked(operation, weights, w.shape()[1], f16));
  return program.run(program.step(Function::multiply, {levels, program.input(expand_dims(w.scales(), 1))}),
                     options.dtype);
}

Tensor quantized_matmul(const Tensor& x, const QuantizedMatrix& w) {
  constexpr std::string_view operation = "quantized_matmul";
  return lowbit::packed_product(operation, in_dtype(operation, x, lowbit::product_type(operation, x.dtype())),
                                {packing_of(operation, w.format()), w.codes(), w.scales()}, w.shape()[1]);
}

}  // namespace numcore
