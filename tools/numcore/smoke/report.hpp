// What a smoke run found.
#pragma once

#include <cstddef>
#include <iosfwd>
#include <map>
#include <string>
#include <vector>

#include "numcore/diagnostics.hpp"

namespace numcore::tool::smoke {

/// The case that used the largest share of its allowance.
struct WorstError {
  double epsilons = 0;
  double allowed = 1;
  std::string title = {};
};

struct Tally {
  diagnostics::Primitive primitive;
  std::size_t passed = 0;
  std::size_t failed = 0;
  std::size_t skipped = 0;
  WorstError worst = {};
};

struct Skip {
  std::string what;
  std::string reason;
};

struct Failure {
  std::string what;
  std::string fault;
  std::string kernels = {};  ///< Those that ran, each with its variant.
  std::string command = {};  ///< Repeats the failure.
};

/// One device, or a backend that has none.
struct DeviceReport {
  std::string device;
  std::string name = {};
  double seconds = 0;
  std::vector<Tally> tallies = {};
  std::map<std::string, std::size_t> launches = {};  ///< By kernel.
  std::vector<Skip> skips = {};
  std::vector<Failure> failures = {};
};

struct Report {
  std::vector<DeviceReport> devices;

  [[nodiscard]] std::size_t passed() const;
  [[nodiscard]] std::size_t failed() const;
  [[nodiscard]] std::size_t skipped() const;
};

void print_report(std::ostream& out, const Report& report);

}  // namespace numcore::tool::smoke
