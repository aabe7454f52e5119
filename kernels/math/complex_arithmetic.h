// Complex arithmetic, with NumPy's results at zeros and infinities.

FUNCTION bool is_nonzero(complex z) { return is_nonzero(z.re) || is_nonzero(z.im); }
FUNCTION bool nc_isnan(complex z) { return is_nan(z.re) || is_nan(z.im); }
FUNCTION bool nc_isinf(complex z) { return nc_isinf(z.re) || nc_isinf(z.im); }
FUNCTION bool nc_isfinite(complex z) { return nc_isfinite(z.re) && nc_isfinite(z.im); }
FUNCTION bool nc_equal(complex a, complex b) { return nc_equal(a.re, b.re) && nc_equal(a.im, b.im); }

FUNCTION complex nc_complex(complex a, complex b) { return make_complex(a.re, b.re); }
FUNCTION complex nc_negative(complex z) { return make_complex(nc_negative(z.re), nc_negative(z.im)); }
FUNCTION complex nc_conj(complex z) { return make_complex(z.re, nc_negative(z.im)); }
FUNCTION real nc_abs(complex z) { return nc_hypot(z.re, z.im); }
FUNCTION real nc_angle(complex z) { return nc_atan2(z.im, z.re); }

FUNCTION complex nc_add(complex a, complex b) { return make_complex(a.re + b.re, a.im + b.im); }
FUNCTION complex nc_subtract(complex a, complex b) { return make_complex(a.re - b.re, a.im - b.im); }

// Unfused, so that it commutes and a number times its conjugate is real.
FUNCTION complex nc_multiply(complex a, complex b) {
  return make_complex(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
}

FUNCTION complex nc_fma(complex a, complex b, complex c) { return nc_add(nc_multiply(a, b), c); }

FUNCTION bool nc_isclose(complex a, complex b, complex tolerances) {
  const bool within = nc_abs(nc_subtract(a, b)) <= tolerances.im + tolerances.re * nc_abs(b);
  return either(nc_equal(a, b), both(within, both(nc_isfinite(a), nc_isfinite(b))));
}

FUNCTION bool nc_isclose_or_nan(complex a, complex b, complex tolerances) {
  return either(nc_isclose(a, b, tolerances), both(nc_isnan(a), nc_isnan(b)));
}

#define number complex
#include "math/generic.h"

FUNCTION complex times_real(complex z, real factor) { return make_complex(z.re * factor, z.im * factor); }

// z / 2^exponent, for an even exponent that is zero unless the parts' sum could overflow or their digits underflow.
FUNCTION complex moderated(complex z, OUT(i32) exponent) {
  const i32 size = exponent_of(larger(native_abs(z.re), native_abs(z.im)));
  exponent = size > EXPONENT_BIAS - 4 ? 4 : (size < MANTISSA_BITS - EXPONENT_BIAS ? -2 * MANTISSA_BITS : 0);
  return times_real(z, TYPED(power_of_two)(-exponent));
}

// Smith's method (1962), scaled as by Baudin and Smith (2012).
FUNCTION complex nc_divide(complex a, complex b) {
  i32 dividend_exponent;
  i32 divisor_exponent;
  const complex dividend = moderated(a, dividend_exponent);
  const complex divisor = moderated(b, divisor_exponent);
  // Turning both by a quarter makes the divisor's real part the greater.
  const bool turn = native_abs(divisor.im) > native_abs(divisor.re);
  const real major = turn ? divisor.im : divisor.re;
  const real minor = turn ? -divisor.re : divisor.im;
  const real re = turn ? dividend.im : dividend.re;
  const real im = turn ? -dividend.re : dividend.im;

  const real slope = minor / major;
  const real denominator = multiply_add(minor, slope, major);
  const complex quotient = times_real(make_complex((re + im * slope) / denominator, (im - re * slope) / denominator),
                                      TYPED(power_of_two)(dividend_exponent - divisor_exponent));
  return is_nonzero(b) ? quotient : times_real(a, TYPED(infinity)());
}

FUNCTION complex nc_reciprocal(complex z) { return nc_divide(make_complex(real(1), real(0)), z); }

// z / |z|. An infinite part alone gives the direction.
FUNCTION complex nc_sign(complex z) {
  if (nc_isinf(z.re) && !nc_isinf(z.im)) return make_complex(nc_sign(z.re), real(0));
  if (nc_isinf(z.im) && !nc_isinf(z.re)) return make_complex(real(0), nc_sign(z.im));
  i32 exponent;
  const complex scaled = moderated(z, exponent);
  const real radius = nc_abs(scaled);
  return is_nonzero(z) ? make_complex(scaled.re / radius, scaled.im / radius) : make_complex(real(0), real(0));
}
