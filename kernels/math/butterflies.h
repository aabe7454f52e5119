// The discrete Fourier transforms of up to 16 points, in registers.
//
// The includer defines `real`, the type of a constant, and `Part`, that of a real or imaginary part: the same on a GPU,
// and a vector of them on the CPU. Every index here is a constant once the loops are unrolled.

struct Point {
  Part re;
  Part im;
};

struct Points {
  Point at[16];
};

FUNCTION Point point(Part re, Part im) {
  Point z;
  z.re = re;
  z.im = im;
  return z;
}

FUNCTION Point plus(Point a, Point b) { return point(a.re + b.re, a.im + b.im); }
FUNCTION Point minus(Point a, Point b) { return point(a.re - b.re, a.im - b.im); }
FUNCTION Point conjugate(Point z) { return point(z.re, -z.im); }
FUNCTION Point times(Point a, Point b) {
  return point(multiply_add(a.re, b.re, -(a.im * b.im)), multiply_add(a.re, b.im, a.im * b.re));
}
FUNCTION Point scaled(Point z, real factor) { return point(z.re * factor, z.im * factor); }
FUNCTION Point scaled_plus(Point z, real factor, Point sum) {
  return point(multiply_add(z.re, factor, sum.re), multiply_add(z.im, factor, sum.im));
}

// `z` turned clockwise by a right angle, and by the angle of this cosine and sine.
FUNCTION Point quarter_turned(Point z) { return point(z.im, -z.re); }
FUNCTION Point turned(Point z, real cosine, real sine) {
  return scaled_plus(z, cosine, scaled(quarter_turned(z), sine));
}

FUNCTION void dft2(INOUT(Point) a, INOUT(Point) b) {
  const Point difference = minus(a, b);
  a = plus(a, b);
  b = difference;
}

FUNCTION void dft3(INOUT(Point) a, INOUT(Point) b, INOUT(Point) c) {
  const real sine = real(0.8660254037844386);
  dft2(b, c);
  const Point even = scaled_plus(b, real(-0.5), a);
  const Point odd = quarter_turned(c);
  a = plus(a, b);
  b = scaled_plus(odd, sine, even);
  c = scaled_plus(odd, -sine, even);
}

FUNCTION void dft4(INOUT(Point) a, INOUT(Point) b, INOUT(Point) c, INOUT(Point) d) {
  dft2(a, c);
  dft2(b, d);
  dft2(a, b);
  const Point odd = quarter_turned(d);
  const Point even = c;
  c = b;
  b = plus(even, odd);
  d = minus(even, odd);
}

FUNCTION void dft5(INOUT(Point) a, INOUT(Point) b, INOUT(Point) c, INOUT(Point) d, INOUT(Point) e) {
  const real cosine1 = real(0.30901699437494745);
  const real cosine2 = real(-0.8090169943749475);
  const real sine1 = real(0.9510565162951535);
  const real sine2 = real(0.5877852522924731);
  dft2(b, e);
  dft2(c, d);
  const Point even1 = scaled_plus(c, cosine2, scaled_plus(b, cosine1, a));
  const Point even2 = scaled_plus(c, cosine1, scaled_plus(b, cosine2, a));
  const Point odd1 = quarter_turned(scaled_plus(d, sine2, scaled(e, sine1)));
  const Point odd2 = quarter_turned(scaled_plus(d, -sine1, scaled(e, sine2)));
  a = plus(a, plus(b, c));
  b = plus(even1, odd1);
  c = plus(even2, odd2);
  d = minus(even2, odd2);
  e = minus(even1, odd1);
}

// Of 2 pi k / n, for n of 7, 11 and 13 in turn and k from 1 to n / 2.
CONSTANT real prime_cosines[14] = {real(0.6234898018587335),  real(-0.2225209339563144), real(-0.9009688679024191),
                                   real(0.8412535328311812),  real(0.41541501300188644), real(-0.14231483827328514),
                                   real(-0.6548607339452851), real(-0.9594929736144974), real(0.8854560256532099),
                                   real(0.5680647467311558),  real(0.12053668025532305), real(-0.3546048870425356),
                                   real(-0.7485107481711011), real(-0.970941817426052)};
CONSTANT real prime_sines[14] = {real(0.7818314824680298), real(0.9749279121818236),  real(0.4338837391175581),
                                 real(0.5406408174555976), real(0.9096319953545183),  real(0.9898214418809327),
                                 real(0.7557495743542583), real(0.28173255684142967), real(0.46472317204376856),
                                 real(0.8229838658936564), real(0.992708874098054),   real(0.9350162426854148),
                                 real(0.6631226582407952), real(0.23931566428755777)};

// The first `n` points, for one of those primes. Points k and n - k share their products.
FUNCTION void dft_prime(INOUT(Points) v, i32 n) {
  const i32 table = n == 7 ? 0 : n == 11 ? 3 : 8;
  Points pairs = v;
  UNROLL
  for (i32 j = 1; j <= n / 2; ++j) {
    dft2(pairs.at[j], pairs.at[n - j]);
    v.at[0] = plus(v.at[0], pairs.at[j]);
  }
  UNROLL
  for (i32 k = 1; k <= n / 2; ++k) {
    Point even = scaled_plus(pairs.at[1], prime_cosines[table + k - 1], pairs.at[0]);
    Point odd = scaled(pairs.at[n - 1], prime_sines[table + k - 1]);
    UNROLL
    for (i32 j = 2; j <= n / 2; ++j) {
      const i32 angle = j * k % n;
      const i32 mirrors = 2 * angle / n;  // 1 in the half of the circle that the tables lack.
      const i32 entry = table + angle + mirrors * (n - 2 * angle) - 1;
      even = scaled_plus(pairs.at[j], prime_cosines[entry], even);
      odd = scaled_plus(pairs.at[n - j], real(1 - 2 * mirrors) * prime_sines[entry], odd);
    }
    v.at[k] = plus(even, quarter_turned(odd));
    v.at[n - k] = minus(even, quarter_turned(odd));
  }
}

// Point k becomes point `k * step % modulus`, for each k below the modulus.
FUNCTION void reorder(INOUT(Points) v, i32 step, i32 modulus) {
  const Points old = v;
  UNROLL
  for (i32 k = 1; k < 15; ++k) {
    if (k < modulus) v.at[k] = old.at[k * step % modulus];
  }
}

// Powers of a prime, after Cooley and Tukey.

FUNCTION void dft8(INOUT(Points) v) {
  const real diagonal = real(0.7071067811865476);
  UNROLL
  for (i32 j = 0; j < 2; ++j) dft4(v.at[j], v.at[j + 2], v.at[j + 4], v.at[j + 6]);
  v.at[3] = turned(v.at[3], diagonal, diagonal);
  v.at[5] = quarter_turned(v.at[5]);
  v.at[7] = turned(v.at[7], -diagonal, diagonal);
  UNROLL
  for (i32 k = 0; k < 8; k += 2) dft2(v.at[k], v.at[k + 1]);
  reorder(v, 2, 7);
}

FUNCTION void dft9(INOUT(Points) v) {
  UNROLL
  for (i32 j = 0; j < 3; ++j) dft3(v.at[j], v.at[j + 3], v.at[j + 6]);
  v.at[4] = turned(v.at[4], real(0.766044443118978), real(0.6427876096865394));
  v.at[5] = turned(v.at[5], real(0.17364817766693036), real(0.984807753012208));
  v.at[7] = turned(v.at[7], real(0.17364817766693036), real(0.984807753012208));
  v.at[8] = turned(v.at[8], real(-0.9396926207859084), real(0.3420201433256687));
  UNROLL
  for (i32 k = 0; k < 9; k += 3) dft3(v.at[k], v.at[k + 1], v.at[k + 2]);
  reorder(v, 3, 8);
}

FUNCTION void dft16(INOUT(Points) v) {
  const real cosine = real(0.9238795325112867);
  const real sine = real(0.3826834323650898);
  const real diagonal = real(0.7071067811865476);
  UNROLL
  for (i32 j = 0; j < 4; ++j) dft4(v.at[j], v.at[j + 4], v.at[j + 8], v.at[j + 12]);
  v.at[5] = turned(v.at[5], cosine, sine);
  v.at[6] = turned(v.at[6], diagonal, diagonal);
  v.at[7] = turned(v.at[7], sine, cosine);
  v.at[9] = turned(v.at[9], diagonal, diagonal);
  v.at[10] = quarter_turned(v.at[10]);
  v.at[11] = turned(v.at[11], -diagonal, diagonal);
  v.at[13] = turned(v.at[13], sine, cosine);
  v.at[14] = turned(v.at[14], -diagonal, diagonal);
  v.at[15] = turned(v.at[15], -cosine, -sine);
  UNROLL
  for (i32 k = 0; k < 16; k += 4) dft4(v.at[k], v.at[k + 1], v.at[k + 2], v.at[k + 3]);
  reorder(v, 4, 15);
}

// Products of coprime factors, which need no twiddles (Good and Thomas).

FUNCTION void dft6(INOUT(Points) v) {
  UNROLL
  for (i32 j = 0; j < 6; j += 2) dft2(v.at[j], v.at[(j + 3) % 6]);
  UNROLL
  for (i32 k = 0; k < 6; k += 3) dft3(v.at[k], v.at[(k + 2) % 6], v.at[(k + 4) % 6]);
  reorder(v, 2 + 3, 6);
}

FUNCTION void dft10(INOUT(Points) v) {
  UNROLL
  for (i32 j = 0; j < 10; j += 2) dft2(v.at[j], v.at[(j + 5) % 10]);
  UNROLL
  for (i32 k = 0; k < 10; k += 5) dft5(v.at[k], v.at[k + 2], v.at[k + 4], v.at[(k + 6) % 10], v.at[(k + 8) % 10]);
  reorder(v, 2 + 5, 10);
}

FUNCTION void dft12(INOUT(Points) v) {
  UNROLL
  for (i32 j = 0; j < 12; j += 3) dft3(v.at[j], v.at[(j + 4) % 12], v.at[(j + 8) % 12]);
  UNROLL
  for (i32 k = 0; k < 12; k += 4) dft4(v.at[k], v.at[k + 3], v.at[(k + 6) % 12], v.at[(k + 9) % 12]);
  reorder(v, 3 + 4, 12);
}

FUNCTION void dft14(INOUT(Points) v) {
  Points sums = v;
  Points differences = v;
  UNROLL
  for (i32 j = 0; j < 7; ++j) {
    sums.at[j] = plus(v.at[2 * j], v.at[(2 * j + 7) % 14]);
    differences.at[j] = minus(v.at[2 * j], v.at[(2 * j + 7) % 14]);
  }
  dft_prime(sums, 7);
  dft_prime(differences, 7);
  UNROLL
  for (i32 k = 0; k < 14; k += 2) {
    v.at[k] = sums.at[k % 7];
    v.at[k + 1] = differences.at[(k + 1) % 7];
  }
}

FUNCTION void dft15(INOUT(Points) v) {
  UNROLL
  for (i32 j = 0; j < 15; j += 3) dft3(v.at[j], v.at[(j + 5) % 15], v.at[(j + 10) % 15]);
  UNROLL
  for (i32 k = 0; k < 15; k += 5)
    dft5(v.at[k], v.at[k + 3], v.at[(k + 6) % 15], v.at[(k + 9) % 15], v.at[(k + 12) % 15]);
  reorder(v, 3 + 5, 15);
}

// An includer that knows its radices says so, since a Vulkan driver may inline every case before it drops any.
#ifndef MAY_BE_RADIX
#define MAY_BE_RADIX(n) 1
#endif

// Transforms the first `radix` points.
FUNCTION void butterfly(INOUT(Points) v, i32 radix) {
  switch (radix) {
#if MAY_BE_RADIX(2)
    case 2: dft2(v.at[0], v.at[1]); break;
#endif
#if MAY_BE_RADIX(3)
    case 3: dft3(v.at[0], v.at[1], v.at[2]); break;
#endif
#if MAY_BE_RADIX(4)
    case 4: dft4(v.at[0], v.at[1], v.at[2], v.at[3]); break;
#endif
#if MAY_BE_RADIX(5)
    case 5: dft5(v.at[0], v.at[1], v.at[2], v.at[3], v.at[4]); break;
#endif
#if MAY_BE_RADIX(6)
    case 6: dft6(v); break;
#endif
#if MAY_BE_RADIX(7)
    case 7: dft_prime(v, 7); break;
#endif
#if MAY_BE_RADIX(8)
    case 8: dft8(v); break;
#endif
#if MAY_BE_RADIX(9)
    case 9: dft9(v); break;
#endif
#if MAY_BE_RADIX(10)
    case 10: dft10(v); break;
#endif
#if MAY_BE_RADIX(11)
    case 11: dft_prime(v, 11); break;
#endif
#if MAY_BE_RADIX(12)
    case 12: dft12(v); break;
#endif
#if MAY_BE_RADIX(13)
    case 13: dft_prime(v, 13); break;
#endif
#if MAY_BE_RADIX(14)
    case 14: dft14(v); break;
#endif
#if MAY_BE_RADIX(15)
    case 15: dft15(v); break;
#endif
#if MAY_BE_RADIX(16)
    case 16: dft16(v); break;
#endif
    default: break;
  }
}

// Between the transform of 2n real numbers and that of the n complex ones which they pair up to, in either direction
// and but for a factor: makes terms k and n - k of the one from those of the other. `factor` is -i exp(-pi i k / n).
FUNCTION void fold_terms(INOUT(Point) low, INOUT(Point) high, Point factor) {
  const Point even = plus(low, conjugate(high));
  const Point odd = times(minus(low, conjugate(high)), factor);
  low = plus(even, odd);
  high = conjugate(minus(even, odd));
}
