// Legendre functions of whole degree and order, by the recurrence in the degree (DLMF 14.10.3).

CONSTANT f64 highest_degree = f64(50000);

// P_n^m(x) for 0 <= m <= n, times ((n - m)! / (n + m)!)^(halves / 2). `sine` is sqrt(1 - x^2).
// The terms are kept in range, and their power of two apart, since they may leave it long before the result does.
RARE_FUNCTION f64 associated_legendre(i32 n, i32 m, f64 x, f64 sine, i32 halves) {
  f64 value = f64(1);
  f64 previous = f64(0);
  i32 scale = 0;
  for (i32 k = 1; k <= n; ++k) {
    if (k <= m) {
      const f64 pair = f64(n + k) * f64(n - k + 1);
      value *= f64(1 - 2 * k) * sine / (halves == 0 ? f64(1) : (halves == 1 ? native_sqrt(pair) : pair));
    } else {
      const f64 next = (f64(2 * k - 1) * x * value - f64(k + m - 1) * previous) / f64(k - m);
      previous = value;
      value = next;
    }
    const f64 size = larger(native_abs(value), native_abs(previous));
    if (nc_isinf(size)) return (n - k) % 2 == 1 && x < f64(0) ? -value : value;
    if (size > power_of_two_f64(100) || (size < power_of_two_f64(-100) && size > f64(0))) {
      const i32 own = exponent_of(size);
      value = scale_by(value, -own);
      previous = scale_by(previous, -own);
      scale += own;
    }
  }
  return scale_by(value, scale < -2000 ? -2000 : (scale > 2000 ? 2000 : scale));
}

// P_n is P_(-n - 1).
FUNCTION f64 natural_degree(f64 n) { return n < f64(0) ? -n - f64(1) : n; }

FUNCTION f64 nc_eval_legendre(f64 degree, f64 x) {
  const f64 n = natural_degree(degree);
  if (is_nan(x) || !nc_less_equal(n, highest_degree)) return not_a_number_f64();
  return associated_legendre(i32(n), 0, x, f64(0), 0);
}

FUNCTION f64 nc_lpmv(f64 m, f64 degree, f64 x) {
  const f64 n = natural_degree(degree);
  if (is_nan(x) || !nc_less_equal(n, highest_degree) || (native_abs(x) > f64(1) && m != f64(0))) {
    return not_a_number_f64();
  }
  if (native_abs(m) > n) return f64(0);
  const f64 sine = native_sqrt(native_abs((f64(1) - x) * (f64(1) + x)));
  return associated_legendre(i32(n), i32(native_abs(m)), x, m < f64(0) ? -sine : sine, m < f64(0) ? 2 : 0);
}

// A row of the table has three operands at most, so n and m come as the parts of one.
FUNCTION c128 nc_sph_harm_y(c128 indices, c128 theta, c128 phi) {
  const f64 n = indices.re;
  const f64 m = indices.im;
  if (!nc_isfinite(theta.re) || !nc_isfinite(phi.re) || !nc_less_equal(n, highest_degree)) {
    return make_complex(not_a_number_f64(), not_a_number_f64());
  }
  if (native_abs(m) > n) return make_complex(f64(0), f64(0));
  i32 quadrant;
  const f64 r = any_reduction(native_abs(theta.re), quadrant);
  const f64 sine = native_abs(sin_in_quadrant(r, quadrant));
  const f64 size =
      associated_legendre(i32(n), i32(native_abs(m)), cos_in_quadrant(r, quadrant), m < f64(0) ? -sine : sine, 1) *
      (f64(0.5) * inverse_sqrt_pi_f64 * native_sqrt(f64(2) * n + f64(1)));
  const f64 angle = m * phi.re;
  const f64 rest = any_reduction(native_abs(angle), quadrant);
  return make_complex(size * cos_in_quadrant(rest, quadrant),
                      size * times_sign(sin_in_quadrant(rest, quadrant), angle));
}
