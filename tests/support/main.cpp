// Runs doctest on the device that NUMCORE_DEVICE names, and on the CPU without one.

#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdlib>
#include <iostream>

#include "numcore/result.hpp"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): that fails the test, with its message
  // In the environment and not in a scope, so that the threads that tests start get the same device.
  setenv("NUMCORE_DEVICE", "cpu", /*overwrite=*/0);  // NOLINT(concurrency-mt-unsafe): there is one thread so far
  const auto opened = numcore::attempt([] { const numcore::DeviceScope scope(numcore::current_device()); });
  if (!opened) {
    std::cerr << opened.error().what() << '\n';
    return EXIT_FAILURE;
  }
  return doctest::Context(argc, argv).run();
}
