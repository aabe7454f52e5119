// The hyperbolic functions and their inverses, in forms that neither cancel near zero nor overflow early.

// From here on exp(-x) is lost beside exp(x).
CONSTANT real TYPED(hyperbolic_limit) = real(20);

FUNCTION real nc_sinh(real x) {
  const real magnitude = native_abs(x);
  const real rising = scaled_exp(magnitude, -1);
  const real near_zero = multiply_add(magnitude * (x * x), sinh_polynomial(x * x), magnitude);
  const real elsewhere = rising - real(0.25) / rising;
  return times_sign(magnitude < real(1) ? near_zero : elsewhere, x);
}

FUNCTION real nc_cosh(real x) {
  const real rising = scaled_exp(native_abs(x), -1);
  return rising + real(0.25) / rising;
}

FUNCTION real nc_tanh(real x) {
  const real growth = moderate_expm1(real(2) * smaller(native_abs(x), TYPED(hyperbolic_limit)));
  return keep_nan(x, times_sign(accurate_quotient(growth, growth + real(2)), x));
}

// log1p(excess), or log(2 x) for an x so large that 1 is lost beside its square, and `excess` may have overflowed.
FUNCTION real inverse_hyperbolic(real x, real excess) {
  const bool large = x > TYPED(power_of_two)(28);
  return nc_log1p(large ? x - real(1) : excess) + (large ? TYPED(ln2) : real(0));
}

FUNCTION real nc_asinh(real x) {
  const real magnitude = native_abs(x);
  const real root = accurate_root(multiply_add(x, x, real(1)));
  return nc_copysign(inverse_hyperbolic(magnitude, magnitude + accurate_quotient(x * x, real(1) + root)), x);
}

FUNCTION real nc_acosh(real x) {
  const real above = x - real(1);
  const real result = inverse_hyperbolic(x, above + accurate_root(multiply_add(above, above, above + above)));
  return x < real(1) ? TYPED(not_a_number)() : result;
}

FUNCTION real nc_atanh(real x) {
  const real magnitude = native_abs(x);
  const real inside = real(0.5) * nc_log1p(accurate_quotient(magnitude + magnitude, real(1) - magnitude));
  const real outside = nc_equal(magnitude, real(1)) ? TYPED(infinity)() : TYPED(not_a_number)();
  return nc_copysign(nc_less(magnitude, real(1)) ? inside : outside, x);
}
