// The kernel cache: whatever happens to it, it gives the right content or a miss.

#include "backend/gpu/disk_cache.hpp"

#include <fstream>

#include "child.hpp"
#include "environment.hpp"
#include "support/support.hpp"

namespace numcore::test {
namespace {

namespace fs = std::filesystem;

struct Cache : ScratchFolder {
  Cache() { set_environment("NUMCORE_CACHE_DIR", path()); }

  [[nodiscard]] fs::path only_file() const { return fs::directory_iterator(path())->path(); }
};

TEST_CASE_FIXTURE(Cache, "an entry is found by exactly its inputs") {
  const std::string content("binary\0content", 14);
  gpu::CacheEntry{"ab", "c"}.write(content);
  CHECK(gpu::CacheEntry{"ab", "c"}.read() == content);
  CHECK_FALSE(gpu::CacheEntry{"a", "bc"}.read());
  CHECK(entries() == 1);
}

TEST_CASE_FIXTURE(Cache, "a truncated or changed entry is a miss") {
  const gpu::CacheEntry entry{"key"};
  entry.write("some content");
  const std::string whole = read_bytes(only_file());
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string changed = whole;
    changed[at] ^= 1;
    for (const std::string& damaged : {changed, whole.substr(0, at)}) {
      std::ofstream(only_file(), std::ios::binary) << damaged;
      CHECK_FALSE(entry.read());
    }
  }
  entry.write("mended");
  CHECK(entry.read() == "mended");
}

TEST_CASE_FIXTURE(Cache, "a folder that cannot be written is a miss") {
  set_environment("NUMCORE_CACHE_DIR", write("a file", "") + "/below");
  const gpu::CacheEntry entry{"key"};
  entry.write("content");
  CHECK_FALSE(entry.read());
}

TEST_CASE_FIXTURE(Cache, "processes that write at once never show a partial entry") {
  const gpu::CacheEntry entry{"key"};
  const std::string content(100000, 'x');
  const auto write_and_read = [&] {
    for (int round = 0; round < 20; ++round) {
      entry.write(content);
      if (entry.read() != content) return false;
    }
    return true;
  };
  for (int child = 0; child < 8; ++child) {
    if (::fork() == 0) ::_exit(write_and_read() ? 0 : 1);
  }
  for (int status = 0; ::wait(&status) > 0;) CHECK(status == 0);
  CHECK(entries() == 1);
}

}  // namespace
}  // namespace numcore::test
