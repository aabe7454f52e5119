// The profiler.

#include "numcore/profile.hpp"

#include <algorithm>
#include <cstdlib>
#include <thread>

#include "support/support.hpp"

namespace numcore::test {
namespace {

std::int64_t launches_in(const Profile& profile) {
  std::int64_t launches = 0;
  for (const Profile::Total& total : profile.totals) launches += total.launches;
  return launches;
}

TEST_CASE("a profile counts each kernel's launches and bytes") {
  const Tensor x = ones({100, 50});
  const Tensor row = ones({50});
  const Profiler profiler;
  CHECK(profiler.profile().totals.empty());
  for (int i = 0; i < 3; ++i) static_cast<void>(x + broadcast_to(row, {100, 50}));
  static_cast<void>(x.clone());

  const Profile profile = profiler.profile();
  REQUIRE(profile.totals.size() == 2);
  CHECK(profile.totals[0].seconds >= profile.totals[1].seconds);
  const auto map = std::ranges::find(profile.totals, "map", &Profile::Total::kernel);
  REQUIRE(map != profile.totals.end());
  CHECK((map->device == current_device() && map->launches == 3 && map->untimed_launches == 0));
  CHECK(map->bytes == 3 * 4 * (5000 + 50 + 5000));

  REQUIRE(profile.launches.size() == 4);
  CHECK((profile.launches[3].kernel == "copy" && profile.launches[3].bytes == 2 * 4 * 5000));
  double seconds = 0;
  for (std::size_t i = 0; i < 3; ++i) {
    const Profile::Launch& launch = profile.launches[i];
    seconds += launch.seconds;
    CHECK(launch.start_seconds + launch.seconds <= profile.launches[i + 1].start_seconds + 1e-6);
  }
  CHECK(seconds == doctest::Approx(map->seconds).scale(0));
}

TEST_CASE("profilers nest, see only their own thread, and keep only so many launches") {
  const Tensor x = ones({4});
  const Profiler outer;
  x += 1;
  {
    const Profiler inner({.max_launches = 5});
    for (int i = 0; i < 600; ++i) x += 1;
    std::thread([&] { x += 1; }).join();
    const Profile profile = inner.profile();
    CHECK((launches_in(profile) == 600 && profile.launches.size() == 5 && profile.unlisted_launches == 595));
  }
  CHECK(outer.profile().launches.size() == 601);
  CHECK(sum(x).item<int>() == 4 * 603);
  CHECK_ERROR(value, "max_launches", Profiler({.max_launches = -1}));
}

TEST_CASE("a profile is shown as a table and as a trace") {
  const Profile profile{.totals = {{Device(), "gemm", 2, 3e-3, 3 << 20}, {Device(), "map", 4, 1e-3, 512, 2}},
                        .launches = {{Device(), "a\"b", "X=1", 7, 1e-3, 2.5e-6, 64}}};
  CHECK(to_string(profile) ==
        "kernel  device    launches       time   share       each      bytes     GB/s\n"
        "gemm    cpu              2    3.00 ms   75.0%    1.50 ms    3.0 MiB      1.0\n"
        "map     cpu              4    1.00 ms   25.0%  500.00 us      512 B      0.0\n"
        "all                      6    4.00 ms  100.0%    1.00 ms    3.0 MiB      0.5\n"
        "2 of the launches have no time: nothing waited for them, or their device could not tell it\n");
  const std::string trace = to_chrome_trace(profile);
  CHECK(contains(trace, R"("ph":"X","name":"a\u0022b","pid":1,"tid":7,"ts":1000.000,"dur":2.500,"args":{"bytes":64,)"));

  const ScratchFolder folder;
  save_chrome_trace(folder.path("trace.json"), profile);
  CHECK(read_bytes(folder.path("trace.json")) == trace);
  CHECK_ERROR(io, "save_chrome_trace", save_chrome_trace(folder.path("missing/trace.json"), profile));
  CHECK(folder.entries() == 1);
}

TEST_CASE("NUMCORE_PROFILE reports on a whole process") {
  const ScratchFolder folder;
  const auto errors_with = [&](const std::string& value) {
    const std::string command = "NUMCORE_PROFILE='" + value + "' '" +
                                std::filesystem::read_symlink("/proc/self/exe").string() +
                                "' '-tc=profilers nest*' >/dev/null 2>'" + folder.path("errors") + "'";
    CHECK(std::system(command.c_str()) == 0);  // NOLINT(bugprone-command-processor,concurrency-mt-unsafe)
    return read_bytes(folder.path("errors"));
  };
  CHECK_FALSE(contains(errors_with("0"), "launches"));
  const std::string table = errors_with("1");
  CHECK(contains(table, " 604 "));  // The filling, the additions of both threads, and a cast.
  CHECK_FALSE(contains(table, "no time"));
  CHECK_FALSE(contains(errors_with(folder.path("trace.json")), "launches"));
  CHECK(read_bytes(folder.path("trace.json")).ends_with("}}\n]}\n"));
  CHECK(contains(errors_with(folder.path("missing/trace.json")), "NUMCORE_PROFILE: save_chrome_trace"));
}

}  // namespace
}  // namespace numcore::test
