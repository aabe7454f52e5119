// The hypergeometric functions 1F1 and 2F1.
//
// Their series can cancel to any degree. So they are summed in double words with an estimate of the error, and a
// result that would have fewer than about eight good digits is NaN. A difference of parameters is a double word too,
// since near a pole the result is proportional to its distance from there, which rounding would lose.

CONSTANT i32 most_series_terms = 12000;
CONSTANT f64 worst_relative_error = f64(1e-8);

// value * 2^scale.
struct SeriesSum {
  f64 value;
  f64 moment;  // x times the derivative, in the same scale.
  f64 error;   // Relative. It is infinite if the series has not converged.
  i32 scale;
};

FUNCTION double_word normalized(double_word x) { return ordered_sum(x.high, x.low); }

FUNCTION double_word widened(f64 x) { return make_double_word(x, f64(0)); }

FUNCTION double_word shifted(double_word x, f64 by) {
  const double_word loose = extended_sum(x, widened(by));
  return exact_sum(loose.high, loose.low);
}

FUNCTION double_word extended_quotient(double_word a, double_word b) {
  const f64 estimate = a.high / b.high;
  const f64 rest = cancel_product(a.high, estimate, b.high) + multiply_add(-estimate, b.low, a.low);
  return ordered_sum(estimate, rest / b.high);
}

FUNCTION bool is_pole(double_word x) { return is_pole(x.high) && is_whole(x.low); }

// What `x` exceeds the nearest whole number by.
FUNCTION f64 excess_of(double_word x) { return (x.high - native_round(x.high)) + x.low; }

FUNCTION f64 gamma_sign(double_word x) {
  if (x.high > f64(0)) return f64(1);
  return is_odd(native_round(x.high)) != (excess_of(x) < f64(0)) ? f64(-1) : f64(1);
}

FUNCTION f64 log_gamma(double_word x) {
  if (x.high > f64(0)) return log_gamma(x.high);
  return -logarithm(reduced_sin_pi(native_abs(excess_of(x)))) - log_gamma(f64(1) - x.high);
}

// The series of 2F1(a, b; c; x), or without b that of 1F1(a; c; x).
RARE_FUNCTION SeriesSum hypergeometric_series(double_word a, double_word b, bool has_b, f64 c, f64 x) {
  double_word term = make_double_word(f64(1), f64(0));
  double_word sum = term;
  double_word moment = make_double_word(f64(0), f64(0));
  f64 magnitude = f64(1);
  i32 scale = 0;
  bool has_converged = false;
  for (i32 n = 0; n < most_series_terms; ++n) {
    const f64 k = f64(n);
    double_word above = extended_product(shifted(a, k), x);
    if (has_b) above = extended_product(above, shifted(b, k));
    const double_word below = extended_product(exact_sum(c, k), k + f64(1));
    has_converged = above.high == f64(0);
    // The moment may be far the smaller, and a continuation needs all of its digits.
    const f64 negligible = f64(1e-19) * smaller(native_abs(sum.high), native_abs(moment.high));
    if (!has_converged && native_abs(term.high) <= negligible && c + k > f64(0)) {
      // Terms may fall and rise again, but from here on by no larger ratio than this.
      const f64 second = has_b ? larger(native_abs(b.high + k), c + k) : f64(1);
      has_converged = larger(native_abs(a.high + k), k + f64(1)) * second * native_abs(x) < f64(0.999) * below.high;
    }
    if (has_converged || !nc_isfinite(magnitude)) break;

    term = normalized(extended_product(term, extended_quotient(above, below)));
    const double_word loose = extended_sum(sum, term);
    sum = exact_sum(loose.high, loose.low);
    moment = extended_sum(moment, extended_product(term, k + f64(1)));
    magnitude += native_abs(term.high);
    if (magnitude > power_of_two_f64(400)) {
      const f64 factor = power_of_two_f64(-400);
      term = make_double_word(term.high * factor, term.low * factor);
      sum = make_double_word(sum.high * factor, sum.low * factor);
      moment = make_double_word(moment.high * factor, moment.low * factor);
      magnitude *= factor;
      scale += 400;
    }
  }
  // A polynomial of small terms may well be exactly zero.
  const bool is_root = sum.high == f64(0) && scale == 0 && magnitude < f64(1e15);
  const f64 error = is_root ? f64(0) : f64(1e-31) * magnitude / native_abs(sum.high);
  SeriesSum result = {sum.high, moment.high + moment.low, has_converged && !is_nan(error) ? error : infinity_f64(),
                      scale};
  return result;
}

// The sum times exp(`exponent`), though either may be out of range.
FUNCTION f64 unscaled(SeriesSum sum, double_word exponent) {
  if (!nc_less(sum.error, worst_relative_error)) return not_a_number_f64();
  if (sum.value == f64(0) || (sum.scale == 0 && exponent.high == f64(0))) return sum.value;
  const i32 own = exponent_of(sum.value);
  const f64 twos = f64(sum.scale + own);
  const double_word total = extended_sum(exponent, make_double_word(twos * ln2_high_f64, twos * ln2_low_f64));
  return scale_by(sum.value, -own) * extended_exp(exact_sum(total.high, total.low));
}

// A solution of either differential equation at one point, times 2^-scale. Beside it runs a second one, the drift,
// which is fed the rounding errors and so shows how much they grow.
struct Solution {
  f64 value;
  f64 slope;  // Times `step`.
  f64 drift;
  f64 drift_slope;
  f64 step;
  i32 scale;
  i32 budget;  // The terms that may still be summed.
};

// The terms t of a Taylor step obey (n + 1) (n + 2) t[n + 2] = (n + a) older(n) t[n] + (n + 1) newer(n) t[n + 1],
// for two linear functions of n.
struct TaylorRule {
  f64 a;
  f64 older_slope;
  f64 older_start;
  f64 newer_slope;
  f64 newer_start;
};

// Adds errors of these sizes to the drift, with the signs that turn it furthest from the solution itself.
FUNCTION void add_errors(INOUT(Solution) y, f64 of_value, f64 of_slope) {
  const f64 wronskian = y.drift * y.slope - y.drift_slope * y.value;
  y.drift += times_sign(nc_copysign(of_value, y.slope), wronskian);
  y.drift_slope -= times_sign(nc_copysign(of_slope, y.value), wronskian);
}

FUNCTION Solution solution_from(SeriesSum sum, f64 x) {
  Solution solution = {sum.value, sum.moment, f64(0), f64(0), x, sum.scale, most_series_terms};
  add_errors(solution, (sum.error + last_place) * sum.value, (sum.error + last_place) * sum.moment);
  return solution;
}

FUNCTION SeriesSum sum_from(Solution solution) {
  // The drift may happen to be near a zero of its own, which its slope then shows.
  const f64 error =
      (native_abs(solution.drift) + f64(0.1) * native_abs(solution.drift_slope)) / native_abs(solution.value);
  SeriesSum sum = {solution.value, f64(0), solution.budget > 0 && !is_nan(error) ? error : infinity_f64(),
                   solution.scale};
  return sum;
}

FUNCTION void take_step(INOUT(Solution) y, TaylorRule rule, f64 step) {
  f64 terms[2] = {y.value, y.slope * (step / y.step)};
  f64 drifts[2] = {y.drift, y.drift_slope * (step / y.step)};
  const f64 start = native_abs(y.value);
  f64 movement = native_abs(terms[1]);  // The slope has only these terms, which may be tiny beside the start.
  y.value += terms[1];
  y.slope = terms[1];
  y.drift += drifts[1];
  y.drift_slope = drifts[1];
  for (f64 n = f64(0); y.budget > 0; n += f64(1)) {
    y.budget -= 1;
    const f64 factor = f64(1) / ((n + f64(1)) * (n + f64(2)));
    const f64 older = (n + rule.a) * multiply_add(n, rule.older_slope, rule.older_start) * factor;
    const f64 newer = (n + f64(1)) * multiply_add(n, rule.newer_slope, rule.newer_start) * factor;
    const f64 term = older * terms[0] + newer * terms[1];
    const f64 drift = older * drifts[0] + newer * drifts[1];
    terms[0] = terms[1];
    terms[1] = term;
    drifts[0] = drifts[1];
    drifts[1] = drift;
    y.value += term;
    y.slope = multiply_add(n + f64(2), term, y.slope);
    y.drift += drift;
    y.drift_slope = multiply_add(n + f64(2), drift, y.drift_slope);
    movement += native_abs(term);
    // The drift may be of a kind that grows far faster than the solution, and then its terms last longer.
    const bool drift_goes_on =
        native_abs(drifts[0]) + native_abs(drift) > f64(1e-3) * (native_abs(y.drift) + native_abs(y.drift_slope));
    if (!nc_less(f64(1e-19) * movement, native_abs(terms[0]) + native_abs(term)) && !drift_goes_on) break;
  }
  const f64 magnitude = start + movement;
  const i32 own = exponent_of(magnitude);
  const f64 shrink = scale_by(f64(1), -own);
  y.value *= shrink;
  y.slope *= shrink;
  y.drift *= shrink;
  y.drift_slope *= shrink;
  add_errors(y, last_place * (magnitude * shrink), last_place * y.slope);
  y.step = step;
  y.scale += own;
}

// Carries the series of 1F1 from `from` to `to`, by about half a wave at a time.
FUNCTION SeriesSum continue_outward(SeriesSum start, f64 a, f64 b, f64 from, f64 to) {
  Solution solution = solution_from(start, from);
  for (f64 x = from; x < to && solution.budget > 0;) {
    const f64 rate = native_sqrt(native_abs(a) / x) + f64(0.5) * native_abs(b - x) / x;
    const f64 next = smaller(x + smaller(f64(0.5) * x, f64(4) / rate), to);
    const f64 h = next - x;
    const TaylorRule rule = {a, f64(0), h * h / x, -h / x, h / x * (x - b)};
    take_step(solution, rule, h);
    x = next;
  }
  return sum_from(solution);
}

// The asymptotic series of 1F1 for a large positive x, which exp(x) x^(a - b) gamma(b) / gamma(a) multiplies.
FUNCTION SeriesSum confluent_asymptotic_series(f64 a, f64 b, f64 x) {
  f64 term = f64(1);
  f64 sum = f64(1);
  f64 magnitude = f64(1);
  for (i32 k = 1; k <= 300 && native_abs(term) > f64(0.1) * last_place * native_abs(sum); ++k) {
    term *= (b - a + f64(k - 1)) * (f64(k) - a) / (f64(k) * x);
    sum += term;
    magnitude += native_abs(term);
  }
  SeriesSum result = {sum, f64(0), (last_place * magnitude + native_abs(term)) / native_abs(sum), 0};
  return result;
}

// 1F1(-n; b; x) for b > 0 by the recurrence of the Laguerre polynomials, which is stable where their terms cancel.
FUNCTION SeriesSum laguerre_recurrence(i32 n, f64 b, f64 x) {
  SeriesSum sum = {f64(1), f64(0), last_place * f64(n), 0};
  f64 change = f64(0);
  for (i32 k = 0; k < n; ++k) {
    change = (f64(k) * change - x * sum.value) / (b + f64(k));
    sum.value += change;
    if (native_abs(sum.value) > power_of_two_f64(400)) {
      sum.value *= power_of_two_f64(-400);
      change *= power_of_two_f64(-400);
      sum.scale += 400;
    }
  }
  return sum;
}

RARE_FUNCTION f64 nc_hyp1f1(f64 first, f64 b, f64 argument) {
  if (!nc_isfinite(first) || !nc_isfinite(b) || is_nan(argument)) return not_a_number_f64();
  if (is_pole(b) && !(is_pole(first) && first >= b)) return infinity_f64();
  if (first == f64(0) || argument == f64(0)) return f64(1);
  if (nc_isinf(argument)) {
    if (is_pole(first) || first < f64(0) || b < f64(0)) return not_a_number_f64();
    return argument > f64(0) ? argument : f64(0);
  }
  // Kummer's transformation makes the argument positive, so that the terms end up with one sign.
  const bool transforms = argument < f64(0) && !is_pole(first);
  const double_word a = transforms ? exact_sum(b, -first) : widened(first);
  const f64 x = transforms ? -argument : argument;

  if (x > f64(1000) && !is_pole(a) && f64(3) * (native_abs(a.high) + native_abs(b)) * logarithm(x) < x) {
    SeriesSum sum = confluent_asymptotic_series(a.high, b, x);
    sum.value *= gamma_sign(a) * gamma_sign(b);
    const double_word power = extended_product(extended_log(x), transforms ? -first : first - b);
    const double_word rest = exact_sum(transforms ? f64(0) : x, log_gamma(b) - log_gamma(a));
    if (sum.error < f64(1e-12)) return unscaled(sum, extended_sum(power, rest));
  }
  SeriesSum sum = hypergeometric_series(a, widened(f64(0)), false, b, x);
  if (sum.error > f64(1e-14) && is_pole(a) && b > f64(0) && -a.high <= f64(most_series_terms)) {
    sum = laguerre_recurrence(i32(-a.high), b, x);
  } else if (sum.error > f64(1e-11)) {
    // The series cancels little up to here.
    const f64 from = smaller(larger(f64(200), f64(10) * b) / larger(native_abs(a.high), f64(1)), x);
    const SeriesSum start = hypergeometric_series(a, widened(f64(0)), false, b, from);
    const SeriesSum carried = continue_outward(start, a.high, b, from, x);
    if (carried.error < sum.error) sum = carried;
  }
  return unscaled(sum, make_double_word(transforms ? argument : f64(0), f64(0)));
}

// Carries the series from 1 - `from` to 1 - `to`, in steps that each go half of the way to the singularity at 1.
// Unlike the connection formulas, this has no case for whole c - a - b.
FUNCTION SeriesSum continue_towards_one(SeriesSum start, f64 a, f64 b, f64 c, f64 from, f64 to) {
  Solution solution = solution_from(start, f64(1) - from);
  for (f64 distance = from; distance > to && solution.budget > 0;) {
    const f64 next = larger(f64(0.5) * distance, to);
    const f64 h = distance - next;
    const f64 factor = h / distance / (f64(1) - distance);
    const f64 linear = (c - a - b - f64(1)) + (a + b + f64(1)) * distance;
    const TaylorRule rule = {a, factor * h, factor * h * b, factor * (f64(1) - f64(2) * distance), -factor * linear};
    take_step(solution, rule, h);
    distance = next;
  }
  return sum_from(solution);
}

// Gauss's value of 2F1 at 1.
FUNCTION f64 hyp2f1_at_one(f64 a, f64 b, f64 c) {
  if (shifted(exact_sum(c, -a), -b).high <= f64(0))
    return gamma_sign(a) * gamma_sign(b) * gamma_sign(c) * infinity_f64();
  if (is_pole(exact_sum(c, -a)) || is_pole(exact_sum(c, -b))) return f64(0);
  f64 sign = f64(1);
  f64 exponent = f64(0);
  NO_UNROLL
  for (i32 i = 0; i < 4; ++i) {
    const double_word z = shifted(exact_sum(c, (i & 1) != 0 ? -a : f64(0)), (i & 2) != 0 ? -b : f64(0));
    sign *= gamma_sign(z);
    exponent += i == 0 || i == 3 ? log_gamma(z) : -log_gamma(z);
  }
  return sign * exponential(exponent);
}

// Tries the series itself, and its transformations by Pfaff and Euler (DLMF 15.8.1), until one does not cancel.
RARE_FUNCTION f64 hyp2f1(f64 a, f64 b, f64 c, f64 x) {
  if (!nc_isfinite(a) || !nc_isfinite(b) || !nc_isfinite(c) || !nc_isfinite(x)) return not_a_number_f64();
  if (x == f64(0)) return f64(1);
  if (is_pole(c) && !(is_pole(a) && a >= c) && !(is_pole(b) && b >= c)) return infinity_f64();
  const bool is_polynomial = is_pole(a) || is_pole(b);
  if (x == f64(1) && !is_polynomial) return hyp2f1_at_one(a, b, c);
  // Beyond 1 the function is real only if it is a polynomial, or Euler's form is one times a whole power.
  const bool needs_euler = x > f64(1) && !is_polynomial;
  if (needs_euler && !((is_pole(c - a) || is_pole(c - b)) && is_pole(-native_abs(c - a - b)))) return infinity_f64();
  const i32 forms = is_pole(c) || (x >= f64(1) && is_polynomial) ? 1 : 4;

  // Large parameters make the series the more accurate of the two methods, and so it goes further.
  const f64 handover = native_abs(a) + native_abs(b) + native_abs(c) > f64(30) ? f64(0.03125) : f64(0.25);
  SeriesSum best = {f64(0), f64(0), infinity_f64(), 0};
  f64 best_power = f64(0);
  f64 beside_root = not_a_number_f64();  // A polynomial's value where every form cancels, if it is right to 1e-25.
  NO_UNROLL
  for (i32 form = needs_euler ? 3 : 0; form < forms && best.error > f64(1e-13); ++form) {
    const bool is_pfaff = form == 1 || form == 2;
    double_word first = (form & 2) != 0 ? exact_sum(c, -a) : widened(a);
    double_word second = (form & 1) != 0 ? exact_sum(c, -b) : widened(b);
    if (needs_euler) {
      // There a difference that rounds to a whole number counts as one, as in SciPy.
      first.low = is_pole(first.high) ? f64(0) : first.low;
      second.low = is_pole(second.high) ? f64(0) : second.low;
    }
    const f64 z = is_pfaff ? x / (x - f64(1)) : x;
    const f64 distance = is_pfaff ? f64(1) / (f64(1) - x) : f64(1) - x;
    const bool ends = is_pole(first) || is_pole(second);
    if (!ends && z < f64(-0.5)) continue;
    const bool is_close = !ends && distance < handover;
    SeriesSum sum = hypergeometric_series(first, second, true, c, is_close ? f64(1) - handover : z);
    if (is_close && sum.error < worst_relative_error) {
      sum = continue_towards_one(sum, first.high, second.high, c, handover, distance);
    }
    if (form == 0 && is_polynomial && sum.scale == 0 && nc_less(sum.error * native_abs(sum.value), f64(1e-25))) {
      beside_root = sum.error < f64(1e-3) ? sum.value : f64(0);
    }
    if (sum.error < best.error) {
      best = sum;
      best_power = form == 0 ? f64(0) : (form == 1 ? -a : (form == 2 ? -b : c - a - b));
    }
  }
  if (!nc_less(best.error, worst_relative_error)) return beside_root;
  if (best_power == f64(0)) return unscaled(best, make_double_word(f64(0), f64(0)));
  if (needs_euler && !is_pole(-native_abs(f64(0.5) * best_power))) best.value = -best.value;
  const double_word rest = needs_euler ? exact_sum(x, f64(-1)) : exact_sum(f64(1), -x);
  const double_word log_rest = extended_sum(extended_log(rest.high), make_double_word(rest.low / rest.high, f64(0)));
  return unscaled(best, extended_product(log_rest, best_power));
}

// A row of the table has three operands at most, so a and b come as the parts of one.
FUNCTION f64 nc_hyp2f1(c128 ab, c128 c, c128 x) { return hyp2f1(ab.re, ab.im, c.re, x.re); }
