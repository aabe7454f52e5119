#include "numcore/elementwise.hpp"

#include <limits>

#include "numcore/create.hpp"
#include "ops/apply.hpp"
#include "ops/map.hpp"

namespace numcore {

#define DEFINE_1(name)                      \
  Tensor name(const Tensor& x) {            \
    const Operand operand(x);               \
    return map(Function::name, {&operand}); \
  }
#define DEFINE_2(name) \
  Tensor name(const Operand& a, const Operand& b) { return map(Function::name, {&a, &b}); }
#define DEFINE_3(name) \
  Tensor name(const Operand& a, const Operand& b, const Operand& c) { return map(Function::name, {&a, &b, &c}); }
#define PLAIN(name, arity, types, result) DEFINE_##arity(name)
#define CUSTOM(name, arity, types, result)
#define INNER(name, arity, types, result)
#include "math/functions.def"

namespace {

DType dtype_of_operand(const Operand& operand) {
  return operand.tensor() != nullptr ? operand.tensor()->dtype() : operand.scalar()->dtype();
}

bool fits(const Operand& operand, DType dtype) {
  return operand.scalar() == nullptr || in_range(*operand.scalar(), dtype);
}

/// The outcomes that make a comparison true, as `compare_mixed` takes them.
enum Outcomes : int { if_less = 1, if_equal = 2, if_greater = 4 };

/// No integer dtype holds both a signed integer and a u64, and f64, their promotion, would round them.
Tensor compare_mixed(std::string_view operation, const Operand& signed_one, const Operand& unsigned_one, int outcomes) {
  const Operand bits = signed_one.scalar() != nullptr ? Operand(integer_bits(*signed_one.scalar())) : signed_one;
  const Operand mask(outcomes);
  return map(operation, Function::compare_mixed, {u64, bool_}, {&bits, &unsigned_one, &mask});
}

/// A comparison has no result dtype to keep narrow, so integers widen until it is exact.
Tensor compare(std::string_view operation, Function function, int outcomes, const Operand& a, const Operand& b) {
  Signature signature = signature_of(operation, function, {&a, &b});
  const DType a_dtype = dtype_of_operand(a);
  const DType b_dtype = dtype_of_operand(b);
  const bool exact = is_integer(signature.common) && fits(a, signature.common) && fits(b, signature.common);
  if (is_integer(a_dtype) && is_integer(b_dtype) && !exact) {
    if (is_signed_integer(a_dtype) && b_dtype == u64) return compare_mixed(operation, a, b, outcomes);
    if (a_dtype == u64 && is_signed_integer(b_dtype)) {
      const int mirrored = (outcomes & if_equal) | (outcomes & if_less) << 2 | (outcomes & if_greater) >> 2;
      return compare_mixed(operation, b, a, mirrored);
    }
    signature.common = promote_types(a_dtype, b_dtype);
  }
  // f32 would round a real number, or a 32-bit integer.
  for (const auto& [one, other] : {std::pair(&a, &b), std::pair(&b, &a)}) {
    const Tensor* integers = one->tensor();
    if (integers == nullptr || !is_integer(integers->dtype()) || !is_float(signature.common)) continue;
    const bool rounds = other->scalar() != nullptr || size_of(integers->dtype()) >= 4;
    if (rounds && supports(integers->device(), f64)) signature.common = f64;
  }
  return map(operation, function, signature, {&a, &b});
}

/// The real (0) or imaginary (1) parts of a complex tensor.
Tensor part_view(const Tensor& x, int part) {
  const auto& state = state_of(x);
  const DType dtype = part_type(state.dtype);
  Strides strides = state.strides;
  for (std::int64_t& stride : strides) stride *= 2;
  return reinterpreted(x, dtype, state.shape, strides, part * element_bytes(dtype));
}

}  // namespace

Tensor astype(const Tensor& x, DType dtype) { return converted("astype", x, dtype); }

Tensor bitwise_invert(const Tensor& x) {
  const Operand operand(x);
  return map(x.dtype() == bool_ ? Function::logical_not : Function::bitwise_invert, {&operand});
}

Tensor real(const Tensor& x) { return is_complex(x.dtype()) ? part_view(x, 0) : x; }
Tensor imag(const Tensor& x) { return is_complex(x.dtype()) ? part_view(x, 1) : zeros_like(x); }

Tensor pow(const Operand& a, const Operand& b) {
  const Signature signature = signature_of("pow", Function::pow, {&a, &b});
  if (b.scalar() != nullptr && as_complex(*b.scalar()) == 2.0) return map("pow", Function::square, signature, {&a});
  return map("pow", Function::pow, signature, {&a, &b});
}

Tensor equal(const Operand& a, const Operand& b) { return compare("equal", Function::equal, if_equal, a, b); }
Tensor not_equal(const Operand& a, const Operand& b) {
  return compare("not_equal", Function::not_equal, if_less | if_greater, a, b);
}
Tensor less(const Operand& a, const Operand& b) { return compare("less", Function::less, if_less, a, b); }
Tensor less_equal(const Operand& a, const Operand& b) {
  return compare("less_equal", Function::less_equal, if_less | if_equal, a, b);
}
Tensor greater(const Operand& a, const Operand& b) { return compare("greater", Function::less, if_less, b, a); }
Tensor greater_equal(const Operand& a, const Operand& b) {
  return compare("greater_equal", Function::less_equal, if_less | if_equal, b, a);
}

Tensor complex(const Operand& a, const Operand& b) {
  const DType parts = signature_of("complex", Function::hypot, {&a, &b}).common;
  const DType dtype = promote_types(parts, c64);
  return map("complex", Function::complex, {dtype, dtype}, {&a, &b});
}

Tensor where(const Tensor& condition, const Operand& a, const Operand& b) {
  // Read in the dtype of a and b, a condition of 0.5 or 2^32 could become zero.
  const Operand mask(condition.dtype() == bool_ ? condition : astype(condition, bool_));
  const DType dtype = promote_operands({&a, &b});
  return map("where", Function::where, {dtype, dtype}, {&mask, &a, &b});
}

Tensor clip(const Tensor& x, const std::optional<Operand>& min, const std::optional<Operand>& max) {
  const Operand operand(x);
  if (min && max) return map(Function::clip, {&operand, &*min, &*max});
  if (!min && !max) return x.clone();
  const Function function = min ? Function::maximum : Function::minimum;
  const Operand& bound = min ? *min : *max;
  const Signature signature = signature_of("clip", function, {&operand, &bound});
  if (transforms.innermost == nullptr || !is_float(signature.common))
    return map("clip", function, signature, {&operand, &bound});
  // At the bound `clip` passes the whole gradient on, and `maximum` half.
  const Operand open((min ? 1 : -1) * std::numeric_limits<double>::infinity());
  return map("clip", Function::clip, {compute_type(signature.common), signature.result},
             {&operand, min ? &bound : &open, min ? &open : &bound});
}

Tensor isclose(const Operand& a, const Operand& b, const IsCloseOptions& options) {
  if (!(options.rtol >= 0 && options.atol >= 0)) {
    fail(ErrorKind::value, "isclose: tolerances cannot be negative or NaN: rtol {}, atol {}", options.rtol,
         options.atol);
  }
  const DType promoted = promote_operands({&a, &b});
  const Tensor* tensor = a.tensor() != nullptr ? a.tensor() : b.tensor();
  const Device device = tensor != nullptr ? tensor->device() : current_device();
  const bool is_wide_integer = is_integer(promoted) && size_of(promoted) >= 4 && supports(device, f64);
  // Both tolerances travel as one complex operand, so that it takes a single pass.
  const DType common = is_wide_integer ? c128 : promote_types(promoted, c64);
  const auto in_promoted_type = [&](const Operand& operand) -> Operand {
    return operand.scalar() != nullptr && is_float(promoted) ? number_beside("isclose", *operand.scalar(), promoted)
                                                             : operand;
  };
  const Operand x = in_promoted_type(a);
  const Operand y = in_promoted_type(b);
  const Operand tolerances(std::complex<double>(options.rtol, options.atol));
  return map("isclose", options.equal_nan ? Function::isclose_or_nan : Function::isclose, {common, bool_},
             {&x, &y, &tolerances});
}

}  // namespace numcore
