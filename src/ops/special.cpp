#include "numcore/special.hpp"

#include "ops/apply.hpp"
#include "ops/map.hpp"

namespace numcore::special {
namespace {

/// The real float dtype that the operands promote to.
DType result_dtype(std::string_view operation, Operands operands) {
  return signature_of(operation, Function::hypot, operands).result;
}

void require_f64(std::string_view operation, Operands operands) {
  const Tensor* tensor = nullptr;
  for (const Operand* operand : operands) tensor = tensor != nullptr ? tensor : operand->tensor();
  const Device device = tensor != nullptr ? tensor->device() : current_device();
  if (!supports(device, f64)) {
    fail(ErrorKind::unsupported, "{}: computes in f64, which {} lacks; move the tensors with .to(\"cpu\")", operation,
         device);
  }
}

void require_integer(std::string_view operation, std::string_view name, const Operand& operand) {
  const DType dtype = operand.tensor() != nullptr ? operand.tensor()->dtype() : operand.scalar()->dtype();
  if (!is_integer(dtype)) fail(ErrorKind::dtype, "{}: {} must be an integer, not {}", operation, name, dtype);
}

/// An iterative function computes in f64 whatever the dtype of its result.
Tensor evaluate_as(DType dtype, std::string_view operation, Function function, Operands operands) {
  const bool is_iterative = row_of(function).tier() == FunctionTier::iterative;
  if (is_iterative) require_f64(operation, operands);
  return map(operation, function, {is_iterative ? f64 : dtype, dtype}, operands);
}

Tensor evaluate(std::string_view operation, Function function, Operands operands) {
  return evaluate_as(result_dtype(operation, operands), operation, function, operands);
}

Tensor evaluate(std::string_view operation, Function function, const Tensor& x) {
  const Operand operand(x);
  return evaluate(operation, function, {&operand});
}

/// A function of four arguments, whose first two travel as the parts of one complex operand.
Tensor evaluate_paired(DType dtype, std::string_view operation, Function function, const Operand& a, const Operand& b,
                       const Operand& c, const Operand& d) {
  require_f64(operation, {&a, &b, &c, &d});
  const Operand pair = a.scalar() != nullptr && b.scalar() != nullptr
                           ? Operand(std::complex(as_complex(*a.scalar()).real(), as_complex(*b.scalar()).real()))
                           : Operand(map(operation, Function::complex, {c128, c128}, {&a, &b}));
  return map(operation, function, {c128, dtype}, {&pair, &c, &d});
}

}  // namespace

Tensor erf(const Tensor& x) { return evaluate("special.erf", Function::erf, x); }
Tensor erfc(const Tensor& x) { return evaluate("special.erfc", Function::erfc, x); }
Tensor erfinv(const Tensor& x) { return evaluate("special.erfinv", Function::erfinv, x); }
Tensor ndtr(const Tensor& x) { return evaluate("special.ndtr", Function::ndtr, x); }
Tensor ndtri(const Tensor& p) { return evaluate("special.ndtri", Function::ndtri, p); }
Tensor gamma(const Tensor& x) { return evaluate("special.gamma", Function::gamma, x); }
Tensor gammaln(const Tensor& x) { return evaluate("special.gammaln", Function::gammaln, x); }
Tensor digamma(const Tensor& x) { return evaluate("special.digamma", Function::digamma, x); }
Tensor beta(const Operand& a, const Operand& b) { return evaluate("special.beta", Function::beta, {&a, &b}); }
Tensor betainc(const Operand& a, const Operand& b, const Operand& x) {
  return evaluate("special.betainc", Function::betainc, {&a, &b, &x});
}
Tensor betaincinv(const Operand& a, const Operand& b, const Operand& p) {
  return evaluate("special.betaincinv", Function::betaincinv, {&a, &b, &p});
}
Tensor gammainc(const Operand& a, const Operand& x) {
  return evaluate("special.gammainc", Function::gammainc, {&a, &x});
}
Tensor gammaincc(const Operand& a, const Operand& x) {
  return evaluate("special.gammaincc", Function::gammaincc, {&a, &x});
}
Tensor gammaincinv(const Operand& a, const Operand& p) {
  return evaluate("special.gammaincinv", Function::gammaincinv, {&a, &p});
}
Tensor j0(const Tensor& x) { return evaluate("special.j0", Function::j0, x); }
Tensor j1(const Tensor& x) { return evaluate("special.j1", Function::j1, x); }
Tensor y0(const Tensor& x) { return evaluate("special.y0", Function::y0, x); }
Tensor y1(const Tensor& x) { return evaluate("special.y1", Function::y1, x); }
Tensor i0(const Tensor& x) { return evaluate("special.i0", Function::i0, x); }
Tensor i1(const Tensor& x) { return evaluate("special.i1", Function::i1, x); }
Tensor k0(const Tensor& x) { return evaluate("special.k0", Function::k0, x); }
Tensor k1(const Tensor& x) { return evaluate("special.k1", Function::k1, x); }
Tensor ellipk(const Tensor& m) { return evaluate("special.ellipk", Function::ellipk, m); }
Tensor ellipe(const Tensor& m) { return evaluate("special.ellipe", Function::ellipe, m); }
Tensor airy_ai(const Tensor& x) { return evaluate("special.airy_ai", Function::airy_ai, x); }
Tensor airy_bi(const Tensor& x) { return evaluate("special.airy_bi", Function::airy_bi, x); }
Tensor hyp1f1(const Operand& a, const Operand& b, const Operand& x) {
  return evaluate("special.hyp1f1", Function::hyp1f1, {&a, &b, &x});
}

FresnelResult fresnel(const Tensor& x) {
  return {evaluate("special.fresnel", Function::fresnel_s, x), evaluate("special.fresnel", Function::fresnel_c, x)};
}

Tensor hyp2f1(const Operand& a, const Operand& b, const Operand& c, const Operand& x) {
  constexpr std::string_view operation = "special.hyp2f1";
  return evaluate_paired(result_dtype(operation, {&a, &b, &c, &x}), operation, Function::hyp2f1, a, b, c, x);
}

Tensor eval_legendre(const Operand& n, const Operand& x) {
  constexpr std::string_view operation = "special.eval_legendre";
  require_integer(operation, "n", n);
  return evaluate_as(result_dtype(operation, {&x}), operation, Function::eval_legendre, {&n, &x});
}

Tensor lpmv(const Operand& m, const Operand& n, const Operand& x) {
  constexpr std::string_view operation = "special.lpmv";
  require_integer(operation, "m", m);
  require_integer(operation, "n", n);
  return evaluate_as(result_dtype(operation, {&x}), operation, Function::lpmv, {&m, &n, &x});
}

Tensor sph_harm_y(const Operand& n, const Operand& m, const Operand& theta, const Operand& phi) {
  constexpr std::string_view operation = "special.sph_harm_y";
  require_integer(operation, "n", n);
  require_integer(operation, "m", m);
  const DType dtype = promote_types(result_dtype(operation, {&theta, &phi}), c64);
  return evaluate_paired(dtype, operation, Function::sph_harm_y, n, m, theta, phi);
}

}  // namespace numcore::special
