// The constants and polynomials P behind the special functions.
// Written by scripts/generate_special.py. Change that, not this.

CONSTANT f32 pi_f32 = f32(3.1415927410125732);
CONSTANT f32 inverse_sqrt_pi_f32 = f32(0.564189612865448);
CONSTANT f32 log_sqrt_two_pi_f32 = f32(0.9189385175704956);
CONSTANT f32 log_sqrt_two_pi_low_f32 = f32(1.563417661998301e-08);
CONSTANT f32 digamma_root_f32 = f32(1.4616321325302124);
CONSTANT f32 digamma_root_low_f32 = f32(1.243815006546356e-08);

// erf(z) = z + z P(x), where x = z^2; x in [0, 1].
FUNCTION f32 erf_polynomial(f32 x) {
  f32 sum = f32(7.882497448008507e-05);
  sum = multiply_add(sum, x, f32(-0.0008018855005502701));
  sum = multiply_add(sum, x, f32(0.005189312156289816));
  sum = multiply_add(sum, x, f32(-0.02685432881116867));
  sum = multiply_add(sum, x, f32(0.11283597350120544));
  sum = multiply_add(sum, x, f32(-0.3761262595653534));
  return multiply_add(sum, x, f32(0.12837916612625122));
}

// erfinv(y) = y P(x), where x = -log(1 - y^2); x in [0, 6.25].
FUNCTION f32 erfinv_centre_polynomial(f32 x) {
  const f32 t = x - f32(3.125);
  const f32 square = t * t;
  f32 odd = f32(-4.5999741793423254e-09);
  odd = multiply_add(odd, square, f32(4.254930843217153e-07));
  odd = multiply_add(odd, square, f32(-1.388576583849499e-05));
  odd = multiply_add(odd, square, f32(-0.0007407021475955844));
  odd = multiply_add(odd, square, f32(0.24015818536281586));
  f32 even = f32(6.681339925762586e-10);
  even = multiply_add(even, square, f32(-2.49136249408366e-08));
  even = multiply_add(even, square, f32(-1.3863032108929474e-06));
  even = multiply_add(even, square, f32(0.00018678152991924435));
  even = multiply_add(even, square, f32(-0.006033710204064846));
  const f32 sum = multiply_add(even, t, odd);
  return multiply_add(sum, t, f32(1.6536545753479004));
}

// erfinv(y) = y sqrt(w) P(x), where w = -log(1 - y^2) and x = log(w); x in [1.83, 3.6].
FUNCTION f32 erfinv_tail_polynomial(f32 x) {
  const f32 t = x - f32(2.75);
  const f32 square = t * t;
  f32 odd = f32(0.00012631241406779736);
  odd = multiply_add(odd, square, f32(-0.0005392917082644999));
  odd = multiply_add(odd, square, f32(-0.00043572051799856126));
  odd = multiply_add(odd, square, f32(-0.0007771009695716202));
  odd = multiply_add(odd, square, f32(0.024995476007461548));
  f32 even = f32(-0.0001105475821532309);
  even = multiply_add(even, square, f32(0.0002331357536604628));
  even = multiply_add(even, square, f32(0.00048075238009914756));
  even = multiply_add(even, square, f32(0.0007883426733314991));
  even = multiply_add(even, square, f32(-0.004882989451289177));
  const f32 sum = multiply_add(even, t, odd);
  return multiply_add(sum, t, f32(0.9593838453292847));
}

// The same further out; x in [3.6, 6.62].
FUNCTION f32 erfinv_far_tail_polynomial(f32 x) {
  const f32 t = x - f32(5.0);
  f32 sum = f32(-6.245633130674833e-07);
  sum = multiply_add(sum, t, f32(3.057914227611036e-06));
  sum = multiply_add(sum, t, f32(-2.5557094431860605e-06));
  sum = multiply_add(sum, t, f32(-5.7217261201003566e-05));
  sum = multiply_add(sum, t, f32(0.000503079267218709));
  sum = multiply_add(sum, t, f32(-0.0023418059572577477));
  sum = multiply_add(sum, t, f32(0.0063562034629285336));
  return multiply_add(sum, t, f32(0.9919679164886475));
}

// sin(pi r) / pi = r + r^3 P(x), where x = r^2; x in [0, 0.25].
FUNCTION f32 sin_pi_polynomial(f32 x) {
  f32 sum = f32(-0.0022550891153514385);
  sum = multiply_add(sum, x, f32(0.026128072291612625));
  sum = multiply_add(sum, x, f32(-0.19075006246566772));
  sum = multiply_add(sum, x, f32(0.81174236536026));
  return multiply_add(sum, x, f32(-1.644934058189392));
}

// 1 / gamma(1 + x) = 1 + x P(x); x in [-0.5, 0.5].
FUNCTION f32 reciprocal_gamma_polynomial(f32 x) {
  f32 sum = f32(-0.0010934221791103482);
  sum = multiply_add(sum, x, f32(0.007107844110578299));
  sum = multiply_add(sum, x, f32(-0.009635405614972115));
  sum = multiply_add(sum, x, f32(-0.042180195450782776));
  sum = multiply_add(sum, x, f32(0.16653954982757568));
  sum = multiply_add(sum, x, f32(-0.04200351610779762));
  sum = multiply_add(sum, x, f32(-0.6558780670166016));
  return multiply_add(sum, x, f32(0.5772156715393066));
}

// log(gamma(z)) = (z - 1) (z - 2) P(x), where x = log(z); x in [-0.7, 2.08].
FUNCTION f32 gammaln_polynomial(f32 x) {
  const f32 t = x - f32(0.6875);
  const f32 square = t * t;
  f32 odd = f32(-3.902271430433757e-07);
  odd = multiply_add(odd, square, f32(6.736192062817281e-06));
  odd = multiply_add(odd, square, f32(-5.202490865485743e-05));
  odd = multiply_add(odd, square, f32(-0.00065106141846627));
  odd = multiply_add(odd, square, f32(-0.20099091529846191));
  f32 even = f32(2.244802317363792e-07);
  even = multiply_add(even, square, f32(-9.995758773584384e-06));
  even = multiply_add(even, square, f32(-7.175385690061375e-05));
  even = multiply_add(even, square, f32(0.031553685665130615));
  const f32 sum = multiply_add(even, t, odd);
  return multiply_add(sum, t, f32(0.42391836643218994));
}

// log(gamma(z)) = (z - 1/2) log(z) - z + log(2 pi) / 2 + P(x) / z, where x = 1 / z^2; x in [0, 0.0205].
FUNCTION f32 stirling_polynomial(f32 x) {
  f32 sum = f32(0.0007759372820146382);
  sum = multiply_add(sum, x, f32(-0.002777643036097288));
  return multiply_add(sum, x, f32(0.0833333358168602));
}

// digamma(z) = (z - root) P(x), where x = log(z); x in [-0.7, 2.08].
FUNCTION f32 digamma_polynomial(f32 x) {
  const f32 t = x - f32(0.6875);
  const f32 square = t * t;
  f32 odd = f32(-7.356517812695529e-07);
  odd = multiply_add(odd, square, f32(-5.109330959385261e-05));
  odd = multiply_add(odd, square, f32(-0.003394854022189975));
  odd = multiply_add(odd, square, f32(-0.047619130462408066));
  odd = multiply_add(odd, square, f32(-0.5234619379043579));
  f32 even = f32(8.735331675779889e-07);
  even = multiply_add(even, square, f32(-5.331731699698139e-06));
  even = multiply_add(even, square, f32(0.0006252325256355107));
  even = multiply_add(even, square, f32(0.013245216570794582));
  even = multiply_add(even, square, f32(0.1760648936033249));
  const f32 sum = multiply_add(even, t, odd);
  return multiply_add(sum, t, f32(0.7882580161094666));
}

// digamma(z) = log(z) - 1 / (2 z) - x P(x), where x = 1 / z^2; x in [0, 0.0205].
FUNCTION f32 digamma_far_polynomial(f32 x) {
  f32 sum = f32(-0.008253571577370167);
  return multiply_add(sum, x, f32(0.08333312720060349));
}

// j0(z) = 1 + x P(x), where x = z^2; x in [0, 25].
FUNCTION f32 j0_polynomial(f32 x) {
  const f32 t = x - f32(12.5);
  f32 sum = f32(6.883005823014442e-15);
  sum = multiply_add(sum, t, f32(-1.7039438436616816e-12));
  sum = multiply_add(sum, t, f32(3.185783581383106e-10));
  sum = multiply_add(sum, t, f32(-4.341858073075855e-08));
  sum = multiply_add(sum, t, f32(4.040389740112005e-06));
  sum = multiply_add(sum, t, f32(-0.00023491744650527835));
  sum = multiply_add(sum, t, f32(0.0074767302721738815));
  return multiply_add(sum, t, f32(-0.11077956110239029));
}

// j1(z) = z P(x), where x = z^2; x in [0, 25].
FUNCTION f32 j1_polynomial(f32 x) {
  const f32 t = x - f32(12.5);
  f32 sum = f32(-1.058374850433641e-13);
  sum = multiply_add(sum, t, f32(2.2677503971890722e-11));
  sum = multiply_add(sum, t, f32(-3.5683542787268152e-09));
  sum = multiply_add(sum, t, f32(3.943582953525038e-07));
  sum = multiply_add(sum, t, f32(-2.7981193852610886e-05));
  sum = multiply_add(sum, t, f32(0.0011064757127314806));
  sum = multiply_add(sum, t, f32(-0.018161049112677574));
  return multiply_add(sum, t, f32(0.03464086353778839));
}

// y0(z) = 2 / pi log(z) j0(z) + P(x), where x = z^2; x in [0, 25].
FUNCTION f32 y0_polynomial(f32 x) {
  const f32 t = x - f32(12.5);
  f32 sum = f32(-1.1760545946923502e-14);
  sum = multiply_add(sum, t, f32(2.738941452112842e-12));
  sum = multiply_add(sum, t, f32(-4.725901336932736e-10));
  sum = multiply_add(sum, t, f32(5.778588629823389e-08));
  sum = multiply_add(sum, t, f32(-4.567729320115177e-06));
  sum = multiply_add(sum, t, f32(0.00019892046111635864));
  sum = multiply_add(sum, t, f32(-0.0030116888228803873));
  sum = multiply_add(sum, t, f32(-0.034612465649843216));
  return multiply_add(sum, t, f32(0.4837248623371124));
}

// y1(z) = 2 / pi (log(z) j1(z) - 1 / z) + z P(x), where x = z^2; x in [0, 25].
FUNCTION f32 y1_polynomial(f32 x) {
  const f32 t = x - f32(12.5);
  f32 sum = f32(-6.921090330147127e-16);
  sum = multiply_add(sum, t, f32(1.8386858604679118e-13));
  sum = multiply_add(sum, t, f32(-3.7071710284886095e-11));
  sum = multiply_add(sum, t, f32(5.4682494088353906e-09));
  sum = multiply_add(sum, t, f32(-5.502334374796192e-07));
  sum = multiply_add(sum, t, f32(3.3969645301112905e-05));
  sum = multiply_add(sum, t, f32(-0.0010439692996442318));
  sum = multiply_add(sum, t, f32(0.007286920677870512));
  return multiply_add(sum, t, f32(0.13974939286708832));
}

// Hankel's P of order 0.0 at z is P(x), where x = 1 / z^2; x in [0, 0.04].
FUNCTION f32 hankel0_p_polynomial(f32 x) {
  const f32 t = x - f32(0.01953125);
  f32 sum = f32(1.9744127988815308);
  sum = multiply_add(sum, t, f32(-0.3196703791618347));
  sum = multiply_add(sum, t, f32(0.08772244304418564));
  sum = multiply_add(sum, t, f32(-0.06645581871271133));
  return multiply_add(sum, t, f32(0.9986658692359924));
}

// Its Q is P(x) / z; x in [0, 0.04].
FUNCTION f32 hankel0_q_polynomial(f32 x) {
  const f32 t = x - f32(0.01953125);
  f32 sum = f32(0.8118546605110168);
  sum = multiply_add(sum, t, f32(-0.16208162903785706));
  sum = multiply_add(sum, t, f32(0.06585883349180222));
  return multiply_add(sum, t, f32(-0.12364567071199417));
}

// Hankel's P of order 1.0 at z is P(x), where x = 1 / z^2; x in [0, 0.04].
FUNCTION f32 hankel1_p_polynomial(f32 x) {
  const f32 t = x - f32(0.01953125);
  f32 sum = f32(-2.2948427200317383);
  sum = multiply_add(sum, t, f32(0.386261910200119));
  sum = multiply_add(sum, t, f32(-0.11497731506824493));
  sum = multiply_add(sum, t, f32(0.1121797114610672));
  return multiply_add(sum, t, f32(1.0022380352020264));
}

// Its Q is P(x) / z; x in [0, 0.04].
FUNCTION f32 hankel1_q_polynomial(f32 x) {
  const f32 t = x - f32(0.01953125);
  f32 sum = f32(7.2940826416015625);
  sum = multiply_add(sum, t, f32(-0.9708778262138367));
  sum = multiply_add(sum, t, f32(0.19872301816940308));
  sum = multiply_add(sum, t, f32(-0.09342445433139801));
  return multiply_add(sum, t, f32(0.3730911910533905));
}

// i0(z) = 1 + x P(x), where x = z^2; x in [0, 64].
FUNCTION f32 i0_polynomial(f32 x) {
  const f32 square = x * x;
  f32 odd = f32(1.3939564964682367e-19);
  odd = multiply_add(odd, square, f32(1.0182173741581525e-14));
  odd = multiply_add(odd, square, f32(4.720220325715729e-10));
  odd = multiply_add(odd, square, f32(6.781869615224423e-06));
  odd = multiply_add(odd, square, f32(0.01562500186264515));
  f32 even = f32(1.8902792569427117e-17);
  even = multiply_add(even, square, f32(2.3654930011302033e-12));
  even = multiply_add(even, square, f32(6.7798204383962e-08));
  even = multiply_add(even, square, f32(0.0004340268496889621));
  const f32 sum = multiply_add(even, x, odd);
  return multiply_add(sum, x, f32(0.25));
}

// i1(z) = z P(x), where x = z^2; x in [0, 64].
FUNCTION f32 i1_polynomial(f32 x) {
  const f32 square = x * x;
  f32 odd = f32(2.968716270071936e-18);
  odd = multiply_add(odd, square, f32(1.6846905272725754e-13));
  odd = multiply_add(odd, square, f32(5.676125347520156e-09));
  odd = multiply_add(odd, square, f32(5.4257758165476844e-05));
  odd = multiply_add(odd, square, f32(0.06250004470348358));
  f32 even = f32(2.910717550165076e-16);
  even = multiply_add(even, square, f32(3.277994542472129e-11));
  even = multiply_add(even, square, f32(6.777380576750147e-07));
  even = multiply_add(even, square, f32(0.0026041450910270214));
  const f32 sum = multiply_add(even, x, odd);
  return multiply_add(sum, x, f32(0.5));
}

// i0(z) = exp(z) sqrt(x) P(x), where x = 1 / z; x in [0, 0.125].
FUNCTION f32 i0_far_polynomial(f32 x) {
  const f32 t = x - f32(0.0625);
  f32 sum = f32(0.3802839517593384);
  sum = multiply_add(sum, t, f32(0.1074223443865776));
  sum = multiply_add(sum, t, f32(0.045515358448028564));
  sum = multiply_add(sum, t, f32(0.03485594317317009));
  sum = multiply_add(sum, t, f32(0.05376889184117317));
  return multiply_add(sum, t, f32(0.40217649936676025));
}

// i1(z) likewise; x in [0, 0.125].
FUNCTION f32 i1_far_polynomial(f32 x) {
  const f32 t = x - f32(0.0625);
  f32 sum = f32(-0.44148722290992737);
  sum = multiply_add(sum, t, f32(-0.13171352446079254));
  sum = multiply_add(sum, t, f32(-0.061456240713596344));
  sum = multiply_add(sum, t, f32(-0.05610702931880951));
  sum = multiply_add(sum, t, f32(-0.1559932976961136));
  return multiply_add(sum, t, f32(0.389398455619812));
}

// k0(z) = P(x) - log(z) i0(z), where x = z^2; x in [0, 1].
FUNCTION f32 k0_polynomial(f32 x) {
  f32 sum = f32(1.5326517313951626e-05);
  sum = multiply_add(sum, x, f32(0.0008456733194179833));
  sum = multiply_add(sum, x, f32(0.02524906024336815));
  sum = multiply_add(sum, x, f32(0.27898284792900085));
  return multiply_add(sum, x, f32(0.11593151837587357));
}

// k1(z) = 1 / z + log(z) i1(z) + z P(x), where x = z^2; x in [0, 1].
FUNCTION f32 k1_polynomial(f32 x) {
  f32 sum = f32(-0.0001156944126705639);
  sum = multiply_add(sum, x, f32(-0.004640200641006231));
  sum = multiply_add(sum, x, f32(-0.08537111431360245));
  return multiply_add(sum, x, f32(-0.3079657554626465));
}

// k0(z) = exp(-z) sqrt(x) P(x), where x = 1 / z; x in [0, 1].
FUNCTION f32 k0_far_polynomial(f32 x) {
  const f32 t = x - f32(0.5);
  const f32 square = t * t;
  f32 odd = f32(-0.007897372357547283);
  odd = multiply_add(odd, square, f32(-0.002715311711654067));
  odd = multiply_add(odd, square, f32(-0.006476511247456074));
  odd = multiply_add(odd, square, f32(-0.015259456820786));
  odd = multiply_add(odd, square, f32(-0.10455812513828278));
  f32 even = f32(0.007291031535714865);
  even = multiply_add(even, square, f32(0.0039221434853971004));
  even = multiply_add(even, square, f32(0.009199983440339565));
  even = multiply_add(even, square, f32(0.03226650878787041));
  const f32 sum = multiply_add(even, t, odd);
  return multiply_add(sum, t, f32(1.190157175064087));
}

// k1(z) likewise; x in [0, 1].
FUNCTION f32 k1_far_polynomial(f32 x) {
  const f32 t = x - f32(0.5);
  const f32 square = t * t;
  f32 odd = f32(0.00966324657201767);
  odd = multiply_add(odd, square, f32(0.0036902870051562786));
  odd = multiply_add(odd, square, f32(0.009028724394738674));
  odd = multiply_add(odd, square, f32(0.02488679438829422));
  odd = multiply_add(odd, square, f32(0.3759579360485077));
  f32 even = f32(-0.009085608646273613);
  even = multiply_add(even, square, f32(-0.00539714191108942));
  even = multiply_add(even, square, f32(-0.013621792197227478));
  even = multiply_add(even, square, f32(-0.06340774893760681));
  const f32 sum = multiply_add(even, t, odd);
  return multiply_add(sum, t, f32(1.4615569114685059));
}

#if HAS_F64
CONSTANT f64 pi_f64 = f64(3.141592653589793);
CONSTANT f64 inverse_sqrt_pi_f64 = f64(0.5641895835477563);
CONSTANT f64 log_sqrt_two_pi_f64 = f64(0.9189385332046728);
CONSTANT f64 log_sqrt_two_pi_low_f64 = f64(-3.8782941580672414e-17);
CONSTANT f64 digamma_root_f64 = f64(1.4616321449683622);
CONSTANT f64 digamma_root_low_f64 = f64(9.549995429965697e-17);

// erf(z) = z + z P(x), where x = z^2; x in [0, 1].
FUNCTION f64 erf_polynomial(f64 x) {
  const f64 square = x * x;
  f64 odd = f64(-7.798543850549947e-10);
  odd = multiply_add(odd, square, f64(-1.6208829856810202e-07));
  odd = multiply_add(odd, square, f64(-1.4924740785377576e-05));
  odd = multiply_add(odd, square, f64(-0.0008548325982543225));
  odd = multiply_add(odd, square, f64(-0.026866170643256995));
  odd = multiply_add(odd, square, f64(-0.37612638903183543));
  f64 even = f64(1.3721520406351094e-08);
  even = multiply_add(even, square, f64(1.6447471190594618e-06));
  even = multiply_add(even, square, f64(0.00012055295112667001));
  even = multiply_add(even, square, f64(0.005223977607269946));
  even = multiply_add(even, square, f64(0.1128379167094513));
  const f64 sum = multiply_add(even, x, odd);
  return multiply_add(sum, x, f64(0.12837916709551256));
}

// erfinv(y) = y P(x), where x = -log(1 - y^2); x in [0, 6.25].
FUNCTION f64 erfinv_centre_polynomial(f64 x) {
  const f64 t = x - f64(3.125);
  const f64 square = t * t;
  f64 odd = f64(3.1905586173417536e-21);
  odd = multiply_add(odd, square, f64(-3.4715307676023003e-19));
  odd = multiply_add(odd, square, f64(1.5506009496679205e-17));
  odd = multiply_add(odd, square, f64(-3.933508641199522e-17));
  odd = multiply_add(odd, square, f64(-4.0020617748552674e-14));
  odd = multiply_add(odd, square, f64(2.6305301926231066e-12));
  odd = multiply_add(odd, square, f64(-5.4143045472080583e-11));
  odd = multiply_add(odd, square, f64(-4.1126604066482585e-09));
  odd = multiply_add(odd, square, f64(4.2347881677716927e-07));
  odd = multiply_add(odd, square, f64(-1.3882523393920442e-05));
  odd = multiply_add(odd, square, f64(-0.0007407025341546572));
  odd = multiply_add(odd, square, f64(0.24015818242558834));
  f64 even = f64(-1.062661045960373e-21);
  even = multiply_add(even, square, f64(1.1472892499658116e-18));
  even = multiply_add(even, square, f64(-1.301058090875769e-16));
  even = multiply_add(even, square, f64(6.5955746141136816e-15));
  even = multiply_add(even, square, f64(-8.117720363510667e-14));
  even = multiply_add(even, square, f64(-1.2976921089952883e-11));
  even = multiply_add(even, square, f64(1.0512182736096884e-09));
  even = multiply_add(even, square, f64(-2.9070382513851824e-08));
  even = multiply_add(even, square, f64(-1.365469184753234e-06));
  even = multiply_add(even, square, f64(0.00018673420802445552));
  even = multiply_add(even, square, f64(-0.006033670871427803));
  const f64 sum = multiply_add(even, t, odd);
  return multiply_add(sum, t, f64(1.6536545626831027));
}

// erfinv(y) = y sqrt(w) P(x), where w = -log(1 - y^2) and x = log(w); x in [1.83, 3.6].
FUNCTION f64 erfinv_tail_polynomial(f64 x) {
  const f64 t = x - f64(2.75);
  const f64 square = t * t;
  f64 odd = f64(3.3095390565134875e-08);
  odd = multiply_add(odd, square, f64(-2.242971079497062e-07));
  odd = multiply_add(odd, square, f64(6.67716351627225e-07));
  odd = multiply_add(odd, square, f64(-5.637330109587663e-07));
  odd = multiply_add(odd, square, f64(-4.7175331479763615e-06));
  odd = multiply_add(odd, square, f64(2.9051854304663836e-05));
  odd = multiply_add(odd, square, f64(-9.11739105414205e-05));
  odd = multiply_add(odd, square, f64(0.00015684622916376775));
  odd = multiply_add(odd, square, f64(-1.763085525120134e-05));
  odd = multiply_add(odd, square, f64(-0.0004695397546134325));
  odd = multiply_add(odd, square, f64(-0.0004526793657481464));
  odd = multiply_add(odd, square, f64(-0.0007753172667441852));
  odd = multiply_add(odd, square, f64(0.02499542256445845));
  f64 even = f64(6.26553918251394e-08);
  even = multiply_add(even, square, f64(-4.853519269031021e-07));
  even = multiply_add(even, square, f64(1.9789226634597487e-06));
  even = multiply_add(even, square, f64(-5.953667860479803e-06));
  even = multiply_add(even, square, f64(1.501927077462658e-05));
  even = multiply_add(even, square, f64(-3.1146867848261987e-05));
  even = multiply_add(even, square, f64(4.269160640940879e-05));
  even = multiply_add(even, square, f64(4.277717631698892e-06));
  even = multiply_add(even, square, f64(-0.00018539859415455455));
  even = multiply_add(even, square, f64(0.00030922208225615534));
  even = multiply_add(even, square, f64(0.0004484729922175634));
  even = multiply_add(even, square, f64(0.0007944201928883555));
  even = multiply_add(even, square, f64(-0.004883407078724079));
  const f64 sum = multiply_add(even, t, odd);
  return multiply_add(sum, t, f64(0.9593838351875993));
}

// The same further out; x in [3.6, 6.62].
FUNCTION f64 erfinv_far_tail_polynomial(f64 x) {
  const f64 t = x - f64(5.0);
  const f64 square = t * t;
  f64 odd = f64(-5.94964566985545e-15);
  odd = multiply_add(odd, square, f64(6.098414447590942e-14));
  odd = multiply_add(odd, square, f64(1.079584259444613e-11));
  odd = multiply_add(odd, square, f64(1.7180290106332383e-10));
  odd = multiply_add(odd, square, f64(-1.2006161513989371e-08));
  odd = multiply_add(odd, square, f64(-6.587121691029746e-07));
  odd = multiply_add(odd, square, f64(-2.3471314525998803e-06));
  odd = multiply_add(odd, square, f64(0.0005028565505794666));
  odd = multiply_add(odd, square, f64(0.006356256830901115));
  f64 even = f64(2.885545194979776e-14);
  even = multiply_add(even, square, f64(-1.3987366554137673e-12));
  even = multiply_add(even, square, f64(-5.712609328418021e-11));
  even = multiply_add(even, square, f64(4.751723518678881e-10));
  even = multiply_add(even, square, f64(1.0833338653123911e-07));
  even = multiply_add(even, square, f64(2.600189812586498e-06));
  even = multiply_add(even, square, f64(-5.660596138942046e-05));
  even = multiply_add(even, square, f64(-0.0023420721590396375));
  const f64 sum = multiply_add(even, t, odd);
  return multiply_add(sum, t, f64(0.9919679531018365));
}

// sin(pi r) / pi = r + r^3 P(x), where x = r^2; x in [0, 0.25].
FUNCTION f64 sin_pi_polynomial(f64 x) {
  f64 sum = f64(2.45918692848767e-07);
  sum = multiply_add(sum, x, f64(-6.972961128185442e-06));
  sum = multiply_add(sum, x, f64(0.00014842817836379502));
  sum = multiply_add(sum, x, f64(-0.002346080963525959));
  sum = multiply_add(sum, x, f64(0.026147847813081743));
  sum = multiply_add(sum, x, f64(-0.1907518241219414));
  sum = multiply_add(sum, x, f64(0.8117424252833519));
  return multiply_add(sum, x, f64(-1.6449340668482264));
}

// 1 / gamma(1 + x) = 1 + x P(x); x in [-0.5, 0.5].
FUNCTION f64 reciprocal_gamma_polynomial(f64 x) {
  const f64 square = x * x;
  f64 odd = f64(-2.0088990388905633e-07);
  odd = multiply_add(odd, square, f64(-1.25227922343303e-06));
  odd = multiply_add(odd, square, f64(0.0001280506240578806));
  odd = multiply_add(odd, square, f64(-0.0011651676268418785));
  odd = multiply_add(odd, square, f64(-0.009621971526039002));
  odd = multiply_add(odd, square, f64(0.16653861138224893));
  odd = multiply_add(odd, square, f64(-0.6558780715202536));
  f64 even = f64(1.137826680687181e-06);
  even = multiply_add(even, square, f64(-2.0136441418132388e-05));
  even = multiply_add(even, square, f64(-0.0002152414090447169));
  even = multiply_add(even, square, f64(0.0072189432237517006));
  even = multiply_add(even, square, f64(-0.042197734554597535));
  even = multiply_add(even, square, f64(-0.04200263503410994));
  const f64 sum = multiply_add(even, x, odd);
  return multiply_add(sum, x, f64(0.5772156649015329));
}

// log(gamma(z)) = (z - 1) (z - 2) P(x), where x = log(z); x in [-0.7, 2.08].
FUNCTION f64 gammaln_polynomial(f64 x) {
  const f64 t = x - f64(0.6875);
  const f64 square = t * t;
  f64 odd = f64(1.4047072785677936e-13);
  odd = multiply_add(odd, square, f64(-2.8413378281775623e-12));
  odd = multiply_add(odd, square, f64(3.04311941033555e-11));
  odd = multiply_add(odd, square, f64(-2.0237221721851548e-10));
  odd = multiply_add(odd, square, f64(1.005423371792522e-10));
  odd = multiply_add(odd, square, f64(2.44325590697685e-08));
  odd = multiply_add(odd, square, f64(-5.155395326314082e-07));
  odd = multiply_add(odd, square, f64(6.974734574280348e-06));
  odd = multiply_add(odd, square, f64(-5.222537620456584e-05));
  odd = multiply_add(odd, square, f64(-0.0006509923428622127));
  odd = multiply_add(odd, square, f64(-0.20099092038860322));
  f64 even = f64(-7.020980766630103e-14);
  even = multiply_add(even, square, f64(3.442859996011339e-12));
  even = multiply_add(even, square, f64(-7.48924029689007e-11));
  even = multiply_add(even, square, f64(1.0920422070353777e-09));
  even = multiply_add(even, square, f64(-1.1905126589308274e-08));
  even = multiply_add(even, square, f64(8.806443339846149e-08));
  even = multiply_add(even, square, f64(-5.5963237879302814e-08));
  even = multiply_add(even, square, f64(-9.593311094141895e-06));
  even = multiply_add(even, square, f64(-7.200886641372536e-05));
  even = multiply_add(even, square, f64(0.03155374349683629));
  const f64 sum = multiply_add(even, t, odd);
  return multiply_add(sum, t, f64(0.4239183609647877));
}

// log(gamma(z)) = (z - 1/2) log(z) - z + log(2 pi) / 2 + P(x) / z, where x = 1 / z^2; x in [0, 0.0205].
FUNCTION f64 stirling_polynomial(f64 x) {
  f64 sum = f64(0.004737284584990106);
  sum = multiply_add(sum, x, f64(-0.001874093566588103));
  sum = multiply_add(sum, x, f64(0.0008411679704944964));
  sum = multiply_add(sum, x, f64(-0.0005952340125108841));
  sum = multiply_add(sum, x, f64(0.000793650779920357));
  sum = multiply_add(sum, x, f64(-0.002777777777760381));
  return multiply_add(sum, x, f64(0.08333333333333333));
}

// digamma(z) = (z - root) P(x), where x = log(z); x in [-0.7, 2.08].
FUNCTION f64 digamma_polynomial(f64 x) {
  const f64 t = x - f64(0.6875);
  const f64 square = t * t;
  f64 odd = f64(7.829834347024705e-14);
  odd = multiply_add(odd, square, f64(-8.428116953695993e-13));
  odd = multiply_add(odd, square, f64(-5.052956133452262e-12));
  odd = multiply_add(odd, square, f64(2.3904112360189615e-10));
  odd = multiply_add(odd, square, f64(-3.831695692332928e-09));
  odd = multiply_add(odd, square, f64(4.2678567736009783e-08));
  odd = multiply_add(odd, square, f64(-3.580165770872223e-07));
  odd = multiply_add(odd, square, f64(5.579596415971285e-07));
  odd = multiply_add(odd, square, f64(-5.325007318459991e-05));
  odd = multiply_add(odd, square, f64(-0.0033931637141874863));
  odd = multiply_add(odd, square, f64(-0.04761968708445265));
  odd = multiply_add(odd, square, f64(-0.5234619039903636));
  f64 even = f64(5.670862832639926e-14);
  even = multiply_add(even, square, f64(-1.3283206768853311e-12));
  even = multiply_add(even, square, f64(1.7135586648252292e-11));
  even = multiply_add(even, square, f64(-1.6141905842847403e-10));
  even = multiply_add(even, square, f64(1.1450641286711095e-09));
  even = multiply_add(even, square, f64(-4.463341111322018e-09));
  even = multiply_add(even, square, f64(-3.215623848332545e-08));
  even = multiply_add(even, square, f64(1.1077454197238647e-06));
  even = multiply_add(even, square, f64(-5.866963664442896e-06));
  even = multiply_add(even, square, f64(0.0006257827546240026));
  even = multiply_add(even, square, f64(0.013244962060789603));
  even = multiply_add(even, square, f64(0.17606493605976));
  const f64 sum = multiply_add(even, t, odd);
  return multiply_add(sum, t, f64(0.7882580162297276));
}

// digamma(z) = log(z) - 1 / (2 z) - x P(x), where x = 1 / z^2; x in [0, 0.0205].
FUNCTION f64 digamma_far_polynomial(f64 x) {
  f64 sum = f64(-0.016841085985579287);
  sum = multiply_add(sum, x, f64(0.00748378687596787));
  sum = multiply_add(sum, x, f64(-0.004165719547787695));
  sum = multiply_add(sum, x, f64(0.003968249502224693));
  sum = multiply_add(sum, x, f64(-0.008333333325582296));
  return multiply_add(sum, x, f64(0.08333333333333115));
}

// j0(z) = 1 + x P(x), where x = z^2; x in [0, 25].
FUNCTION f64 j0_polynomial(f64 x) {
  const f64 t = x - f64(12.5);
  const f64 square = t * t;
  f64 odd = f64(2.0794532644203374e-25);
  odd = multiply_add(odd, square, f64(5.579396037117435e-20));
  odd = multiply_add(odd, square, f64(6.863373499258581e-15));
  odd = multiply_add(odd, square, f64(3.1858065014755206e-10));
  odd = multiply_add(odd, square, f64(4.0403896906516715e-06));
  odd = multiply_add(odd, square, f64(0.007476730213861463));
  f64 even = f64(-3.121772646419741e-28);
  even = multiply_add(even, square, f64(-1.1761562495146622e-22));
  even = multiply_add(even, square, f64(-2.1794342700393306e-17));
  even = multiply_add(even, square, f64(-1.6971249832362713e-12));
  even = multiply_add(even, square, f64(-4.341924786775308e-08));
  even = multiply_add(even, square, f64(-0.00023491742329974366));
  const f64 sum = multiply_add(even, t, odd);
  return multiply_add(sum, t, f64(-0.11077956078512363));
}

// j1(z) = z P(x), where x = z^2; x in [0, 25].
FUNCTION f64 j1_polynomial(f64 x) {
  const f64 t = x - f64(12.5);
  const f64 square = t * t;
  f64 odd = f64(-4.8978478248308415e-24);
  odd = multiply_add(odd, square, f64(-1.0864749835412398e-18));
  odd = multiply_add(odd, square, f64(-1.0545510749272737e-13));
  odd = multiply_add(odd, square, f64(-3.56839905428247e-09));
  odd = multiply_add(odd, square, f64(-2.7981192738438133e-05));
  odd = multiply_add(odd, square, f64(-0.018161049690458668));
  f64 even = f64(7.986501742351564e-27);
  even = multiply_add(even, square, f64(2.5304146895717027e-21));
  even = multiply_add(even, square, f64(3.7974451858981707e-16));
  even = multiply_add(even, square, f64(2.2558659403588965e-11));
  even = multiply_add(even, square, f64(3.943698974090656e-07));
  even = multiply_add(even, square, f64(0.0011064753129995867));
  const f64 sum = multiply_add(even, t, odd);
  return multiply_add(sum, t, f64(0.03464086622371068));
}

// y0(z) = 2 / pi log(z) j0(z) + P(x), where x = z^2; x in [0, 25].
FUNCTION f64 y0_polynomial(f64 x) {
  const f64 t = x - f64(12.5);
  const f64 square = t * t;
  f64 odd = f64(6.413473057075338e-28);
  odd = multiply_add(odd, square, f64(2.2797665145899472e-22));
  odd = multiply_add(odd, square, f64(3.911400797633037e-17));
  odd = multiply_add(odd, square, f64(2.7251712389718307e-12));
  odd = multiply_add(odd, square, f64(5.7787499771785244e-08));
  odd = multiply_add(odd, square, f64(0.00019892039657764323));
  odd = multiply_add(odd, square, f64(-0.034612465782841));
  f64 even = f64(-4.15748501300102e-25);
  even = multiply_add(even, square, f64(-1.0437796176108968e-19));
  even = multiply_add(even, square, f64(-1.1719731575283565e-14));
  even = multiply_add(even, square, f64(-4.725957372281842e-10));
  even = multiply_add(even, square, f64(-4.567729022701017e-06));
  even = multiply_add(even, square, f64(-0.003011688739390264));
  const f64 sum = multiply_add(even, t, odd);
  return multiply_add(sum, t, f64(0.4837248578102995));
}

// y1(z) = 2 / pi (log(z) j1(z) - 1 / z) + z P(x), where x = z^2; x in [0, 25].
FUNCTION f64 y1_polynomial(f64 x) {
  const f64 t = x - f64(12.5);
  const f64 square = t * t;
  f64 odd = f64(9.846510629240813e-24);
  odd = multiply_add(odd, square, f64(2.0520393340956456e-18));
  odd = multiply_add(odd, square, f64(1.8314634598078062e-13));
  odd = multiply_add(odd, square, f64(5.4683341057574595e-09));
  odd = multiply_add(odd, square, f64(3.396964021646922e-05));
  odd = multiply_add(odd, square, f64(0.007286920670758754));
  f64 even = f64(-1.6477434784632702e-26);
  even = multiply_add(even, square, f64(-4.940609408557797e-21));
  even = multiply_add(even, square, f64(-6.901774341636085e-16));
  even = multiply_add(even, square, f64(-3.7071974025092695e-11));
  even = multiply_add(even, square, f64(-5.502334460239121e-07));
  even = multiply_add(even, square, f64(-0.0010439693029195979));
  const f64 sum = multiply_add(even, t, odd);
  return multiply_add(sum, t, f64(0.13974939033568806));
}

// Hankel's P of order 0.0 at z is P(x), where x = 1 / z^2; x in [0, 0.04].
FUNCTION f64 hankel0_p_polynomial(f64 x) {
  const f64 t = x - f64(0.01953125);
  const f64 square = t * t;
  f64 odd = f64(-227065910240830.6);
  odd = multiply_add(odd, square, f64(46871869161.96921));
  odd = multiply_add(odd, square, f64(-281559960.94581676));
  odd = multiply_add(odd, square, f64(-588697.8449335347));
  odd = multiply_add(odd, square, f64(-2374.3511354219254));
  odd = multiply_add(odd, square, f64(-16.391492802744626));
  odd = multiply_add(odd, square, f64(-0.31101808792795277));
  odd = multiply_add(odd, square, f64(-0.06645669726035056));
  f64 even = f64(5515115889356384.0);
  even = multiply_add(even, square, f64(-833768738377.5946));
  even = multiply_add(even, square, f64(5801662427.544504));
  even = multiply_add(even, square, f64(10863456.82646645));
  even = multiply_add(even, square, f64(35827.254900674634));
  even = multiply_add(even, square, f64(180.361369992382));
  even = multiply_add(even, square, f64(1.8977696859532922));
  even = multiply_add(even, square, f64(0.08772814852383691));
  const f64 sum = multiply_add(even, t, odd);
  return multiply_add(sum, t, f64(0.998665898241778));
}

// Its Q is P(x) / z; x in [0, 0.04].
FUNCTION f64 hankel0_q_polynomial(f64 x) {
  const f64 t = x - f64(0.01953125);
  const f64 square = t * t;
  f64 odd = f64(1.438884453278962e+18);
  odd = multiply_add(odd, square, f64(-610511241394259.9));
  odd = multiply_add(odd, square, f64(1101729914387.609));
  odd = multiply_add(odd, square, f64(1241393070.531109));
  odd = multiply_add(odd, square, f64(3275402.706895581));
  odd = multiply_add(odd, square, f64(11040.952648030661));
  odd = multiply_add(odd, square, f64(61.05757343459167));
  odd = multiply_add(odd, square, f64(0.7910474273936401));
  odd = multiply_add(odd, square, f64(0.06585977881307672));
  f64 even = f64(-5.637686634358346e+16);
  even = multiply_add(even, square, f64(28335301717602.465));
  even = multiply_add(even, square, f64(-50039867694.973656));
  even = multiply_add(even, square, f64(-58581244.08383656));
  even = multiply_add(even, square, f64(-181661.9813705232));
  even = multiply_add(even, square, f64(-760.052949715064));
  even = multiply_add(even, square, f64(-6.0218120080207855));
  even = multiply_add(even, square, f64(-0.15957241990442056));
  const f64 sum = multiply_add(even, t, odd);
  return multiply_add(sum, t, f64(-0.12364580031632408));
}

// Hankel's P of order 1.0 at z is P(x), where x = 1 / z^2; x in [0, 0.04].
FUNCTION f64 hankel1_p_polynomial(f64 x) {
  const f64 t = x - f64(0.01953125);
  const f64 square = t * t;
  f64 odd = f64(241534899071326.4);
  odd = multiply_add(odd, square, f64(-48207601729.39803));
  odd = multiply_add(odd, square, f64(303467556.42058414));
  odd = multiply_add(odd, square, f64(643917.7961615071));
  odd = multiply_add(odd, square, f64(2633.110854294978));
  odd = multiply_add(odd, square, f64(18.6555803202745));
  odd = multiply_add(odd, square, f64(0.376430374733323));
  odd = multiply_add(odd, square, f64(0.1121807104764989));
  f64 even = f64(-5855585400634014.0);
  even = multiply_add(even, square, f64(848288625970.6915));
  even = multiply_add(even, square, f64(-6233593422.444207));
  even = multiply_add(even, square, f64(-11819759.49935629));
  even = multiply_add(even, square, f64(-39409.928603538385));
  even = multiply_add(even, square, f64(-202.19510399798173));
  even = multiply_add(even, square, f64(-2.209766432129831));
  even = multiply_add(even, square, f64(-0.1149834773411203));
  const f64 sum = multiply_add(even, t, odd);
  return multiply_add(sum, t, f64(1.0022380867742897));
}

// Its Q is P(x) / z; x in [0, 0.04].
FUNCTION f64 hankel1_q_polynomial(f64 x) {
  const f64 t = x - f64(0.01953125);
  const f64 square = t * t;
  f64 odd = f64(-1.5218225333525256e+18);
  odd = multiply_add(odd, square, f64(638802924152332.8));
  odd = multiply_add(odd, square, f64(-1174086793548.055));
  odd = multiply_add(odd, square, f64(-1342282925.8573477));
  odd = multiply_add(odd, square, f64(-3564911.6892843847));
  odd = multiply_add(odd, square, f64(-12171.401077693517));
  odd = multiply_add(odd, square, f64(-68.7819147682936));
  odd = multiply_add(odd, square, f64(-0.9340436096716453));
  odd = multiply_add(odd, square, f64(-0.09342820273447783));
  f64 even = f64(5.971728246806044e+16);
  even = multiply_add(even, square, f64(-29733673737944.2));
  even = multiply_add(even, square, f64(53438219026.62956));
  even = multiply_add(even, square, f64(63614804.08303638));
  even = multiply_add(even, square, f64(198825.53255924155));
  even = multiply_add(even, square, f64(845.5877719306606));
  even = multiply_add(even, square, f64(6.907749790578277));
  even = multiply_add(even, square, f64(0.1987568165797783));
  const f64 sum = multiply_add(even, t, odd);
  return multiply_add(sum, t, f64(0.3730911840678316));
}

// i0(z) = 1 + x P(x), where x = z^2; x in [0, 64].
FUNCTION f64 i0_polynomial(f64 x) {
  const f64 square = x * x;
  f64 odd = f64(4.150188947684187e-31);
  odd = multiply_add(odd, square, f64(2.5891224971643426e-25));
  odd = multiply_add(odd, square, f64(7.242036302441305e-20));
  odd = multiply_add(odd, square, f64(9.385965495626018e-15));
  odd = multiply_add(odd, square, f64(4.709502794614332e-10));
  odd = multiply_add(odd, square, f64(6.781684027770722e-06));
  odd = multiply_add(odd, square, f64(0.015624999999999986));
  f64 even = f64(8.680818586291181e-34);
  even = multiply_add(even, square, f64(3.9429301536129663e-28));
  even = multiply_add(even, square, f64(1.4968551865180505e-22));
  even = multiply_add(even, square, f64(2.896910201317803e-17));
  even = multiply_add(even, square, f64(2.4028075726663956e-12));
  even = multiply_add(even, square, f64(6.781684027947392e-08));
  even = multiply_add(even, square, f64(0.00043402777777779315));
  const f64 sum = multiply_add(even, x, odd);
  return multiply_add(sum, x, f64(0.25));
}

// i1(z) = z P(x), where x = z^2; x in [0, 64].
FUNCTION f64 i1_polynomial(f64 x) {
  const f64 square = x * x;
  f64 odd = f64(2.717003032172177e-35);
  odd = multiply_add(odd, square, f64(1.408977785612294e-29));
  odd = multiply_add(odd, square, f64(6.2370262972245455e-24));
  odd = multiply_add(odd, square, f64(1.4484555512565449e-18));
  odd = multiply_add(odd, square, f64(1.5017547368904685e-13));
  odd = multiply_add(odd, square, f64(5.6514033567062535e-09));
  odd = multiply_add(odd, square, f64(5.425347222222714e-05));
  odd = multiply_add(odd, square, f64(0.06250000000000001));
  f64 even = f64(1.380579477192139e-32);
  even = multiply_add(even, square, f64(9.956903092564813e-27));
  even = multiply_add(even, square, f64(3.2918255700128937e-21));
  even = multiply_add(even, square, f64(5.21442511666455e-16));
  even = multiply_add(even, square, f64(3.3639305668839624e-11));
  even = multiply_add(even, square, f64(6.781684027764253e-07));
  even = multiply_add(even, square, f64(0.0026041666666666574));
  const f64 sum = multiply_add(even, x, odd);
  return multiply_add(sum, x, f64(0.5));
}

// i0(z) = exp(z) sqrt(x) P(x), where x = 1 / z; x in [0, 0.125].
FUNCTION f64 i0_far_polynomial(f64 x) {
  const f64 t = x - f64(0.0625);
  const f64 square = t * t;
  f64 odd = f64(702019399321657.6);
  odd = multiply_add(odd, square, f64(-21181755496802.734));
  odd = multiply_add(odd, square, f64(326154927923.5621));
  odd = multiply_add(odd, square, f64(-3613979618.462243));
  odd = multiply_add(odd, square, f64(33038265.952433247));
  odd = multiply_add(odd, square, f64(-234435.13203169356));
  odd = multiply_add(odd, square, f64(517.7569911289894));
  odd = multiply_add(odd, square, f64(10.557269528064518));
  odd = multiply_add(odd, square, f64(0.3118041448120542));
  odd = multiply_add(odd, square, f64(0.045641866447703974));
  odd = multiply_add(odd, square, f64(0.053768831738684006));
  f64 even = f64(2.8983540090015876e+16);
  even = multiply_add(even, square, f64(-801915205927514.0));
  even = multiply_add(even, square, f64(10374529798418.049));
  even = multiply_add(even, square, f64(-84404063017.98196));
  even = multiply_add(even, square, f64(472707814.6578306));
  even = multiply_add(even, square, f64(-1418100.906348382));
  even = multiply_add(even, square, f64(-7530.926980591505));
  even = multiply_add(even, square, f64(92.62634468839568));
  even = multiply_add(even, square, f64(1.4884803720828819));
  even = multiply_add(even, square, f64(0.09724544058163374));
  even = multiply_add(even, square, f64(0.03487131504380092));
  const f64 sum = multiply_add(even, t, odd);
  return multiply_add(sum, t, f64(0.4021765094450081));
}

// i1(z) likewise; x in [0, 0.125].
FUNCTION f64 i1_far_polynomial(f64 x) {
  const f64 t = x - f64(0.0625);
  const f64 square = t * t;
  f64 odd = f64(-650969193834084.0);
  odd = multiply_add(odd, square, f64(19902523928418.254));
  odd = multiply_add(odd, square, f64(-312695751528.49457));
  odd = multiply_add(odd, square, f64(3558938101.053284));
  odd = multiply_add(odd, square, f64(-33526783.86268709));
  odd = multiply_add(odd, square, f64(245561.42612685097));
  odd = multiply_add(odd, square, f64(-577.8745895970061));
  odd = multiply_add(odd, square, f64(-11.578148666047722));
  odd = multiply_add(odd, square, f64(-0.36530851026437494));
  odd = multiply_add(odd, square, f64(-0.06159788937011961));
  odd = multiply_add(odd, square, f64(-0.15599323509177015));
  f64 even = f64(-3.0182207445043676e+16);
  even = multiply_add(even, square, f64(836224784433082.5));
  even = multiply_add(even, square, f64(-10847295465098.754));
  even = multiply_add(even, square, f64(88739859173.34547));
  even = multiply_add(even, square, f64(-503238680.5167412));
  even = multiply_add(even, square, f64(1574393.7191355915));
  even = multiply_add(even, square, f64(7520.812363582875));
  even = multiply_add(even, square, f64(-100.47003856929723));
  even = multiply_add(even, square, f64(-1.6779054211838471));
  even = multiply_add(even, square, f64(-0.12025267721965001));
  even = multiply_add(even, square, f64(-0.05612435554092142));
  const f64 sum = multiply_add(even, t, odd);
  return multiply_add(sum, t, f64(0.38939845902587233));
}

// k0(z) = P(x) - log(z) i0(z), where x = z^2; x in [0, 1].
FUNCTION f64 k0_polynomial(f64 x) {
  f64 sum = f64(6.615908952913051e-12);
  sum = multiply_add(sum, x, f64(1.2082515018588557e-09));
  sum = multiply_add(sum, x, f64(1.6271070902863364e-07));
  sum = multiply_add(sum, x, f64(1.4914719229841492e-05));
  sum = multiply_add(sum, x, f64(0.0008460350907259022));
  sum = multiply_add(sum, x, f64(0.025248929932160484));
  sum = multiply_add(sum, x, f64(0.2789828789146032));
  return multiply_add(sum, x, f64(0.11593151565841245));
}

// k1(z) = 1 / z + log(z) i1(z) + z P(x), where x = z^2; x in [0, 1].
FUNCTION f64 k1_polynomial(f64 x) {
  f64 sum = f64(-4.2224775426542893e-13);
  sum = multiply_add(sum, x, f64(-8.870907879576015e-11));
  sum = multiply_add(sum, x, f64(-1.4030172072842624e-08));
  sum = multiply_add(sum, x, f64(-1.5592887662765348e-06));
  sum = multiply_add(sum, x, f64(-0.00011253607036730578));
  sum = multiply_add(sum, x, f64(-0.004642182766471435));
  sum = multiply_add(sum, x, f64(-0.08537071972865079));
  return multiply_add(sum, x, f64(-0.3079657578292062));
}

// k0(z) = exp(-z) sqrt(x) P(x), where x = 1 / z; x in [0, 1].
FUNCTION f64 k0_far_polynomial(f64 x) {
  const f64 t = x - f64(0.5);
  const f64 square = t * t;
  f64 odd = f64(-16.872772321526703);
  odd = multiply_add(odd, square, f64(24.77634165232774));
  odd = multiply_add(odd, square, f64(-17.14035360103381));
  odd = multiply_add(odd, square, f64(7.072576336848458));
  odd = multiply_add(odd, square, f64(-1.9750549006232023));
  odd = multiply_add(odd, square, f64(0.36831826653664496));
  odd = multiply_add(odd, square, f64(-0.05846262535013143));
  odd = multiply_add(odd, square, f64(0.0002559196023497261));
  odd = multiply_add(odd, square, f64(-0.004220513057252749));
  odd = multiply_add(odd, square, f64(-0.003386498117816965));
  odd = multiply_add(odd, square, f64(-0.0034101609249405427));
  odd = multiply_add(odd, square, f64(-0.004072280203051014));
  odd = multiply_add(odd, square, f64(-0.006312954426996088));
  odd = multiply_add(odd, square, f64(-0.015267211889308543));
  odd = multiply_add(odd, square, f64(-0.10455802298351677));
  f64 even = f64(29.214278057140973);
  even = multiply_add(even, square, f64(-44.932210804360885));
  even = multiply_add(even, square, f64(32.45224738099249));
  even = multiply_add(even, square, f64(-14.070419311859911));
  even = multiply_add(even, square, f64(4.1234502474703865));
  even = multiply_add(even, square, f64(-0.8272112110466479));
  even = multiply_add(even, square, f64(0.1309961026878806));
  even = multiply_add(even, square, f64(-0.007480187242996245));
  even = multiply_add(even, square, f64(0.005278992214329429));
  even = multiply_add(even, square, f64(0.0035225030601479163));
  even = multiply_add(even, square, f64(0.00334634159456601));
  even = multiply_add(even, square, f64(0.0036304414860277422));
  even = multiply_add(even, square, f64(0.004869290910183663));
  even = multiply_add(even, square, f64(0.009107838208228903));
  even = multiply_add(even, square, f64(0.03226954619350882));
  const f64 sum = multiply_add(even, t, odd);
  return multiply_add(sum, t, f64(1.1901571834152027));
}

// k1(z) likewise; x in [0, 1].
FUNCTION f64 k1_far_polynomial(f64 x) {
  const f64 t = x - f64(0.5);
  const f64 square = t * t;
  f64 odd = f64(18.420679257042256);
  odd = multiply_add(odd, square, f64(-27.020867747356718));
  odd = multiply_add(odd, square, f64(18.686730349158772));
  odd = multiply_add(odd, square, f64(-7.706267035840438));
  odd = multiply_add(odd, square, f64(2.152476753490284));
  odd = multiply_add(odd, square, f64(-0.4005793819195527));
  odd = multiply_add(odd, square, f64(0.06415116547628469));
  odd = multiply_add(odd, square, f64(0.00014825317662709502));
  odd = multiply_add(odd, square, f64(0.005005479593341014));
  odd = multiply_add(odd, square, f64(0.004130185495161359));
  odd = multiply_add(odd, square, f64(0.0042722085171484885));
  odd = multiply_add(odd, square, f64(0.005314948163010253));
  odd = multiply_add(odd, square, f64(0.008833243061038281));
  odd = multiply_add(odd, square, f64(0.024896053164029437));
  odd = multiply_add(odd, square, f64(0.3759578130914386));
  f64 even = f64(-31.829229640928677);
  even = multiply_add(even, square, f64(48.908751668232384));
  even = multiply_add(even, square, f64(-35.31177880720746));
  even = multiply_add(even, square, f64(15.303005534706532));
  even = multiply_add(even, square, f64(-4.484799758719906));
  even = multiply_add(even, square, f64(0.8986302302038103));
  even = multiply_add(even, square, f64(-0.1429395569835263));
  even = multiply_add(even, square, f64(0.007667169559999621));
  even = multiply_add(even, square, f64(-0.006158884504412968));
  even = multiply_add(even, square, f64(-0.00425465879343882));
  even = multiply_add(even, square, f64(-0.004129991650325216));
  even = multiply_add(even, square, f64(-0.00463170145152069));
  even = multiply_add(even, square, f64(-0.006545405806717579));
  even = multiply_add(even, square, f64(-0.013510283856230817));
  even = multiply_add(even, square, f64(-0.06341141826395547));
  const f64 sum = multiply_add(even, t, odd);
  return multiply_add(sum, t, f64(1.4615569735231244));
}
#endif
