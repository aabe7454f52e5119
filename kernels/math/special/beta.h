// Quotients of gamma functions, and the derivatives of digamma.

// log(gamma(1 + a)) for a >= 0, without rounding the sum.
FUNCTION f64 log_gamma_1p(f64 a) {
  if (a > f64(0.5)) return log_gamma(f64(1) + a);
  return -logarithm_1p(a * reciprocal_gamma_polynomial(a));
}

// log(gamma(a + b) / gamma(a)) for positive a and b. It keeps its digits however small b is beside a.
RARE_FUNCTION f64 log_rising(f64 a, f64 b) {
  f64 excess = f64(0);  // The product of 1 + b / z over the steps up to 10, less 1.
  f64 z = a;
  for (i32 k = 0; k < 10 && z < f64(10); ++k) {
    excess += (f64(1) + excess) * (b / z);
    z += f64(1);
  }
  // The divided difference of Stirling's series, by Horner's rule.
  const f64 u = f64(1) / (z + b);
  const f64 v = f64(1) / z;
  f64 series = f64(0);
  f64 slope = f64(0);
  UNROLL
  for (i32 k = 8; k > 0; --k) {
    slope = multiply_add(slope, u * u, series);
    series = multiply_add(series, v * v, bernoulli_numbers[k - 1] / f64(2 * k * (2 * k - 1)));
  }
  const f64 errors = -(b * u) * v * (series + u * (u + v) * slope);
  return (z - f64(0.5)) * logarithm_1p(b * v) + b * (logarithm(z + b) - f64(1)) + errors - logarithm_1p(excess);
}

FUNCTION f64 gamma_sign(f64 x) { return x < f64(0) && is_odd(native_floor(x)) ? f64(-1) : f64(1); }

RARE_FUNCTION f64 nc_beta(f64 first, f64 second) {
  if (is_nan(first) || is_nan(second)) return not_a_number_f64();
  f64 a = larger(first, second);
  f64 b = smaller(first, second);
  f64 sign = f64(1);
  if (is_pole(a) || is_pole(b)) {
    // A pole of gamma(a + b) may cancel the one above it.
    if (!(a > f64(0) && is_whole(a) && a + b <= f64(0))) return infinity_f64();
    sign = is_odd(a) ? f64(-1) : f64(1);
    const f64 other = f64(1) - a - b;
    b = smaller(a, other);
    a = larger(a, other);
  }
  if (nc_isinf(a)) return b > f64(0) ? f64(0) : gamma_sign(b) * infinity_f64();
  if (is_pole(a + b)) return f64(0);

  if (b > f64(0) && a + b > f64(170)) return sign * exponential(log_gamma(b) - log_rising(a, b));
  sign *= gamma_sign(a) * gamma_sign(b) * gamma_sign(a + b);
  if (a > f64(170) && a + b > f64(0)) return sign * exponential(log_gamma(b) + log_rising(a + b, -b));
  const bool overflows = a > f64(170) || smaller(b, a + b) < f64(-160);
  f64 value = overflows ? f64(0) : f64(1);
  NO_UNROLL
  for (i32 i = 0; i < 3; ++i) {
    const f64 z = i == 0 ? a : (i == 1 ? a + b : b);
    if (overflows) {
      value += i == 1 ? -log_gamma(z) : log_gamma(z);
    } else {
      const f64 factor = native_abs(nc_gamma(z));
      value = i == 1 ? value / factor : value * factor;
    }
  }
  return sign * (overflows ? exponential(value) : value);
}

// x^n for n >= 0.
FUNCTION f64 whole_power(f64 x, i32 n) {
  f64 power = f64(1);
  f64 square = x;
  for (i32 rest = n; rest > 0; rest >>= 1) {
    if ((rest & 1) != 0) power *= square;
    square *= square;
  }
  return power;
}

// The sum of (x + k)^-(n + 1) over k >= 0, for positive x and n, by the Euler-Maclaurin formula.
FUNCTION f64 hurwitz_zeta(i32 n, f64 x) {
  f64 sum = f64(0);
  f64 z = x;
  for (i32 k = 0; k < 12 + n && z < f64(12 + n); ++k) {
    sum += whole_power(f64(1) / z, n + 1);
    z += f64(1);
  }
  const f64 u = f64(1) / z;
  f64 tail = f64(1) / f64(n) + f64(0.5) * u;
  f64 factor = f64(1) / f64(n);
  for (i32 k = 1; k <= 10; ++k) {
    factor *= f64((n + 2 * k - 2) * (n + 2 * k - 1)) / f64(2 * k * (2 * k - 1)) * (u * u);
    tail = multiply_add(factor, bernoulli_numbers[k - 1], tail);
  }
  return multiply_add(tail, whole_power(u, n), sum);
}

// The derivative of digamma of an order from 1 to 170.
RARE_FUNCTION f64 nc_polygamma(f64 order, f64 x) {
  if (is_nan(x) || !(order >= f64(1) && order <= f64(170))) return not_a_number_f64();
  const i32 n = i32(order);
  const f64 parity = (n & 1) != 0 ? f64(1) : f64(-1);
  if (is_pole(x)) return parity > f64(0) ? infinity_f64() : not_a_number_f64();
  // Below zero: the sum over all integers, less the terms to the left of x.
  const f64 whole = native_floor(x);
  f64 sum = f64(0);
  NO_UNROLL
  for (i32 i = 0; i < (x < f64(0) ? 3 : 1); ++i) {
    const f64 start = i == 0 ? (x < f64(0) ? x - whole : x) : (i == 1 ? (whole + f64(1)) - x : f64(1) - x);
    sum += (i == 0 ? parity : (i == 1 ? f64(1) : f64(-1))) * hurwitz_zeta(n, start);
  }
  for (i32 k = 2; k <= n; ++k) sum *= f64(k);
  return sum;
}
