// The fuzzer's targets with no fuzzer: their seeds, and each input that once showed a fault.

#include "support/support.hpp"
#include "targets.hpp"

namespace numcore::test {
namespace {

void run_or_refuse(const fuzz::Target& target, const std::string& input) {
  try {
    target.run(input);
  } catch (const Error&) {
    // Any other exception is a fault.
  }
}

TEST_CASE("each target takes its first seed, and takes or refuses the start of any") {
  for (const fuzz::Target& target : fuzz::all_targets()) {
    INFO(std::string(target.name));
    const std::vector<std::string> seeds = target.seeds();
    const std::string error = error_of([&] { target.run(seeds.front()); });
    CHECK_MESSAGE((error == "no error" || error.starts_with("unsupported")), error);  // Some need a GPU backend.
    for (const std::string& seed : seeds) {
      for (std::size_t size = seed.size(); size > 0; size = size * 9 / 10) {
        CHECK_NOTHROW(run_or_refuse(target, seed.substr(0, size)));
      }
    }
  }
}

TEST_CASE("what the fuzzer has found stays mended") {
  for (const fuzz::Target& target : fuzz::all_targets()) {
    std::error_code has_none;
    for (const auto& entry : std::filesystem::directory_iterator(fixture("fuzz/findings") / target.name, has_none)) {
      INFO(entry.path().string());
      CHECK_NOTHROW(run_or_refuse(target, read_bytes(entry.path())));
    }
  }
}

}  // namespace
}  // namespace numcore::test
