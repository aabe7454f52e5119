// The special functions against mpmath's values in special/values.txt, at their limits, and through identities.

#include <cmath>
#include <limits>
#include <sstream>

#include "numcore/registry.hpp"
#include "support/support.hpp"

namespace numcore::test {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double nan = std::numeric_limits<double>::quiet_NaN();

using Numbers = std::vector<double>;

struct Table {
  std::string call;
  std::vector<Tensor> arguments;
  Numbers values;
  Numbers scales;
};

std::vector<Table> read_tables(DType dtype) {
  std::vector<Table> tables;
  std::istringstream lines(read_bytes(fixture("special/values.txt")));
  for (std::string line; std::getline(lines, line);) {
    if (contains(line, "(")) {
      tables.push_back({line, {}, {}, {}});
      continue;
    }
    std::istringstream words(line);
    std::string kind;
    words >> kind;
    Numbers numbers;
    for (std::string word; words >> word;)
      numbers.push_back(kind == "float32" ? std::strtof(word.c_str(), nullptr) : std::strtod(word.c_str(), nullptr));
    if (kind == "values" || kind == "scales") {
      (kind == "values" ? tables.back().values : tables.back().scales) = numbers;
    } else {
      tables.back().arguments.push_back(tensor(numbers, {-1}, {.dtype = kind == "int64" ? i64 : dtype}));
    }
  }
  return tables;
}

Numbers evaluate(const Table& table) {
  const std::string name = "special." + table.call.substr(0, table.call.find('('));
  const std::vector<registry::Value> values(table.arguments.begin(), table.arguments.end());
  std::vector<const registry::Value*> pointers;
  pointers.reserve(values.size());
  for (const registry::Value& value : values) pointers.push_back(&value);
  const registry::Value result = registry::Call(registry::find(name), values.size())(pointers);
  const auto* list = result.get_if<registry::List>();
  const registry::Value& part = list != nullptr ? list->at(table.call.ends_with("[1]") ? 1 : 0) : result;
  return content(real(*part.get_if<Tensor>())).values;
}

/// In epsilons. With several arguments, the rounding of a large exponent or a long recurrence comes on top.
double allowed_error(const Table& table, DType dtype) {
  if (table.arguments.size() == 1) return dtype == f32 ? 4 : 12;
  return dtype == f32 ? 1 : table.call.starts_with("hyp") ? 2000 : 300;
}

Tensor doubles(const Numbers& values) { return tensor(values); }
Content exactly(const Numbers& values) { return {f64, {std::ssize(values)}, values}; }
double largest_ratio_error(const Tensor& a, const Tensor& b) { return max(abs(a / b - 1)).item<double>(); }

TEST_CASE("special functions match mpmath") {
  for (const DType dtype : {f32, f64}) {
    const bool single = dtype == f32;
    const double epsilon = single ? 0x1p-23 : 0x1p-52;
    for (const Table& table : read_tables(dtype)) {
      const Numbers got = evaluate(table);
      REQUIRE(got.size() == table.values.size());
      for (std::size_t i = 0; i < got.size(); ++i) {
        const double want = single ? static_cast<float>(table.values[i]) : table.values[i];
        const double bound = allowed_error(table, dtype) * epsilon * table.scales[i] + (single ? 0x1p-126 : 0x1p-1022);
        CHECK_MESSAGE((got[i] == want || std::abs(got[i] - want) <= bound), table.call, " in ", dtype, ", row ", i);
      }
    }
  }
}

TEST_CASE("special functions have SciPy's values at poles and limits, and NaN outside their domains") {
  using namespace special;
  CHECK(content(erf(doubles({0, infinity, -infinity, nan}))) == exactly({0, 1, -1, nan}));
  CHECK(content(erfc(doubles({0, infinity, -infinity}))) == exactly({1, 0, 2}));
  CHECK(content(erfinv(doubles({0, 1, -1, 1.5, nan}))) == exactly({0, infinity, -infinity, nan, nan}));
  CHECK(content(ndtri(doubles({0, 0.5, 1, -0.1}))) == exactly({-infinity, 0, infinity, nan}));
  CHECK(content(gamma(doubles({0, -0.0, -3, -30, 172, -infinity, 1, 13, 18}))) ==
        exactly({infinity, -infinity, nan, nan, infinity, nan, 1, 479001600, 355687428096000}));
  CHECK(content(gammaln(doubles({1, 2, 0, -9, infinity, nan}))) == exactly({0, 0, infinity, infinity, infinity, nan}));
  CHECK(content(digamma(doubles({0, -0.0, -2, infinity}))) == exactly({-infinity, infinity, nan, infinity}));
  CHECK(content(j0(doubles({0, infinity, nan}))) == exactly({1, 0, nan}));
  CHECK(content(y1(doubles({0, -1, -9}))) == exactly({-infinity, nan, nan}));
  CHECK(content(i1(doubles({-infinity, 720}))) == exactly({-infinity, infinity}));
  CHECK(content(k0(doubles({0, -0.5, -2, infinity}))) == exactly({infinity, nan, nan, 0}));
  CHECK(content(ellipk(doubles({1, 2, -infinity}))) == exactly({infinity, nan, 0}));
  CHECK(content(beta(doubles({0, -2, -2.5}), doubles({2, 1, 0.5}))) == exactly({infinity, -0.5, 0}));
  CHECK(content(gammainc(doubles({2, 2, 0, -1}), doubles({0, infinity, 1, 1}))) == exactly({0, 1, 1, nan}));
  CHECK(content(betaincinv(2, 3, doubles({0, 1, 1.5}))) == exactly({0, 1, nan}));
  CHECK(content(hyp1f1(doubles({1, -1}), -2, 1)) == exactly({infinity, 1.5}));
  CHECK(content(hyp2f1(doubles({1, -1}), 2, 4, 2)) == exactly({infinity, 0}));
  CHECK(content(hyp2f1(doubles({0.5, -2}), doubles({1, 2.5}), doubles({-0.5, 1.5}), 1)) == exactly({-infinity, 0}));
  CHECK(content(astype(hyp2f1(doubles({4, 3, 0.5}), 1, doubles({1, 1, -0.5}), 3), f32)).values ==
        std::vector{0.0625, -0.125, -2.0});
}

TEST_CASE("hypergeometric functions keep their digits where a parameter or a difference is nearly a whole number") {
  // The values are mpmath's, for these arguments as doubles.
  const Tensor confluent =
      special::hyp1f1(doubles({1e-9, 5.1, 2.3}), doubles({-0.999999999, 0.1, 0.3}), doubles({-1e10, -200, -60}));
  CHECK(largest_ratio_error(confluent, doubles({-2.828193168631615e-8, -8.87425731519468e-25, 9.160008212585146e-20})) <
        1e-12);

  const Tensor gauss = special::hyp2f1(doubles({2.3, -5.7, 1e-10}), doubles({-4.5, -1e-17, -5e-15}),
                                       doubles({0.3, -6.70000001, -3.000000001}), doubles({1, -67000, 0.9999999999}));
  CHECK(largest_ratio_error(gauss, doubles({7.425469308917559e-17, 33.798442700498384, -166666615622258.75})) < 1e-10);
}

TEST_CASE("special functions give NaN, and soon, where their methods run out") {
  CHECK(content(special::hyp1f1(doubles({-1e9 + 0.5, 59.25}), doubles({2, -53.875}), doubles({300, -270}))) ==
        exactly({nan, nan}));
  CHECK(content(special::eval_legendre(tensor({1 << 30}), doubles({0.5}))) == exactly({nan}));
  CHECK(content(special::airy_ai(doubles({-1e30, 1e30}))) == exactly({nan, 0}));
}

TEST_CASE("special functions' inverses undo them") {
  const random::Generator generator(3);
  const auto spread = [&](double low, double high) {
    return exp(random::uniform(generator, {500}, {.low = std::log(low), .high = std::log(high), .dtype = f64}));
  };
  const Tensor a = spread(0.5, 1e10);
  const Tensor b = spread(2, 1e10);
  const Tensor chance = spread(1e-12, 1);
  CHECK(largest_ratio_error(special::ndtr(special::ndtri(chance)), chance) < 1e-13);
  CHECK(largest_ratio_error(special::gammainc(a, special::gammaincinv(a, chance)), chance) < 1e-8);
  CHECK(largest_ratio_error(special::betainc(a, b, special::betaincinv(a, b, chance)), chance) < 1e-5);
}

TEST_CASE("special functions' gradients match their differences, to the third order") {
  using Unary = std::function<Tensor(const Tensor&)>;
  const Unary sine_integral = [](const Tensor& x) { return special::fresnel(x).s; };
  const Tensor x = doubles({0.05, 0.3, 0.8});
  for (Unary f :
       std::vector<Unary>{special::erf, special::erfc, special::erfinv, special::ndtr, special::ndtri, special::gamma,
                          special::gammaln, special::digamma, special::j0, special::j1, special::y0, special::y1,
                          special::i0, special::i1, special::k0, special::k1, sine_integral}) {
    for (int order = 1; order <= 3; ++order) {
      const Unary slope = [f](const Tensor& at) { return grad([&](const Tensor& t) { return sum(f(t)); })(at); };
      CHECK(largest_ratio_error((f(x + 1e-6) - f(x - 1e-6)) / 2e-6, slope(x)) < 1e-6);
      f = slope;
    }
  }
  CHECK_ERROR(unsupported, "hyp2f1", grad([](const Tensor& a) { return sum(special::hyp2f1(a, 1, 3, 0.5)); })(x));
}

TEST_CASE("special functions promote as the elementary ones do, and refuse the rest") {
  CHECK(content(special::gamma(tensor({4, 5}, {.dtype = i32}))) == Content{f32, {2}, {6, 24}});
  CHECK(special::erf(ones({2}, {.dtype = bf16})).dtype() == bf16);
  CHECK(special::hyp2f1(ones({2, 1}), 1, ones({3}), 0.5).shape() == Shape{2, 3});
  CHECK(special::lpmv(arange(2), 3, ones({2}, {.dtype = f16})).dtype() == f16);
  CHECK_ERROR(dtype, "special.ellipk", special::ellipk(ones({2}, {.dtype = c64})));
  CHECK_ERROR(dtype, "n must be an integer", special::eval_legendre(2.5, ones({2})));
  CHECK_ERROR(shape, "special.hyp2f1", special::hyp2f1(ones({2}), ones({3}), 1, 0.5));
}

}  // namespace
}  // namespace numcore::test
