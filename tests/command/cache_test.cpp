// `numcore cache`.

#include "numcore/cache.hpp"
#include "gpu/environment.hpp"
#include "support/command.hpp"
#include "support/support.hpp"

namespace numcore::test {
namespace {

/// Points the cache at a folder of its own for a while.
struct OwnCache : ScratchFolder {
  OwnCache() { set_environment("NUMCORE_CACHE_DIR", path()); }
  ~OwnCache() { set_environment("NUMCORE_CACHE_DIR", outer); }

  std::string outer = cache::usage().folder;
};

TEST_CASE_FIXTURE(OwnCache, "cache shows and clears the entries") {
  static_cast<void>(write(std::string(32, '0') + ".kernel", "12345"));
  static_cast<void>(write("notes.txt", "mine"));
  CHECK(contains(run_numcore({"cache"}).out, path()));
  CHECK(contains(run_numcore({"cache", "show", "--json"}).out, R"("entries":1,"bytes":5,"limit":1073741824)"));
  CHECK(contains(run_numcore({"cache", "clear", "--json"}).out, R"("entries":0,"bytes":0)"));
  CHECK(entries() == 1);
  CHECK(run_numcore({"cache", "polish"}).status == 2);
}

TEST_CASE_FIXTURE(OwnCache, "cache warm loads what a file names") {
  const bool on_gpu = current_device().kind() != DeviceKind::cpu;
  const std::string file = write("used.txt", "portable/transpose.h BYTES=1 TILE=64\nportable/gather.h\n");
  const Reply reply = run_numcore({"cache", "warm", "--from", file, "--match", "*BYTES*", "--json"});
  CHECK(reply.status == 0);
  CHECK(contains(reply.out, on_gpu ? R"("loaded":1,"skipped":0)" : R"("loaded":0,"skipped":1)"));
  CHECK(run_numcore({"cache", "warm", "--match", "nothing"}).status == (on_gpu ? 1 : 0));
  CHECK(contains(run_numcore({"cache", "warm", "--from", path("missing")}).err, "io error"));
}

}  // namespace
}  // namespace numcore::test
