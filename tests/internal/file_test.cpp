// Writing a file whole or not at all, when the write itself fails.

#include "io/file.hpp"

#include <sys/resource.h>

#include <csignal>

#include "support/support.hpp"

namespace numcore::test {
namespace {

/// Makes writes fail past `bytes` in any file, as they do on a full disk.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit{bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }
  FileSizeLimit(const FileSizeLimit&) = delete;
  FileSizeLimit& operator=(const FileSizeLimit&) = delete;

 private:
  void (*handler_)(int);
  rlimit before_{};
};

TEST_CASE("a write that fails half way leaves the older file and no other") {
  const ScratchFolder folder;
  const std::string path = folder.write("data", "precious");
  // The first size fails only when the buffer is flushed; the second while writing.
  for (const std::size_t size : {200, 1000000}) {
    const std::vector<std::byte> bytes(size);
    const std::string error = error_of([&] {
      const FileSizeLimit limit(100);
      io::write_file("test", path, {bytes});
    });
    CHECK(error == "io: test: '" + path + "': File too large");
    CHECK(read_bytes(path) == "precious");
    CHECK(folder.entries() == 1);
  }
}

}  // namespace
}  // namespace numcore::test
