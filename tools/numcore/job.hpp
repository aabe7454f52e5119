// One expression with its files, from the command line or from a line of a jobs file.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "console.hpp"
#include "expression/program.hpp"

namespace numcore::tool {

struct Job {
  std::string expression;
  std::string setup;                          ///< Statements that run once, before the expression.
  std::map<std::string, std::string> inputs;  ///< The file of each name.
  std::string output;                         ///< In a jobs file: results go to `output`.0.npy, `output`.1.npy ...
  bool compile = false;
  bool explain = false;  ///< Whether what was compiled is printed to standard error.
};

/// Computes the expression once more.
using Evaluation = std::function<Value()>;

/// Takes jobs to the point where they can run, on one device.
class JobRunner {
 public:
  /// An empty `device` means the default one.
  JobRunner(std::string device, const Console& console) : device_(std::move(device)), console_(console) {}

  /// Loads the inputs, runs the set-up and parses the expression; then calls `use`, and waits for the device.
  void run(const Job& job, const std::function<void(const Evaluation&)>& use) const;

  /// Answers each line of the file, "-" for standard input, with one line: `serve`'s, or the error that it threw.
  [[nodiscard]] ExitStatus run_file(const std::string& path, const std::function<std::string(const Job&)>& serve) const;

 private:
  std::string device_;
  const Console& console_;
};

}  // namespace numcore::tool
