// Warming up, on a real driver. Each case runs in a process of its own.

#include <filesystem>

#include "warm_cache.hpp"

namespace numcore::test {
namespace {

const Device vulkan0(DeviceKind::vulkan);

}  // namespace

TEST_CASE("with a warm cache nothing is compiled") {
  CHECK(check_warm_cache_compiles_nothing(vulkan0).item<float>() == doctest::Approx(64 * std::cos(2.0)));
}

TEST_CASE("a cache of truncated entries gives right answers") {
  const ScratchFolder folder;
  if (current_step().empty()) {
    set_environment("NUMCORE_CACHE_DIR", folder.path());
    REQUIRE(passes_as_step("fill"));
    REQUIRE(folder.entries() > 0);
    for (const auto& entry : std::filesystem::directory_iterator(folder.path())) {
      std::filesystem::resize_file(entry, entry.file_size() / 2);
    }
  }
  CHECK(mixed_work(vulkan0).item<float>() == doctest::Approx(64 * std::cos(2.0)));
  CHECK(cache::activity().hits == 0);
}

TEST_CASE("warming reports progress and leaves its variants ready") {
  std::vector<std::size_t> steps;
  const cache::WarmReport report =
      cache::warm({.pattern = "*transpose*", .threads = 4, .progress = [&](const cache::Progress& progress) {
                     steps.push_back(100 * progress.total + progress.done);
                   }});
  CHECK(report.loaded == 5);
  CHECK(steps == std::vector<std::size_t>{501, 502, 503, 504, 505});

  std::vector<float> values(std::size_t{128} * 128);
  values[1] = 7;
  const Tensor x = tensor(values, {128, 128});
  const cache::Activity before = cache::activity();
  CHECK(contiguous(transpose(x)).to_vector<float>()[128] == 7);
  CHECK(cache::activity().hits + cache::activity().misses == before.hits + before.misses);
}

TEST_CASE("recorded variants of generated kernels can be warmed") {
  const DeviceScope on(vulkan0);
  const auto work = [] { return content(ElementwiseFunction({"x", "y"}, "x * y + 3")(ones({2, 3}), counting({3}))); };
  const ScratchFolder folder;
  if (current_step().empty()) {
    set_environment("NUMCORE_RECORD_KERNELS", folder.path("used.txt"));
    set_environment("RECORDED", folder.path("used.txt"));
    static_cast<void>(work());
    CHECK(passes_as_step("warm"));
    return;
  }
  CHECK(cache::warm({.variants = cache::read_variants(environment("RECORDED").value())}).skipped == 0);
  const std::size_t warmed = cache::loaded_variants().size();
  CHECK(work() == Content{f32, {2, 3}, {3, 4, 5, 3, 4, 5}});
  CHECK(cache::loaded_variants().size() == warmed);
}

TEST_CASE("warming skips what is not for this device and refuses nonsense") {
  const auto warm = [](std::vector<std::string> variants) { return cache::warm({.variants = std::move(variants)}); };
  const cache::WarmReport report = warm({"", "cuda/gemm_tensor_core.cu STAGES=3", "mine.cu", "mine.cu"});
  CHECK(report.loaded == 0);
  CHECK(report.skipped == 2);
  CHECK_ERROR(value, "NAME=VALUE", warm({"portable/map.h COMPUTE"}));
  CHECK_ERROR(compile, "transpose.h", warm({"portable/transpose.h BYTES=4 TILE=nonsense"}));
  CHECK_ERROR(value, "threads", cache::warm({.threads = 0}));
  CHECK_ERROR(io, "missing.txt", cache::read_variants("missing.txt"));
  const auto cancel = [](const cache::Progress&) { throw Error(ErrorKind::value, "enough"); };
  CHECK_ERROR(value, "enough", cache::warm({.pattern = "*transpose*", .threads = 1, .progress = cancel}));
  CHECK(cache::loaded_variants().size() == 1);
}

}  // namespace numcore::test
