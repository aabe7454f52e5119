// libFuzzer's way in. Its first argument is a folder of inputs that is named after a target, and gets that one's seeds.
// With no argument it lists the targets.

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "numcore/device.hpp"
#include "numcore/error.hpp"
#include "targets.hpp"

namespace {

numcore::fuzz::Target chosen;

}  // namespace

extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  const numcore::DeviceScope on("cpu");
  const std::filesystem::path first = *argc > 1 ? (*argv)[1] : "";
  // A file is one input, to be run again, in such a folder.
  const std::filesystem::path folder = std::filesystem::is_regular_file(first) ? first.parent_path() : first;
  const auto targets = numcore::fuzz::all_targets();
  const auto found = std::ranges::find(targets, folder.filename().native(), &numcore::fuzz::Target::name);
  if (found == targets.end()) {
    for (const auto& target : targets) std::cout << target.name << std::endl;
    std::_Exit(*argc > 1 ? EXIT_FAILURE : EXIT_SUCCESS);
  }
  chosen = *found;
  if (folder != first) return 0;
  std::filesystem::create_directories(folder);
  int number = 0;
  for (const std::string& seed : chosen.seeds()) {
    std::ofstream(folder / ("seed-" + std::to_string(number++)), std::ios::binary) << seed;
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  const numcore::DeviceScope on("cpu");
  try {
    chosen.run(std::string(bytes, bytes + size));
  } catch (const numcore::Error&) {
    // A refusal is the right answer to most inputs.
  }
  return 0;
}
