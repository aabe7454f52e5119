// A result and an exception both have to cross from the library into the program.

#include <iostream>
#include <numcore/numcore.hpp>

namespace nc = numcore;

int main() {
  const nc::Tensor a = nc::reshape(nc::arange(6), {2, 3});
  const auto mismatch = nc::attempt([&] { return nc::matmul(a, a); });
  std::cout << nc::matmul(a, nc::arange(3)) << ' ' << to_string(mismatch.error().kind()) << '\n';
}
