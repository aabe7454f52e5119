// Prices two call options by Monte Carlo, on a share whose price is a geometric Brownian motion.
//
//   options [DEVICE]
//
// One seed gives one stream on every backend, so each prints the same prices. The European option has an exact price,
// which the program checks itself against.

#include <cmath>
#include <exception>
#include <iomanip>
#include <iostream>
#include <numcore/numcore.hpp>

namespace nc = numcore;

namespace {

constexpr double spot = 100;
constexpr double strike = 105;
constexpr double rate = 0.03;  // A year, and the options expire in one.
constexpr double volatility = 0.2;
constexpr int months = 12;
constexpr int paths = 1 << 18;

struct Estimate {
  double price;
  double standard_error;
};

/// The share's price at the end of each month, from a standard normal number for each.
nc::Tensor simulate(const nc::Tensor& shocks) {
  const double drift = (rate - volatility * volatility / 2) / months;
  return spot * nc::exp(nc::cumsum(drift + volatility / std::sqrt(months) * shocks, {.axis = 1}));
}

/// For the right to buy at the strike what is worth `outcomes`, one for each path.
Estimate call_on(const nc::Tensor& outcomes) {
  const nc::Tensor payoffs = std::exp(-rate) * nc::maximum(outcomes - strike, 0);
  return {nc::mean(payoffs).item<double>(), std::sqrt(nc::var(payoffs).item<double>() / paths)};
}

/// The formula of Black and Scholes (1973).
double exact_european() {
  const double upper = (std::log(spot / strike) + rate) / volatility + volatility / 2;
  const nc::Tensor chances = nc::special::ndtr(nc::tensor({upper, upper - volatility}));
  return (spot * chances(0) - strike * std::exp(-rate) * chances(1)).item<double>();
}

std::ostream& operator<<(std::ostream& stream, const Estimate& estimate) {
  return stream << estimate.price << " +- " << estimate.standard_error;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc > 2 || (argc > 1 && argv[1][0] == '-')) {
    std::cerr << "usage: options [DEVICE]\n";
    return 2;
  }
  const nc::DeviceScope on(argc > 1 ? nc::Device(argv[1]) : nc::current_device());
  const nc::Tensor prices = simulate(nc::random::normal(nc::random::Generator(2024), {paths, months}));
  const Estimate european = call_on(prices(nc::slice(), -1));
  const Estimate asian = call_on(nc::mean(prices, {.axis = 1}));

  // Sobol's points fill the cube more evenly than random ones. The first is a corner, whose shocks are infinite.
  const nc::Tensor even = simulate(nc::special::ndtri(nc::random::sobol(paths, months, {.skip = 1})));

  const double exact = exact_european();
  std::cout << std::fixed << std::setprecision(3) << "          random paths     Sobol    exact\n"
            << "European  " << european << "   " << call_on(even(nc::slice(), -1)).price << "    " << exact << '\n'
            << "Asian     " << asian << "   " << call_on(nc::mean(even, {.axis = 1})).price << '\n';
  return std::abs(european.price - exact) < 4 * european.standard_error ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "options: " << error.what() << '\n';
  return 1;
}
