// The kernel cache: whatever happens to it, it gives the right content or a miss.

#include "backend/gpu/disk_cache.hpp"

#include <sys/resource.h>

#include <csignal>
#include <fstream>

#include "child.hpp"
#include "environment.hpp"
#include "numcore/cache.hpp"
#include "support/support.hpp"

namespace numcore::test {
namespace {

namespace fs = std::filesystem;

struct Cache : ScratchFolder {
  Cache() {
    set_environment("NUMCORE_CACHE_DIR", path());
    cache::set_limit(std::uint64_t{1} << 30);
  }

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

TEST_CASE_FIXTURE(Cache, "a read-only cache serves what it has, to another user too") {
  gpu::CacheEntry{"old"}.write("content");
  using enum fs::perms;
  fs::permissions(only_file(), owner_read | group_read | others_read);
  fs::permissions(path(), all & ~(owner_write | group_write | others_write));
  CHECK(holds_in_child([] {
    constexpr uid_t nobody = 65534;
    if (::geteuid() == 0 && ::setuid(nobody) != 0) return false;  // Permissions do not bind root.
    gpu::CacheEntry{"new"}.write("more");
    return gpu::CacheEntry{"old"}.read() == "content" && !gpu::CacheEntry{"new"}.read() &&
           error_of(cache::clear).starts_with("io: cache::clear: cannot remove");
  }));
  fs::permissions(path(), owner_all);
  CHECK(entries() == 1);
}

TEST_CASE_FIXTURE(Cache, "a write that runs out of room leaves the old entry and nothing else") {
  const gpu::CacheEntry entry{"key"};
  entry.write("short");
  CHECK(holds_in_child([&] {
    const rlimit room{1000, 1000};
    if (std::signal(SIGXFSZ, SIG_IGN) == SIG_ERR || ::setrlimit(RLIMIT_FSIZE, &room) != 0) return false;
    entry.write(std::string(5000, 'x'));
    return entry.read() == "short";
  }));
  CHECK(entries() == 1);
}

TEST_CASE_FIXTURE(Cache, "over the limit, what was used longest ago goes first") {
  const std::string content(1000, 'x');
  cache::set_limit(3500);
  for (const char* key : {"a", "b", "c"}) gpu::CacheEntry{key}.write(content);
  REQUIRE(gpu::CacheEntry{"a"}.read());
  gpu::CacheEntry{"d"}.write(content);
  CHECK_FALSE(gpu::CacheEntry{"b"}.read());
  for (const char* key : {"a", "c", "d"}) CHECK(gpu::CacheEntry{key}.read());

  gpu::CacheEntry{"larger than the limit"}.write(std::string(4000, 'x'));
  CHECK(cache::usage().entries == 3);
  cache::set_limit(1500);
  CHECK(cache::usage().bytes == fs::file_size(only_file()));
  CHECK(gpu::CacheEntry{"d"}.read());
  cache::set_limit(0);
  CHECK(entries() == 0);
}

TEST_CASE_FIXTURE(Cache, "processes that fill and trim at once read right entries or none") {
  cache::set_limit(20000);
  const auto churn = [] {
    for (int round = 0; round < 200; ++round) {
      const std::string key = std::to_string(round % 40);
      const std::string content(1000, static_cast<char>('0' + round % 40));
      if (gpu::CacheEntry{key}.read().value_or(content) != content) return false;
      gpu::CacheEntry{key}.write(content);
    }
    return true;
  };
  for (int child = 0; child < 8; ++child) {
    if (::fork() == 0) ::_exit(churn() ? 0 : 1);
  }
  for (int status = 0; ::wait(&status) > 0;) CHECK(status == 0);
  CHECK(cache::usage().bytes <= 20000 + 8 * 20000 / 16);
  CHECK(std::cmp_equal(cache::usage().entries, entries()));
}

TEST_CASE_FIXTURE(Cache, "only numcore's files are removed, and partial ones only when they are stale") {
  const std::string hash(32, 'a');
  const auto long_ago = fs::file_time_type::clock::now() - std::chrono::hours(2);
  for (const std::string& name : {hash + ".kernel.backup", hash + "0.kernel", hash, std::string("my.kernel")}) {
    fs::last_write_time(write(name, "not numcore's"), long_ago);
  }
  fs::create_directory(path(hash + ".kernel"));
  fs::create_symlink(path("my.kernel"), path(std::string(32, 'b') + ".kernel"));
  const std::string in_progress = write(hash + ".partial", "half");
  fs::last_write_time(write(std::string(32, 'c') + ".partial", "half"), long_ago);
  gpu::CacheEntry{"key"}.write("content");
  CHECK(cache::usage().entries == 1);

  SUBCASE("by clearing") { cache::clear(); }
  SUBCASE("by trimming") { cache::set_limit(0); }
  CHECK(cache::usage().entries == 0);
  CHECK(entries() == 7);
  CHECK(fs::exists(in_progress));
}

}  // namespace
}  // namespace numcore::test
