// Input past a stated limit is refused before memory is taken for it. The large files here are holes.

#include <sys/resource.h>
#include <unistd.h>

#include <fstream>

#include "expression/parser.hpp"
#include "support/support.hpp"

namespace numcore::test {
namespace {

constexpr std::uint64_t mebibyte = 1 << 20;

/// Leaves the process 32 MiB more than it has.
class Capped : public ScratchFolder {
 public:
  Capped() {
    std::uint64_t pages = 0;
    std::ifstream statistics("/proc/self/statm");
    for (int field = 0; field < 6; ++field) statistics >> pages;
    ::getrlimit(RLIMIT_DATA, &before_);
    const rlimit cap{pages * ::sysconf(_SC_PAGESIZE) + 32 * mebibyte, before_.rlim_max};
    REQUIRE(::setrlimit(RLIMIT_DATA, &cap) == 0);
  }
  ~Capped() { ::setrlimit(RLIMIT_DATA, &before_); }

  [[nodiscard]] std::filesystem::path file(std::string_view name, const std::string& start, std::uint64_t hole = 0,
                                           const std::string& end = "") const {
    std::filesystem::path made = write(name, start);
    std::filesystem::resize_file(made, start.size() + hole);
    std::ofstream(made, std::ios::binary | std::ios::app) << end;
    return made;
  }

 private:
  rlimit before_{};
};

std::string little_endian(std::uint64_t value, std::size_t bytes) {
  return {reinterpret_cast<const char*>(&value), bytes};
}

std::string npy_start(std::uint64_t header_bytes) {
  return std::string("\x93NUMPY\2\0", 8) + little_endian(header_bytes, 4);
}

std::string npy_of_shape(const std::string& shape) {
  const std::string header = "{'descr': '<f4', 'fortran_order': False, 'shape': (" + shape + "), }\n";
  return npy_start(header.size()) + header;
}

TEST_CASE_FIXTURE(Capped, "headers past their limits") {
  constexpr std::uint64_t size = 200 * mebibyte;
  CHECK_ERROR(io, "header", io::load(file("a.npy", npy_start(size), size)));
  CHECK_ERROR(io, "header", io::load(file("a.safetensors", little_endian(size, 8), size)));
  const std::string directory_end =
      "PK\5\6" + little_endian(0, 4) + little_endian(0x10001, 4) + little_endian(size, 4) + little_endian(0, 6);
  CHECK_ERROR(io, "directory", io::load(file("a.npz", "", size, directory_end)));
}

TEST_CASE_FIXTURE(Capped, "sizes that the file does not bear out") {
  CHECK_ERROR(io, "a.npy", io::load(file("a.npy", npy_of_shape("30000, 30000"))));
  CHECK_ERROR(io, "16", io::load(file("a.npy", npy_of_shape("1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1"), 4)));
  const std::string header = R"({"x":{"dtype":"U8","shape":[900000000],"data_offsets":[0,900000000]}})";
  CHECK_ERROR(io, "a.safetensors", io::load(file("a.safetensors", little_endian(header.size(), 8) + header)));
  CHECK_ERROR(io, "a.mtx", io::load(file("a.mtx", "%%MatrixMarket matrix array real general\n30000 30000\n1\n")));
  CHECK_ERROR(io, "a.mtx",
              io::load_sparse(file("a.mtx", "%%MatrixMarket matrix coordinate real general\n9 9 900000000\n1 1 1\n")));
}

TEST_CASE_FIXTURE(Capped, "a member that claims more than deflate can give") {
  io::save_npz(path("a.npz"), {{"x", zeros({100})}}, {.compressed = true});
  std::string bytes = read_bytes(path("a.npz"));
  bytes.replace(bytes.rfind("PK\1\2") + 24, 4, little_endian(900 * mebibyte, 4));
  CHECK_ERROR(io, "claims", io::load(write("a.npz", bytes)));
}

TEST_CASE_FIXTURE(Capped, "texts that are too long or too deep") {
  const std::uint64_t memory = backend_info(DeviceKind::cpu).devices.front().memory_bytes;
  CHECK_ERROR(memory, "a.csv", io::load(file("a.csv", std::string(5000, '1'), memory)));
  CHECK_ERROR(io, "a.cu", Source(file("a.cu", "", 300 * mebibyte)));
  const std::string nested = std::string(50'000, '(') + 'x' + std::string(50'000, ')');
  CHECK_ERROR(syntax, "deep", tool::parse(nested));
  CHECK_ERROR(syntax, "deep", ElementwiseFunction({"x"}, nested));
}

}  // namespace
}  // namespace numcore::test
