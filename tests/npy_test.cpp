// Reading and writing .npy files. Those under numpy/ were written by NumPy, through numpy/generate.py.

#include <complex>
#include <random>

#include "support/support.hpp"

namespace numcore::test {
namespace {

namespace fs = std::filesystem;

Tensor load_fixture(const std::string& name) { return io::load_npy(fixture("numpy/" + name + ".npy")); }

std::string npy(const std::string& dictionary, const std::string& data) {
  return std::string("\x93NUMPY\x01\x00", 8) + static_cast<char>(dictionary.size()) + '\0' + dictionary + data;
}

std::string claiming(const std::string& type, const std::string& shape,
                     const std::string& data = std::string(24, '\0')) {
  return npy("{'descr': " + type + ", 'fortran_order': False, 'shape': " + shape + ", }\n", data);
}

Tensor load_bytes(const std::string& bytes) { return io::load_npy(ScratchFolder().write("given.npy", bytes)); }

TEST_CASE("NumPy's files load in each version, byte order and memory order") {
  for (const char* name : {"plain", "version_2", "version_3", "big_endian_fortran"}) {
    INFO(name);
    CHECK(content(load_fixture(name)) == content(counting({2, 3, 4})));
    CHECK(load_fixture(name).is_contiguous());
  }
  CHECK(content(load_fixture("scalar")) == Content{i16, {}, {-2}});
  CHECK(content(load_fixture("vector")) == Content{bool_, {2}, {1, 0}});
  CHECK(load_fixture("big_endian_complex").item<std::complex<float>>() == std::complex<float>(1, -2));
}

TEST_CASE("a saved file is byte for byte what NumPy writes") {
  const ScratchFolder folder;
  for (const std::string name : {"plain", "scalar", "vector"}) {
    io::save_npy(folder.path("saved.npy"), load_fixture(name));
    CHECK(read_bytes(folder.path("saved.npy")) == read_bytes(fixture("numpy/" + name + ".npy")));
  }
}

TEST_CASE("every dtype of the format survives a round trip, from any layout") {
  const ScratchFolder folder;
  const std::string path = folder.path("x.npy");
  for (const DType dtype : supported_dtypes()) {
    for (const Tensor& x : {flip(transpose(counting({3, 5}, dtype)), 0), counting({2, 0}, dtype)}) {
      if (dtype == bf16 || dtype == f8e4m3 || dtype == f8e5m2) {
        CHECK_ERROR(dtype, "f32", io::save_npy(path, x));
        continue;
      }
      io::save_npy(path, x);
      const Tensor loaded = io::load_npy(path);
      CHECK(loaded.dtype() == dtype);
      CHECK(content(real(loaded)) == content(real(x)));
    }
  }
  CHECK(io::load_npy(path, {.device = "cpu"}).device() == Device());
}

TEST_CASE("other writers' spellings load") {
  const Content expected{u8, {2}, {65, 66}};
  CHECK(content(load_bytes(npy(R"({"shape":(2,),"fortran_order":False,"descr":"u1"})", "AB"))) == expected);
  CHECK(content(load_bytes(claiming("'|u1'", "( 2L , )", "AB"))) == expected);
  CHECK(content(load_bytes(claiming("'<u1'", "(2,)", "AB") + claiming("'<f4'", "(6,)"))) == expected);
  CHECK(sum(load_bytes(claiming("'|b1'", "(3,)", std::string("\xFF\x02\x00", 3)))).item<int>() == 2);
}

TEST_CASE("a damaged file is an io error that names the file and the cause") {
  const std::string good = claiming("'<f4'", "(2, 3)");
  const std::vector<std::pair<std::string, std::string>> files{
      {"", "empty"},
      {"1.0,2.0\n3.0,4.0\n", "not a .npy file"},
      {"PK\x03\x04 and so on", ".npz"},
      {good.substr(0, 6) + '\x09' + good.substr(7), "version 9.0"},
      {std::string("\x93NUMPY\x02\x00\xFF\xFF\xFF\xFF", 12), "4.0 GiB"},
      {npy("{'descr': '<f4', 'fortran_order': False}", ""), "no 'shape'"},
      {claiming("'<f4'", "(6,), 'shape': (6,)"), "only once"},
      {claiming("'<f4'", "(-2, -3)"), "an extent"},
      {claiming("'<f4'", "(18446744073709551622,)"), "an extent"},
      {claiming("'<f4'", "(2 3)"), "','"},
      {claiming("'<f4'", "(4294967296, 4294967296)"), "too large"},
      {claiming("'<f4'", "(1000000000000000,)"), "only 24 are left"},
      {claiming("'<f4'", "(5,)"), "4 bytes follow"},
      {claiming("'<f4'", "(1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,6)"), "more than 16 axes"},
      {claiming("'|O'", "(3,)"), "Python objects"},
      {claiming("'<U3'", "(2,)"), "'U3'"},
      {claiming("[('x', '<f4'), ('y', '<i4')]", "(3,)"), "structured"},
  };
  const std::uint64_t before = memory_stats("cpu").bytes_in_use;
  reset_peak_memory("cpu");
  for (const auto& file : files) {
    CHECK_ERROR(io, file.second, load_bytes(file.first));
    CHECK_ERROR(io, "given.npy", load_bytes(file.first));
  }
  CHECK(memory_stats("cpu").peak_bytes_in_use < before + 4096);
  CHECK_ERROR(io, "No such file", load_fixture("absent"));
  CHECK_ERROR(io, "folder", io::load_npy(fixture("numpy")));
}

TEST_CASE("a file cut anywhere is refused, and a changed header byte never does worse than that") {
  const std::string good = read_bytes(fixture("numpy/plain.npy"));
  for (std::size_t length = 0; length < good.size(); ++length) CHECK_ERROR(io, "", load_bytes(good.substr(0, length)));
  std::mt19937 engine(7);
  for (int trial = 0; trial < 300; ++trial) {
    std::string changed = good;
    changed[engine() % 80] = static_cast<char>(engine());
    const Result<Tensor> loaded = attempt([&] { return load_bytes(changed); });
    CHECK((loaded ? loaded.value().size() == 24 : loaded.error().kind() == ErrorKind::io));
  }
}

TEST_CASE("a save that fails leaves nothing behind, and an older file as it was") {
  const ScratchFolder folder;
  const std::string old = folder.write("old.npy", "precious");
  CHECK_ERROR(io, "absent/x.npy", io::save_npy(folder.path("absent/x.npy"), ones({2})));
  CHECK_ERROR(io, "directory", io::save_npy(folder.path(), ones({2})));
  CHECK_ERROR(memory, "", io::save_npy(old, broadcast_to(ones({}), {1000000000, 1000000})));
  CHECK(read_bytes(old) == "precious");
  CHECK(folder.entries() == 1);
}

TEST_CASE("saving over a link replaces its target, which keeps its permissions") {
  const ScratchFolder folder;
  const std::string target = folder.write("target.npy", "old");
  const fs::perms owner_only = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(target, owner_only);
  fs::create_symlink(target, folder.path("link.npy"));
  io::save_npy(folder.path("link.npy"), counting({3}));
  CHECK(content(io::load_npy(target)) == content(counting({3})));
  CHECK(fs::status(target).permissions() == owner_only);
  CHECK(folder.entries() == 2);
}

}  // namespace
}  // namespace numcore::test
