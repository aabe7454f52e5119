// What `numcore kernel` is asked to do.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "text.hpp"

namespace numcore::tool::kernel {

/// The command line's words. docs/command.md describes each.
struct Request {
  std::string file;
  std::vector<std::string> targets;
  std::vector<std::string> definitions;
  std::vector<std::string> include_folders;
  std::vector<std::string> options;
  std::vector<std::string> templates;
  std::vector<std::string> constants;
  bool forbids_spills = false;

  std::string kernel;
  std::vector<std::string> arguments;
  std::string device;
  std::string grid;
  std::string threads;
  std::string block;
  std::string shared_bytes;
  std::uint64_t seed = 0;
  std::vector<std::string> expectations;
  std::optional<double> rtol;
  std::optional<double> atol;
  std::vector<std::string> outputs;
  bool times = false;

  [[nodiscard]] bool runs() const {
    return !arguments.empty() || !expectations.empty() || !outputs.empty() || times ||
           !(grid + threads + block + shared_bytes).empty();
  }
};

/// The two sides of NAME=VALUE.
[[nodiscard]] inline std::pair<std::string, std::string> split_assignment(const std::string& word) {
  const std::size_t equals = word.find('=');
  if (equals == std::string::npos) fail(ErrorKind::syntax, "'", word, "' should have the form NAME=VALUE");
  return {word.substr(0, equals), word.substr(equals + 1)};
}

}  // namespace numcore::tool::kernel
