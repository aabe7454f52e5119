// The regularised incomplete gamma and beta functions, and their inverses.

// A distribution at one point. Either tail keeps its relative accuracy.
struct Tails {
  f64 lower;
  f64 upper;
  f64 slope;  // Of `lower`: in log(x) for the gamma distribution, and in log(x / (1 - x)) for the beta.
};

FUNCTION Tails tails_from(bool is_upper, f64 tail, f64 slope) {
  const f64 bounded = keep_nan(tail, smaller(tail, f64(1)));
  Tails tails = {is_upper ? f64(1) - bounded : bounded, is_upper ? bounded : f64(1) - bounded, slope};
  return tails;
}

// Keeps a denominator of Lentz's method for continued fractions off zero.
FUNCTION f64 off_zero(f64 x) { return native_abs(x) < f64(1e-300) ? f64(1e-300) : x; }

// For positive finite a and x. The methods are those of Gil, Segura and Temme, "Efficient and accurate algorithms
// for the computation and inversion of the incomplete gamma function ratios" (2012).
RARE_FUNCTION Tails gamma_tails(f64 a, f64 x) {
  const bool is_large = a >= f64(10);
  const f64 deficit = log_deficit((x - a) / a, x / a);
  // The logarithm of x^a exp(-x) / gamma(a + 1), but for the root of a large a.
  const f64 power = is_large ? f64(0) : a * logarithm(x) - log_gamma_1p(a);
  const f64 exponent = is_large ? -a * deficit - (stirling_error(a) + log_sqrt_two_pi_f64) : power - x;
  const f64 front = exponential(exponent) / (is_large ? native_sqrt(a) : f64(1));
  const f64 slope = front * a;

  if (a >= f64(500) && native_abs(x - a) < f64(0.3) * a) {
    const f64 eta = nc_copysign(native_sqrt(deficit + deficit), x - a);
    const f64 u = f64(1) / a;
    f64 sum = multiply_add(temme4_polynomial(eta), u, temme3_polynomial(eta));
    sum = multiply_add(multiply_add(sum, u, temme2_polynomial(eta)), u, temme1_polynomial(eta));
    sum = multiply_add(sum, u, temme0_polynomial(eta)) * front * exponential(stirling_error(a));
    return tails_from(x >= a, f64(0.5) * erfc_tail(native_sqrt(a * deficit)) + times_sign(sum, x - a), slope);
  }

  if (a < f64(1) && x <= f64(1.5) && power > f64(-0.7)) {
    // The lower tail is close to 1, so its series is subtracted from that term by term.
    f64 term = f64(1);
    f64 sum = f64(0);
    for (i32 k = 1; k <= 24; ++k) {
      term *= -x / f64(k);
      sum += term / (a + f64(k));
    }
    const f64 excess = nc_expm1(power);
    return tails_from(true, -excess - (f64(1) + excess) * a * sum, slope);
  }

  if (x <= larger(a, f64(1.5))) {
    f64 term = f64(1);
    f64 sum = f64(1);
    for (i32 k = 1; k <= 400 && term > f64(0.125) * last_place * sum; ++k) {
      term *= x / (a + f64(k));
      sum += term;
    }
    return tails_from(false, front * sum, slope);
  }

  // Legendre's continued fraction.
  f64 fraction = (x - a) + f64(1);
  f64 c = fraction;
  f64 d = f64(0);
  for (i32 k = 1; k <= 400 && slope > f64(0); ++k) {
    const f64 numerator = f64(k) * (a - f64(k));
    const f64 denominator = (x - a) + f64(2 * k + 1);
    d = f64(1) / off_zero(multiply_add(numerator, d, denominator));
    c = off_zero(denominator + numerator / c);
    fraction *= c * d;
    if (native_abs(c * d - f64(1)) <= last_place) break;
  }
  return tails_from(true, slope / fraction, slope);
}

FUNCTION Tails any_gamma_tails(f64 a, f64 x) {
  const bool undefined = is_nan(a) || is_nan(x) || a < f64(0) || x < f64(0);
  const bool none = x == f64(0) || nc_isinf(a);
  const bool whole = a == f64(0) || nc_isinf(x);
  if (undefined || (none && whole && a == x)) return tails_from(false, not_a_number_f64(), f64(0));
  if (none || whole) return tails_from(whole, f64(0), f64(0));
  return gamma_tails(a, x);
}

FUNCTION f64 nc_gammainc(f64 a, f64 x) { return any_gamma_tails(a, x).lower; }
FUNCTION f64 nc_gammaincc(f64 a, f64 x) { return any_gamma_tails(a, x).upper; }

// A point between 0 and 1, from one end.
struct Share {
  f64 value;
  f64 log_value;
};

FUNCTION Share make_share(f64 value, f64 log_value) {
  Share share = {value, log_value};
  return share;
}

// The continued fraction of DiDonato and Morris, "Significant digit computation of the incomplete beta function
// ratios" (1992), which x^a y^b / beta(a, b) is divided by. lambda is a y - b x.
FUNCTION f64 beta_fraction(f64 a, f64 b, f64 x, f64 y, f64 lambda) {
  f64 fraction = off_zero(a / (a + f64(1)) * (lambda + f64(1)));
  f64 c = fraction;
  f64 d = f64(0);
  for (i32 k = 1; k <= 4000; ++k) {
    const f64 m = f64(k);
    const f64 inverse = f64(1) / (a + f64(2 * k - 1));
    const f64 shared_part = m * ((b - m) * x) * inverse;
    const f64 numerator = (a + f64(k - 1)) * inverse * (((a + b) + f64(k - 1)) * x) * shared_part;
    const f64 denominator = m + shared_part + (a + m) / (a + f64(2 * k + 1)) * (lambda + f64(1) + m * (f64(1) + y));
    d = f64(1) / off_zero(multiply_add(numerator, d, denominator));
    c = off_zero(denominator + numerator / c);
    fraction *= c * d;
    if (native_abs(c * d - f64(1)) <= f64(2) * last_place) return fraction;
  }
  return not_a_number_f64();
}

// For positive finite parameters, and shares that add up to 1.
RARE_FUNCTION Tails beta_tails(f64 first, f64 second, Share left, Share right) {
  // By symmetry, x can be on the side of the peak where the fraction converges fast.
  const bool swaps = left.value * (second + f64(1)) > right.value * (first + f64(1));
  const f64 a = swaps ? second : first;
  const f64 b = swaps ? first : second;
  const Share x = swaps ? right : left;
  const Share y = swaps ? left : right;
  const f64 total = a + b;
  const f64 lambda = a * y.value - b * x.value;
  const f64 least = smaller(a, b);

  f64 slope;
  if (least >= f64(10)) {
    const f64 deficit =
        a * log_deficit(-lambda / a, x.value * (total / a)) + b * log_deficit(lambda / b, y.value * (total / b));
    const f64 spread = native_sqrt(a / total * b);
    const f64 errors = stirling_error(total) - stirling_error(a) - stirling_error(b);
    const f64 density = exponential(errors - log_sqrt_two_pi_f64 - deficit);
    slope = spread * density;
    if (least >= f64(1e8)) {
      // The saddle-point formula of Lugannani and Rice (1980), whose error falls as least^(-3/2).
      const f64 w = nc_copysign(native_sqrt(deficit + deficit), lambda);
      const f64 skew = native_abs(w) < f64(1e-4) ? (b - a) / total / (f64(3) * spread) : spread / lambda - f64(1) / w;
      return tails_from(swaps, multiply_add(density, skew, nc_ndtr(-w)), slope);
    }
  } else {
    const f64 rising = log_rising(larger(a, b), least) - log_gamma_1p(least);
    slope = least * exponential(a * x.log_value + b * y.log_value + rising);
  }

  if (a < f64(0.25)) {
    const f64 power = a * x.log_value + log_rising(b, a) - log_gamma_1p(a);
    if (power > f64(-0.7)) {
      // The tail on this side is close to 1, so its series is subtracted from that term by term.
      f64 term = f64(1);
      f64 sum = f64(0);
      for (i32 k = 1; k <= 100 && native_abs(term) > f64(0.01) * last_place; ++k) {
        term *= (f64(k) - b) * x.value / f64(k);
        sum += term / (a + f64(k));
      }
      const f64 excess = nc_expm1(power);
      return tails_from(!swaps, -excess - (f64(1) + excess) * a * sum, slope);
    }
  }
  if (slope == f64(0)) return tails_from(swaps, slope, slope);
  return tails_from(swaps, slope / beta_fraction(a, b, x.value, y.value, lambda), slope);
}

FUNCTION bool is_probability(f64 x) { return nc_less_equal(f64(0), x) && x <= f64(1); }

// With a parameter of 0 or infinity all the mass lies at one end. This is that end, or NaN if there is none.
FUNCTION f64 beta_limit(f64 a, f64 b) {
  return a == b || a < f64(0) || b < f64(0) || is_nan(a + b) ? not_a_number_f64() : (a < b ? f64(0) : f64(1));
}
FUNCTION bool are_beta_shapes(f64 a, f64 b) { return nc_isfinite(a + b) && a > f64(0) && b > f64(0); }

FUNCTION f64 nc_betainc(f64 a, f64 b, f64 x) {
  if (!is_probability(x)) return not_a_number_f64();
  const bool at_end = x == f64(0) || x == f64(1);
  if (!are_beta_shapes(a, b)) return keep_nan(beta_limit(a, b), at_end ? x : f64(1) - beta_limit(a, b));
  if (at_end) return x;
  return beta_tails(a, b, make_share(x, logarithm(x)), make_share(f64(1) - x, logarithm_1p(-x))).lower;
}

// The search for a quantile. In the variable t of `Tails::slope` the logarithm of either tail is concave, so
// Newton's method on it converges from anywhere. Bisection takes over where the tail underflows.
struct QuantileSearch {
  f64 t;
  f64 low;
  f64 high;
  f64 correction;  // Once it has ended, what t still lacks.
};

CONSTANT i32 most_quantile_steps = 100;

// Takes one step towards the point with this `chance` below it, and says whether the search has ended.
// The distribution's `width` in t sets how small the last step has to be.
FUNCTION bool approach(INOUT(QuantileSearch) search, Tails tails, f64 chance, f64 width) {
  const bool by_upper = chance > f64(0.5);
  const f64 tail = by_upper ? tails.upper : tails.lower;
  const f64 miss = logarithm(tail / (by_upper ? f64(1) - chance : chance));
  const f64 change = (by_upper ? miss : -miss) * (tail / tails.slope);
  const f64 resolution = f64(2) * last_place * larger(native_abs(search.t), f64(1));
  const bool has_arrived = nc_less(native_abs(change), larger(f64(1e-8) * smaller(width, f64(1)), resolution));
  search.correction = has_arrived ? change : keep_nan(tail, f64(0));
  if (has_arrived || is_nan(tail) || miss == f64(0)) return true;

  if ((miss < f64(0)) != by_upper) {
    search.low = search.t;
  } else {
    search.high = search.t;
  }
  const f64 next = search.t + change;
  search.t = nc_less(search.low, next) && next < search.high ? next : f64(0.5) * (search.low + search.high);
  return search.high - search.low <= resolution;
}

RARE_FUNCTION f64 nc_gammaincinv(f64 a, f64 chance) {
  if (!is_probability(chance) || !nc_less(f64(0), a)) return not_a_number_f64();
  if (chance == f64(0)) return f64(0);
  if (chance == f64(1) || nc_isinf(a)) return infinity_f64();
  if (a > f64(1e36)) return a;  // Every quantile rounds to it.
  // The first term of the series bounds the quantile from below, and is all there is to a small one.
  const f64 low = (logarithm(chance) + log_gamma_1p(a)) / a;
  if (low < f64(-40)) return exponential(low);
  const f64 width = f64(1) / native_sqrt(a);
  const f64 root = f64(1) + (nc_ndtri(chance) - width / f64(3)) * width / f64(3);  // Wilson and Hilferty (1931).
  const f64 guess = root > f64(0) ? logarithm(a * root * root * root) : low;
  QuantileSearch search = {larger(guess, low), low - f64(1), logarithm(f64(2) * a + f64(100)), f64(0)};
  NO_UNROLL
  for (i32 i = 0; i < most_quantile_steps; ++i) {
    const f64 x = exponential(search.t);
    if (approach(search, gamma_tails(a, x), chance, width)) return multiply_add(x, search.correction, x);
  }
  return not_a_number_f64();
}

RARE_FUNCTION f64 nc_betaincinv(f64 a, f64 b, f64 chance) {
  if (!is_probability(chance) || !are_beta_shapes(a, b)) return not_a_number_f64();
  if (chance == f64(0) || chance == f64(1)) return chance;
  if (chance == f64(0.5) && a == b) return chance;
  const f64 width = native_sqrt(f64(1) / a + f64(1) / b);
  const f64 guess = logarithm(a / b) + nc_ndtri(chance) * smaller(width, f64(8));
  QuantileSearch search = {limited(guess, f64(700)), f64(-760), f64(760), f64(0)};
  NO_UNROLL
  for (i32 i = 0; i < most_quantile_steps; ++i) {
    const f64 odds = exponential(-native_abs(search.t));
    const Share greater = make_share(f64(1) / (f64(1) + odds), -logarithm_1p(odds));
    const Share lesser = make_share(odds * greater.value, greater.log_value - native_abs(search.t));
    const Share x = search.t < f64(0) ? lesser : greater;
    const Share y = search.t < f64(0) ? greater : lesser;
    const bool has_ended = approach(search, beta_tails(a, b, x, y), chance, width);
    // Beyond these, x rounds to 0 or 1.
    if (has_ended || search.high < f64(-746) || search.low > f64(40)) {
      return multiply_add(x.value * y.value, search.correction, x.value);
    }
  }
  return not_a_number_f64();
}
