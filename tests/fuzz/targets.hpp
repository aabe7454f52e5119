// Each parser of numcore, as a function of any bytes.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace numcore::fuzz {

struct Target {
  std::string_view name;
  /// Valid inputs, to start from.
  std::vector<std::string> (*seeds)();
  /// Throws `Error` to refuse the input. Any other exception is a fault.
  void (*run)(const std::string& input);
};

[[nodiscard]] std::span<const Target> file_targets();
[[nodiscard]] std::span<const Target> text_targets();

[[nodiscard]] inline std::vector<Target> all_targets() {
  std::vector<Target> all(file_targets().begin(), file_targets().end());
  all.insert(all.end(), text_targets().begin(), text_targets().end());
  return all;
}

}  // namespace numcore::fuzz
