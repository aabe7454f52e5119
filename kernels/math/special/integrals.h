// The complete elliptic integrals, the Airy functions and the Fresnel integrals.

// K(m) for a finite m < 1, by the arithmetic-geometric mean (DLMF 19.8), and E(m) / K(m).
FUNCTION f64 elliptic_mean(f64 m, OUT(f64) ratio) {
  f64 a = f64(1);
  f64 g = native_sqrt(f64(1) - m);
  f64 weight = f64(1);
  ratio = f64(1) - f64(0.5) * m;
  for (i32 i = 0; i < 16; ++i) {
    const f64 gap = f64(0.5) * (a - g);
    const f64 mean = f64(0.5) * (a + g);
    ratio -= weight * gap * gap;
    weight += weight;
    g = native_sqrt(a * g);
    a = mean;
    if (native_abs(gap) < f64(1e-9) * a) break;
  }
  return half_pi_high_f64 / a;
}

RARE_FUNCTION f64 nc_ellipk(f64 m) {
  if (!nc_less_equal(m, f64(1))) return not_a_number_f64();
  if (m == f64(1)) return infinity_f64();
  if (nc_isinf(m)) return f64(0);
  f64 ratio;
  return elliptic_mean(m, ratio);
}

RARE_FUNCTION f64 nc_ellipe(f64 m) {
  if (!nc_less_equal(m, f64(1))) return not_a_number_f64();
  if (m == f64(1)) return f64(1);
  if (m < f64(-1e18)) return native_sqrt(-m);
  f64 ratio;
  const f64 first_kind = elliptic_mean(m, ratio);
  return first_kind * ratio;
}

// Ai or Bi by the Maclaurin series (DLMF 9.4).
FUNCTION f64 airy_series(f64 x, bool is_bi) {
  const f64 cube = x * x * x;
  f64 even = is_bi ? sqrt_three_f64 * airy_value_f64 : airy_value_f64;
  f64 odd = (is_bi ? -sqrt_three_f64 * airy_slope_f64 : airy_slope_f64) * x;
  f64 sum = even + odd;
  for (i32 k = 3; k < 150 && native_abs(even) > f64(1e-19) * larger(native_abs(sum), f64(1)); k += 3) {
    even *= cube / f64(k * (k - 1));
    odd *= cube / f64(k * (k + 1));
    sum += even + odd;
  }
  return sum;
}

RARE_FUNCTION f64 airy(f64 x, bool is_bi) {
  if (is_nan(x)) return x;
  if (x >= f64(-3) && x <= (is_bi ? f64(9) : f64(1))) return airy_series(x, is_bi);
  // zeta = 2/3 |x|^(3/2) is an exponent or an angle, so it needs double words.
  const f64 z = smaller(native_abs(x), f64(1e9));
  const f64 root = native_sqrt(z);
  const double_word exact_root = make_double_word(root, cancel_product(z, root, root) / (root + root));
  const double_word zeta =
      extended_product(extended_product(exact_root, z), make_double_word(two_thirds_high_f64, two_thirds_low_f64));
  const f64 u = f64(1) / zeta.high;
  const f64 size = f64(1) / native_sqrt(root);
  if (x > f64(0)) {
    // The exponential is taken in halves, since it leaves the range before the result does.
    const f64 share = is_bi ? f64(0.5) : f64(-0.5);
    const f64 factor = extended_exp(make_double_word(share * zeta.high, share * zeta.low));
    return size * (is_bi ? airy_bi_polynomial(u) : airy_ai_polynomial(u)) * factor * factor;
  }
  if (is_huge_angle(zeta.high)) return not_a_number_f64();
  i32 quadrant;
  const f64 r = common_reduction(zeta.high, quadrant) + zeta.low;
  return size * (inverse_sqrt_pi_f64 * sqrt_half_f64) *
         hankel_wave(airy_p_polynomial(u * u), u * airy_q_polynomial(u * u), r, (quadrant & 3) + (is_bi ? 1 : 0));
}

FUNCTION f64 nc_airy_ai(f64 x) { return airy(x, false); }
FUNCTION f64 nc_airy_bi(f64 x) { return airy(x, true); }

// Beyond the polynomials, from the auxiliary functions f and g (DLMF 7.5).
RARE_FUNCTION f64 fresnel(f64 x, bool is_sine) {
  const f64 z = native_abs(x);
  if (is_nan(x)) return x;
  if (z > f64(1e17)) return nc_copysign(f64(0.5), x);
  const double_word square = exact_product(z, z);
  if (z <= f64(1.6)) {
    const f64 fourth = square.high * square.high;
    return x * (is_sine ? square.high * fresnel_s_polynomial(fourth) : fresnel_c_polynomial(fourth));
  }
  // The angle is z^2 quarter turns, of which whole turns drop out exactly.
  const f64 high = square.high - f64(4) * native_trunc(f64(0.25) * square.high);
  const f64 low = square.low - f64(4) * native_trunc(f64(0.25) * square.low);
  i32 quadrant;
  const f64 r = ((high - nearest_integer(high + low, f64(1), quadrant)) + low) * half_pi_high_f64;
  const i32 turned = (quadrant & 3) + (is_sine ? 0 : 1);
  const f64 u = f64(1) / square.high;
  const f64 wave =
      fresnel_f_polynomial(u) * cos_in_quadrant(r, turned) + fresnel_g_polynomial(u) * sin_in_quadrant(r, turned);
  return times_sign(f64(0.5) - wave / (pi_f64 * z), x);
}

FUNCTION f64 nc_fresnel_s(f64 x) { return fresnel(x, true); }
FUNCTION f64 nc_fresnel_c(f64 x) { return fresnel(x, false); }
