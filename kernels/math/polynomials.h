// The polynomials P behind the elementary functions.
// Written by scripts/generate_constants.py. Change that, not this.

// exp(x) = 1 + x + x^2 P(x); x in [-0.3468, 0.3468].
FUNCTION f32 exp_polynomial(f32 x) {
  f32 sum = f32(0.0013926224783062935);
  sum = multiply_add(sum, x, f32(0.008363212458789349));
  sum = multiply_add(sum, x, f32(0.041666556149721146));
  sum = multiply_add(sum, x, f32(0.16666576266288757));
  return multiply_add(sum, x, f32(0.5));
}

// log(1 + x) = x + x^2 P(x); x in [-0.293, 0.4143].
FUNCTION f32 log_polynomial(f32 x) {
  const f32 square = x * x;
  f32 odd = f32(0.06770598143339157);
  odd = multiply_add(odd, square, f32(0.11812524497509003));
  odd = multiply_add(odd, square, f32(0.14232243597507477));
  odd = multiply_add(odd, square, f32(0.20001450181007385));
  odd = multiply_add(odd, square, f32(0.33333322405815125));
  f32 even = f32(-0.11559264361858368);
  even = multiply_add(even, square, f32(-0.12420561909675598));
  even = multiply_add(even, square, f32(-0.16667546331882477));
  even = multiply_add(even, square, f32(-0.25000011920928955));
  const f32 sum = multiply_add(even, x, odd);
  return multiply_add(sum, x, f32(-0.5));
}

// 2 atanh(s) = 2 s + 2/3 s^3 + s^5 P(x), where x = s^2; x in [0, 0.02944].
FUNCTION f32 atanh_polynomial(f32 x) {
  f32 sum = f32(0.1912044882774353);
  sum = multiply_add(sum, x, f32(0.2220476269721985));
  sum = multiply_add(sum, x, f32(0.2857153117656708));
  return multiply_add(sum, x, f32(0.4000000059604645));
}

// cbrt(1 + x) = P(x), to the half precision that one Newton step needs; x in [-0.293, 0.4143].
FUNCTION f32 cbrt_polynomial(f32 x) {
  f32 sum = f32(-0.036003194749355316);
  sum = multiply_add(sum, x, f32(0.06534834206104279));
  sum = multiply_add(sum, x, f32(-0.11172995716333389));
  sum = multiply_add(sum, x, f32(0.33324307203292847));
  return multiply_add(sum, x, f32(1.000006914138794));
}

// sin(r) = r + r^3 P(x), where x = r^2; x in [0, 0.64].
FUNCTION f32 sin_polynomial(f32 x) {
  f32 sum = f32(-0.0001957844360731542);
  sum = multiply_add(sum, x, f32(0.00833270326256752));
  return multiply_add(sum, x, f32(-0.166666641831398));
}

// cos(r) = 1 - x / 2 + x^2 P(x), where x = r^2; x in [0, 0.64].
FUNCTION f32 cos_polynomial(f32 x) {
  f32 sum = f32(2.4538474463042803e-05);
  sum = multiply_add(sum, x, f32(-0.0013888258254155517));
  return multiply_add(sum, x, f32(0.0416666641831398));
}

// asin(s) = s + s^3 P(x), where x = s^2; x in [0, 0.25].
FUNCTION f32 asin_polynomial(f32 x) {
  f32 sum = f32(0.03369084745645523);
  sum = multiply_add(sum, x, f32(0.017149237915873528));
  sum = multiply_add(sum, x, f32(0.031100662425160408));
  sum = multiply_add(sum, x, f32(0.04459940269589424));
  sum = multiply_add(sum, x, f32(0.07500094175338745));
  return multiply_add(sum, x, f32(0.1666666567325592));
}

// atan(s) = s + s^3 P(x), where x = s^2; x in [0, 1].
FUNCTION f32 atan_polynomial(f32 x) {
  f32 sum = f32(-0.0023869972210377455);
  sum = multiply_add(sum, x, f32(0.01350777130573988));
  sum = multiply_add(sum, x, f32(-0.035871539264917374));
  sum = multiply_add(sum, x, f32(0.0625016912817955));
  sum = multiply_add(sum, x, f32(-0.08656880259513855));
  sum = multiply_add(sum, x, f32(0.11033764481544495));
  sum = multiply_add(sum, x, f32(-0.1427856832742691));
  sum = multiply_add(sum, x, f32(0.19999739527702332));
  return multiply_add(sum, x, f32(-0.3333333134651184));
}

// sinh(s) = s + s^3 P(x), where x = s^2; x in [0, 1].
FUNCTION f32 sinh_polynomial(f32 x) {
  f32 sum = f32(2.806280235745362e-06);
  sum = multiply_add(sum, x, f32(0.00019838102161884308));
  sum = multiply_add(sum, x, f32(0.008333339355885983));
  return multiply_add(sum, x, f32(0.1666666716337204));
}

// erfc(a / sqrt(2)) / 2 = exp(-a^2 / 2) t P(x), where t = 4 / (4 + a) and x = 2 t - 1; x in [-0.82, 1].
FUNCTION f32 normal_tail_polynomial(f32 x) {
  const f32 square = x * x;
  f32 odd = f32(4.4439984776545316e-05);
  odd = multiply_add(odd, square, f32(-0.0003992997226305306));
  odd = multiply_add(odd, square, f32(0.0018825981533154845));
  odd = multiply_add(odd, square, f32(0.04663076996803284));
  odd = multiply_add(odd, square, f32(0.151974156498909));
  f32 even = f32(-5.942521511315135e-06);
  even = multiply_add(even, square, f32(4.298388012102805e-05));
  even = multiply_add(even, square, f32(-0.000875814410392195));
  even = multiply_add(even, square, f32(0.015100608579814434));
  even = multiply_add(even, square, f32(0.09678422659635544));
  const f32 sum = multiply_add(even, x, odd);
  return multiply_add(sum, x, f32(0.18882128596305847));
}

#if HAS_F64

// exp(x) = 1 + x + x^2 P(x); x in [-0.3468, 0.3468].
FUNCTION f64 exp_polynomial(f64 x) {
  const f64 square = x * x;
  f64 odd = f64(2.510043897623718e-08);
  odd = multiply_add(odd, square, f64(2.7557268347499137e-06));
  odd = multiply_add(odd, square, f64(0.0001984126986312606));
  odd = multiply_add(odd, square, f64(0.008333333333330048));
  odd = multiply_add(odd, square, f64(0.16666666666666669));
  f64 even = f64(2.762015799025116e-07);
  even = multiply_add(even, square, f64(2.4801521149665677e-05));
  even = multiply_add(even, square, f64(0.0013888888917307917));
  even = multiply_add(even, square, f64(0.04166666666662394));
  const f64 sum = multiply_add(even, x, odd);
  return multiply_add(sum, x, f64(0.5000000000000001));
}

// log(1 + x) = x + x^2 P(x); x in [-0.293, 0.4143].
FUNCTION f64 log_polynomial(f64 x) {
  const f64 square = x * x;
  f64 odd = f64(0.056502395288879716);
  odd = multiply_add(odd, square, f64(0.054077251257422625));
  odd = multiply_add(odd, square, f64(0.05825039747824353));
  odd = multiply_add(odd, square, f64(0.06673759170102118));
  odd = multiply_add(odd, square, f64(0.07691844961084575));
  odd = multiply_add(odd, square, f64(0.09090926584042038));
  odd = multiply_add(odd, square, f64(0.11111110728227762));
  odd = multiply_add(odd, square, f64(0.14285714290250578));
  odd = multiply_add(odd, square, f64(0.19999999999975385));
  odd = multiply_add(odd, square, f64(0.3333333333333337));
  f64 even = f64(-0.024338880233484052);
  even = multiply_add(even, square, f64(-0.062086742496262205));
  even = multiply_add(even, square, f64(-0.05348767326295489));
  even = multiply_add(even, square, f64(-0.06266937477256943));
  even = multiply_add(even, square, f64(-0.071421735057083));
  even = multiply_add(even, square, f64(-0.08333342031158102));
  even = multiply_add(even, square, f64(-0.10000000290531286));
  even = multiply_add(even, square, f64(-0.1249999998824782));
  even = multiply_add(even, square, f64(-0.16666666666809282));
  even = multiply_add(even, square, f64(-0.24999999999999434));
  const f64 sum = multiply_add(even, x, odd);
  return multiply_add(sum, x, f64(-0.5));
}

// 2 atanh(s) = 2 s + 2/3 s^3 + s^5 P(x), where x = s^2; x in [0, 0.02944].
FUNCTION f64 atanh_polynomial(f64 x) {
  f64 sum = f64(0.11723170160799075);
  sum = multiply_add(sum, x, f64(0.11706237148816372));
  sum = multiply_add(sum, x, f64(0.13334804663624336));
  sum = multiply_add(sum, x, f64(0.15384594963074136));
  sum = multiply_add(sum, x, f64(0.181818183353876));
  sum = multiply_add(sum, x, f64(0.22222222221655907));
  sum = multiply_add(sum, x, f64(0.28571428571429364));
  return multiply_add(sum, x, f64(0.4));
}

// cbrt(1 + x) = P(x), to the half precision that one Newton step needs; x in [-0.293, 0.4143].
FUNCTION f64 cbrt_polynomial(f64 x) {
  const f64 square = x * x;
  f64 odd = f64(0.010092680169060966);
  odd = multiply_add(odd, square, f64(0.019996446684062457));
  odd = multiply_add(odd, square, f64(0.030102906164267945));
  odd = multiply_add(odd, square, f64(0.061730436369099605));
  odd = multiply_add(odd, square, f64(0.333333318454409));
  f64 even = f64(-0.017991718475026907);
  even = multiply_add(even, square, f64(-0.0233634463002224));
  even = multiply_add(even, square, f64(-0.041153409899444125));
  even = multiply_add(even, square, f64(-0.11111112705608182));
  const f64 sum = multiply_add(even, x, odd);
  return multiply_add(sum, x, f64(1.0000000000794045));
}

// sin(r) = r + r^3 P(x), where x = r^2; x in [0, 0.64].
FUNCTION f64 sin_polynomial(f64 x) {
  f64 sum = f64(1.5912864224903485e-10);
  sum = multiply_add(sum, x, f64(-2.5051057394492127e-08));
  sum = multiply_add(sum, x, f64(2.7557315738586845e-06));
  sum = multiply_add(sum, x, f64(-0.00019841269836043575));
  sum = multiply_add(sum, x, f64(0.008333333333330467));
  return multiply_add(sum, x, f64(-0.16666666666666663));
}

// cos(r) = 1 - x / 2 + x^2 P(x), where x = r^2; x in [0, 0.64].
FUNCTION f64 cos_polynomial(f64 x) {
  f64 sum = f64(-1.1379338585298136e-11);
  sum = multiply_add(sum, x, f64(2.0876099692314926e-09));
  sum = multiply_add(sum, x, f64(-2.755731704403567e-07));
  sum = multiply_add(sum, x, f64(2.4801587298318395e-05));
  sum = multiply_add(sum, x, f64(-0.0013888888888887096));
  return multiply_add(sum, x, f64(0.041666666666666664));
}

// asin(s) = s + s^3 P(x), where x = s^2; x in [0, 0.25].
FUNCTION f64 asin_polynomial(f64 x) {
  const f64 square = x * x;
  f64 odd = f64(-0.014851887071247204);
  odd = multiply_add(odd, square, f64(0.005457506718640358));
  odd = multiply_add(odd, square, f64(0.011479177415184906));
  odd = multiply_add(odd, square, f64(0.017352392720869973));
  odd = multiply_add(odd, square, f64(0.030381944138531247));
  odd = multiply_add(odd, square, f64(0.07499999999998433));
  f64 even = f64(0.028757851367421566);
  even = multiply_add(even, square, f64(0.01740087944269402));
  even = multiply_add(even, square, f64(0.01032281435018578));
  even = multiply_add(even, square, f64(0.013971212973552933));
  even = multiply_add(even, square, f64(0.02237217294214989));
  even = multiply_add(even, square, f64(0.04464285714635543));
  const f64 sum = multiply_add(even, x, odd);
  return multiply_add(sum, x, f64(0.16666666666666669));
}

// atan(s) = s + s^3 P(x), where x = s^2; x in [0, 1].
FUNCTION f64 atan_polynomial(f64 x) {
  const f64 square = x * x;
  f64 odd = f64(1.806195461861215e-05);
  odd = multiply_add(odd, square, f64(0.0010496035084968515));
  odd = multiply_add(odd, square, f64(0.008368931178450162));
  odd = multiply_add(odd, square, f64(0.023696731580048622));
  odd = multiply_add(odd, square, f64(0.03749486812535247));
  odd = multiply_add(odd, square, f64(0.04737749579527779));
  odd = multiply_add(odd, square, f64(0.05881506877793656));
  odd = multiply_add(odd, square, f64(0.07692298971033217));
  odd = multiply_add(odd, square, f64(0.11111111093490827));
  odd = multiply_add(odd, square, f64(0.1999999999999753));
  f64 even = f64(-0.00019996189377901382);
  even = multiply_add(even, square, f64(-0.0034958859739163094));
  even = multiply_add(even, square, f64(-0.015535152475414177));
  even = multiply_add(even, square, f64(-0.031277189066996385));
  even = multiply_add(even, square, f64(-0.04260356632601652));
  even = multiply_add(even, square, f64(-0.052579733342841106));
  even = multiply_add(even, square, f64(-0.06666564699289104));
  even = multiply_add(even, square, f64(-0.09090908590891934));
  even = multiply_add(even, square, f64(-0.14285714285384132));
  const f64 sum = multiply_add(even, x, odd);
  return multiply_add(sum, x, f64(-0.3333333333333333));
}

// sinh(s) = s + s^3 P(x), where x = s^2; x in [0, 1].
FUNCTION f64 sinh_polynomial(f64 x) {
  f64 sum = f64(7.746178593018827e-13);
  sum = multiply_add(sum, x, f64(1.6057679623801638e-10));
  sum = multiply_add(sum, x, f64(2.5052117695907823e-08));
  sum = multiply_add(sum, x, f64(2.7557319191381816e-06));
  sum = multiply_add(sum, x, f64(0.00019841269841324198));
  sum = multiply_add(sum, x, f64(0.008333333333333299));
  return multiply_add(sum, x, f64(0.16666666666666666));
}

// erfc(a / sqrt(2)) / 2 = exp(-a^2 / 2) t P(x), where t = 4 / (4 + a) and x = 2 t - 1; x in [-0.82, 1].
FUNCTION f64 normal_tail_polynomial(f64 x) {
  const f64 square = x * x;
  f64 odd = f64(1.1243312814896398e-11);
  odd = multiply_add(odd, square, f64(-3.738652259598705e-09));
  odd = multiply_add(odd, square, f64(3.869334037799865e-08));
  odd = multiply_add(odd, square, f64(-2.550469912445591e-07));
  odd = multiply_add(odd, square, f64(1.47976670739441e-06));
  odd = multiply_add(odd, square, f64(-8.78605758580794e-06));
  odd = multiply_add(odd, square, f64(5.7773706717727624e-05));
  odd = multiply_add(odd, square, f64(-0.0004077046106913381));
  odd = multiply_add(odd, square, f64(0.0018850472414102834));
  odd = multiply_add(odd, square, f64(0.046630464489923244));
  odd = multiply_add(odd, square, f64(0.15197416049297294));
  f64 even = f64(-2.5335971182309153e-10);
  even = multiply_add(even, square, f64(3.5000750886524682e-09));
  even = multiply_add(even, square, f64(-1.908412063120268e-08));
  even = multiply_add(even, square, f64(6.587193510196647e-08));
  even = multiply_add(even, square, f64(-1.562331764607993e-07));
  even = multiply_add(even, square, f64(1.7872491269277163e-07));
  even = multiply_add(even, square, f64(-4.769584106573112e-07));
  even = multiply_add(even, square, f64(3.333606199435641e-05));
  even = multiply_add(even, square, f64(-0.0008699230904038603));
  even = multiply_add(even, square, f64(0.015099143722666691));
  even = multiply_add(even, square, f64(0.09678435018555488));
  const f64 sum = multiply_add(even, x, odd);
  return multiply_add(sum, x, f64(0.18882128260393788));
}
#endif
