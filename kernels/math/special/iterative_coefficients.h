// The constants and polynomials P behind the iterative functions.
// Written by scripts/generate_special.py. Change that, not this.

CONSTANT f64 airy_value_f64 = f64(0.3550280538878172);
CONSTANT f64 airy_slope_f64 = f64(-0.2588194037928068);
CONSTANT f64 sqrt_three_f64 = f64(1.7320508075688772);

// The Bernoulli numbers B_2, B_4 and so on.
CONSTANT f64 bernoulli_numbers[10] = {f64(0.16666666666666666),  f64(-0.03333333333333333), f64(0.023809523809523808),
                                      f64(-0.03333333333333333), f64(0.07575757575757576),  f64(-0.2531135531135531),
                                      f64(1.1666666666666667),   f64(-7.092156862745098),   f64(54.971177944862156),
                                      f64(-529.1242424242424)};

// c_0(x) of Temme's expansion, for a >= 500; x in [-0.34, 0.34].
FUNCTION f64 temme0_polynomial(f64 x) {
  const f64 square = x * x;
  f64 odd = f64(8.315178472089291e-07);
  odd = multiply_add(odd, square, f64(-2.1856509770701983e-06));
  odd = multiply_add(odd, square, f64(-0.00017875513407174994));
  odd = multiply_add(odd, square, f64(0.001157407407205231));
  odd = multiply_add(odd, square, f64(0.0833333333333345));
  f64 even = f64(-1.7303200423163357e-07);
  even = multiply_add(even, square, f64(-1.8545369319856956e-06));
  even = multiply_add(even, square, f64(3.919266032882238e-05));
  even = multiply_add(even, square, f64(0.0003527336852922318));
  even = multiply_add(even, square, f64(-0.014814814814807129));
  const f64 sum = multiply_add(even, x, odd);
  return multiply_add(sum, x, f64(-0.33333333333333337));
}

// c_1(x) of Temme's expansion, for a >= 500; x in [-0.34, 0.34].
FUNCTION f64 temme1_polynomial(f64 x) {
  f64 sum = f64(-1.5715977369206267e-06);
  sum = multiply_add(sum, x, f64(7.647727388266705e-06));
  sum = multiply_add(sum, x, f64(-1.8102667894222232e-05));
  sum = multiply_add(sum, x, f64(-4.0167693166554123e-07));
  sum = multiply_add(sum, x, f64(0.00020576148731607958));
  sum = multiply_add(sum, x, f64(-0.0009902263451171485));
  sum = multiply_add(sum, x, f64(0.002645502643035868));
  sum = multiply_add(sum, x, f64(-0.0034722222221493593));
  return multiply_add(sum, x, f64(-0.0018518518518461427));
}

// c_2(x) of Temme's expansion, for a >= 500; x in [-0.34, 0.34].
FUNCTION f64 temme2_polynomial(f64 x) {
  f64 sum = f64(-1.2438092023508624e-05);
  sum = multiply_add(sum, x, f64(5.291143748741247e-05));
  sum = multiply_add(sum, x, f64(-0.00010738996252532722));
  sum = multiply_add(sum, x, f64(2.0104469331302175e-06));
  sum = multiply_add(sum, x, f64(0.0007716054814353959));
  sum = multiply_add(sum, x, f64(-0.002681327178433014));
  return multiply_add(sum, x, f64(0.004133597881632558));
}

// c_3(x) of Temme's expansion, for a >= 500; x in [-0.34, 0.34].
FUNCTION f64 temme3_polynomial(f64 x) {
  f64 sum = f64(-7.366350199800508e-05);
  sum = multiply_add(sum, x, f64(0.0002675864858253619));
  sum = multiply_add(sum, x, f64(-0.000469274692691491));
  sum = multiply_add(sum, x, f64(0.00022947692898218856));
  return multiply_add(sum, x, f64(0.0006494347050434632));
}

// c_4(x) of Temme's expansion, for a >= 500; x in [-0.34, 0.34].
FUNCTION f64 temme4_polynomial(f64 x) {
  f64 sum = f64(-0.0002912547163737747);
  sum = multiply_add(sum, x, f64(0.0007835809430091617));
  return multiply_add(sum, x, f64(-0.0008620019272172347));
}

// Ai(z) = exp(-zeta) z^(-1/4) P(x), where x = 1 / zeta; x in [0, 1.5].
FUNCTION f64 airy_ai_polynomial(f64 x) {
  const f64 t = x - f64(0.75);
  const f64 square = t * t;
  f64 odd = f64(-0.005106463062322764);
  odd = multiply_add(odd, square, f64(0.02222771132939841));
  odd = multiply_add(odd, square, f64(-0.04476998673547821));
  odd = multiply_add(odd, square, f64(0.05499107460533183));
  odd = multiply_add(odd, square, f64(-0.04591700852305939));
  odd = multiply_add(odd, square, f64(0.027505221182645638));
  odd = multiply_add(odd, square, f64(-0.012186107907948076));
  odd = multiply_add(odd, square, f64(0.004043996154518739));
  odd = multiply_add(odd, square, f64(-0.0010214251795996302));
  odd = multiply_add(odd, square, f64(0.00018376371803575654));
  odd = multiply_add(odd, square, f64(-3.7941235247211097e-05));
  odd = multiply_add(odd, square, f64(-1.3553957016144512e-05));
  odd = multiply_add(odd, square, f64(-2.664966856655206e-05));
  odd = multiply_add(odd, square, f64(-4.7890292751673574e-05));
  odd = multiply_add(odd, square, f64(-0.00010120598662830471));
  odd = multiply_add(odd, square, f64(-0.0002694718853783744));
  odd = multiply_add(odd, square, f64(-0.0010739144424256799));
  odd = multiply_add(odd, square, f64(-0.01167293913458972));
  f64 even = f64(0.0038380724963596002);
  even = multiply_add(even, square, f64(-0.016134383578093683));
  even = multiply_add(even, square, f64(0.03134601176166637));
  even = multiply_add(even, square, f64(-0.037039998943778414));
  even = multiply_add(even, square, f64(0.02965864607140771));
  even = multiply_add(even, square, f64(-0.016963463925483434));
  even = multiply_add(even, square, f64(0.007143568241707612));
  even = multiply_add(even, square, f64(-0.002235178000434424));
  even = multiply_add(even, square, f64(0.0005333930650737295));
  even = multiply_add(even, square, f64(-8.299419822130406e-05));
  even = multiply_add(even, square, f64(2.51577614682035e-05));
  even = multiply_add(even, square, f64(1.942723469370972e-05));
  even = multiply_add(even, square, f64(3.509522737519217e-05));
  even = multiply_add(even, square, f64(6.804643026413626e-05));
  even = multiply_add(even, square, f64(0.0001592814003405434));
  even = multiply_add(even, square, f64(0.0005021152135579626));
  even = multiply_add(even, square, f64(0.002859158105872825));
  const f64 sum = multiply_add(even, t, odd);
  return multiply_add(sum, t, f64(0.27099888553414014));
}

// Bi(z) = exp(zeta) z^(-1/4) P(x), where x = 1 / zeta; x in [0, 0.056].
FUNCTION f64 airy_bi_polynomial(f64 x) {
  const f64 t = x - f64(0.0283203125);
  const f64 square = t * t;
  f64 odd = f64(36.03270093017242);
  odd = multiply_add(odd, square, f64(1.2251342153870148));
  odd = multiply_add(odd, square, f64(0.10476721516968823));
  odd = multiply_add(odd, square, f64(0.025733146587245508));
  odd = multiply_add(odd, square, f64(0.04042123346617379));
  f64 even = f64(247.88713102099646);
  even = multiply_add(even, square, f64(5.692905477279395));
  even = multiply_add(even, square, f64(0.32115579550187817));
  even = multiply_add(even, square, f64(0.044271694180125686));
  even = multiply_add(even, square, f64(0.022944692002928396));
  const f64 sum = multiply_add(even, t, odd);
  return multiply_add(sum, t, f64(0.5653164807316674));
}

// Hankel's P of order 0.333 at z is P(x), where x = 1 / z^2; x in [0, 0.08651].
FUNCTION f64 airy_p_polynomial(f64 x) {
  const f64 t = x - f64(0.04296875);
  const f64 square = t * t;
  f64 odd = f64(-3.470709989985472e+21);
  odd = multiply_add(odd, square, f64(2.764244510571805e+19));
  odd = multiply_add(odd, square, f64(-1.0562919971583526e+17));
  odd = multiply_add(odd, square, f64(220976848320995.75));
  odd = multiply_add(odd, square, f64(-349394610364.10913));
  odd = multiply_add(odd, square, f64(79479524.69899456));
  odd = multiply_add(odd, square, f64(-1625107.6328599276));
  odd = multiply_add(odd, square, f64(-12301.091066700548));
  odd = multiply_add(odd, square, f64(-139.60846750938668));
  odd = multiply_add(odd, square, f64(-2.459233406268051));
  odd = multiply_add(odd, square, f64(-0.09865982049655501));
  odd = multiply_add(odd, square, f64(-0.03325259751673588));
  f64 even = f64(1.9325524862487144e+20);
  even = multiply_add(even, square, f64(-1.4850391835945336e+18));
  even = multiply_add(even, square, f64(5526953171143140.0));
  even = multiply_add(even, square, f64(-10924793901105.309));
  even = multiply_add(even, square, f64(17647610758.333267));
  even = multiply_add(even, square, f64(4160871.6997989807));
  even = multiply_add(even, square, f64(137343.43011633147));
  even = multiply_add(even, square, f64(1256.418162324859));
  even = multiply_add(even, square, f64(17.254219619653036));
  even = multiply_add(even, square, f64(0.42647564450636927));
  even = multiply_add(even, square, f64(0.03642626688645219));
  const f64 sum = multiply_add(even, t, odd);
  return multiply_add(sum, t, f64(0.9984941092993406));
}

// Its Q is P(x) / z; x in [0, 0.08651].
FUNCTION f64 airy_q_polynomial(f64 x) {
  const f64 t = x - f64(0.04296875);
  const f64 square = t * t;
  f64 odd = f64(3.334495675591262e+22);
  odd = multiply_add(odd, square, f64(-2.7904075543192922e+20));
  odd = multiply_add(odd, square, f64(1.095283751713562e+18));
  odd = multiply_add(odd, square, f64(-2408275735097463.0));
  odd = multiply_add(odd, square, f64(3700462388454.3394));
  odd = multiply_add(odd, square, f64(-2175264876.772373));
  odd = multiply_add(odd, square, f64(9261284.192213124));
  odd = multiply_add(odd, square, f64(54613.03160721591));
  odd = multiply_add(odd, square, f64(545.6649044425493));
  odd = multiply_add(odd, square, f64(7.870057822124407));
  odd = multiply_add(odd, square, f64(0.22387120938415997));
  odd = multiply_add(odd, square, f64(0.030924458329078447));
  f64 even = f64(-6.181203115797909e+23);
  even = multiply_add(even, square, f64(5.336610798081728e+21));
  even = multiply_add(even, square, f64(-2.1537911506523275e+19));
  even = multiply_add(even, square, f64(4.946398426829894e+16));
  even = multiply_add(even, square, f64(-77685799516523.77));
  even = multiply_add(even, square, f64(60010203063.567));
  even = multiply_add(even, square, f64(-138123970.06896773));
  even = multiply_add(even, square, f64(-594607.5355987167));
  even = multiply_add(even, square, f64(-5303.218173135644));
  even = multiply_add(even, square, f64(-61.67541582191731));
  even = multiply_add(even, square, f64(-1.1818989061738527));
  even = multiply_add(even, square, f64(-0.060702062411654746));
  const f64 sum = multiply_add(even, t, odd);
  return multiply_add(sum, t, f64(-0.06797998892015689));
}

// S(z) = z^3 P(x), where x = z^4; x in [0, 6.56].
FUNCTION f64 fresnel_s_polynomial(f64 x) {
  const f64 t = x - f64(3.25);
  const f64 square = t * t;
  f64 odd = f64(-2.2974149239501235e-20);
  odd = multiply_add(odd, square, f64(-9.427341727730897e-16));
  odd = multiply_add(odd, square, f64(-1.7470523903722223e-11));
  odd = multiply_add(odd, square, f64(-1.1982877645861563e-07));
  odd = multiply_add(odd, square, f64(-0.00021750210438643648));
  odd = multiply_add(odd, square, f64(-0.05400306047251506));
  f64 even = f64(5.096476669369286e-18);
  even = multiply_add(even, square, f64(1.4320971081439995e-13));
  even = multiply_add(even, square, f64(1.6655617729909009e-09));
  even = multiply_add(even, square, f64(6.211014483183545e-06));
  even = multiply_add(even, square, f64(0.004686455474385041));
  const f64 sum = multiply_add(even, t, odd);
  return multiply_add(sum, t, f64(0.2903832828451886));
}

// C(z) = z P(x), where x = z^4; x in [0, 6.56].
FUNCTION f64 fresnel_c_polynomial(f64 x) {
  const f64 t = x - f64(3.25);
  const f64 square = t * t;
  f64 odd = f64(-3.469654827792985e-19);
  odd = multiply_add(odd, square, f64(-1.1808992993817437e-14));
  odd = multiply_add(odd, square, f64(-1.7360608467712074e-10));
  odd = multiply_add(odd, square, f64(-8.778670612436787e-07));
  odd = multiply_add(odd, square, f64(-0.001016563357251164));
  odd = multiply_add(odd, square, f64(-0.10759424924644631));
  f64 even = f64(7.041966519755634e-17);
  even = multiply_add(even, square, f64(1.6087739535785086e-12));
  even = multiply_add(even, square, f64(1.4382405136037359e-08));
  even = multiply_add(even, square, f64(3.7308375420489064e-05));
  even = multiply_add(even, square, f64(0.015582788992955529));
  const f64 sum = multiply_add(even, t, odd);
  return multiply_add(sum, t, f64(0.4463304653904325));
}

// The auxiliary f(z) = P(x) / (pi z), where x = 1 / z^2; x in [0, 0.391].
FUNCTION f64 fresnel_f_polynomial(f64 x) {
  const f64 t = x - f64(0.1953125);
  const f64 square = t * t;
  f64 odd = f64(-56901719934.91017);
  odd = multiply_add(odd, square, f64(9418253492.681805));
  odd = multiply_add(odd, square, f64(-513787021.7274912));
  odd = multiply_add(odd, square, f64(19604972.268110782));
  odd = multiply_add(odd, square, f64(-957785.7297737907));
  odd = multiply_add(odd, square, f64(-52868.90597114217));
  odd = multiply_add(odd, square, f64(-1693.4586527915176));
  odd = multiply_add(odd, square, f64(597.5760307421588));
  odd = multiply_add(odd, square, f64(107.24843877625788));
  odd = multiply_add(odd, square, f64(0.8133968678000779));
  odd = multiply_add(odd, square, f64(-3.0158253788297027));
  odd = multiply_add(odd, square, f64(-0.27798103679518393));
  odd = multiply_add(odd, square, f64(0.2758748516815453));
  odd = multiply_add(odd, square, f64(-0.09681951967501479));
  f64 even = f64(20390296920.23735);
  even = multiply_add(even, square, f64(-4075039110.108354));
  even = multiply_add(even, square, f64(300371181.48208725));
  even = multiply_add(even, square, f64(-13508076.881939244));
  even = multiply_add(even, square, f64(647046.1160458891));
  even = multiply_add(even, square, f64(3935.0084516283864));
  even = multiply_add(even, square, f64(-474.100175257669));
  even = multiply_add(even, square, f64(-297.5064410203856));
  even = multiply_add(even, square, f64(-26.591991055937484));
  even = multiply_add(even, square, f64(4.034768740212798));
  even = multiply_add(even, square, f64(1.3467750181346296));
  even = multiply_add(even, square, f64(-0.18575172037177803));
  even = multiply_add(even, square, f64(-0.16707668724593594));
  const f64 sum = multiply_add(even, t, odd);
  return multiply_add(sum, t, f64(0.9895994512842753));
}

// g(z) likewise; x in [0, 0.391].
FUNCTION f64 fresnel_g_polynomial(f64 x) {
  const f64 t = x - f64(0.1953125);
  const f64 square = t * t;
  f64 odd = f64(62222772182.67172);
  odd = multiply_add(odd, square, f64(-17278497884.78306));
  odd = multiply_add(odd, square, f64(1786118292.8194692));
  odd = multiply_add(odd, square, f64(-94029613.6633052));
  odd = multiply_add(odd, square, f64(4047986.402414265));
  odd = multiply_add(odd, square, f64(-116924.71667354387));
  odd = multiply_add(odd, square, f64(-5070.149930582053));
  odd = multiply_add(odd, square, f64(-616.6636525516609));
  odd = multiply_add(odd, square, f64(36.11673159373287));
  odd = multiply_add(odd, square, f64(17.243144827327047));
  odd = multiply_add(odd, square, f64(0.9195710128047742));
  odd = multiply_add(odd, square, f64(-0.6988230893079378));
  odd = multiply_add(odd, square, f64(-0.060990361597624825));
  odd = multiply_add(odd, square, f64(0.27678803578450517));
  f64 even = f64(-6511126111.966336);
  even = multiply_add(even, square, f64(2580391094.2995796));
  even = multiply_add(even, square, f64(-308935803.5767778));
  even = multiply_add(even, square, f64(15435300.10790406));
  even = multiply_add(even, square, f64(-649000.915331244));
  even = multiply_add(even, square, f64(30833.147400505804));
  even = multiply_add(even, square, f64(2053.5298491692693));
  even = multiply_add(even, square, f64(75.5397042984024));
  even = multiply_add(even, square, f64(-34.267880581475275));
  even = multiply_add(even, square, f64(-5.943721756300071));
  even = multiply_add(even, square, f64(0.6072181081402964));
  even = multiply_add(even, square, f64(0.38462302043365654));
  even = multiply_add(even, square, f64(-0.16584113958530705));
  const f64 sum = multiply_add(even, t, odd);
  return multiply_add(sum, t, f64(0.059172025207429965));
}
