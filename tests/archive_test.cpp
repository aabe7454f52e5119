// .npz and .safetensors files. tests/interop has them against NumPy and the safetensors package.

#include <random>

#include "support/support.hpp"

namespace numcore::test {
namespace {

std::string safetensors(const std::string& header, std::size_t data_bytes) {
  const std::uint64_t length = header.size();
  return std::string(reinterpret_cast<const char*>(&length), sizeof(length)) + header + std::string(data_bytes, '\0');
}

std::string entry(const std::string& name, const std::string& shape, int begin, int end,
                  const std::string& dtype = "U8") {
  return '"' + name + R"(":{"dtype":")" + dtype + R"(","shape":[)" + shape + R"(],"data_offsets":[)" +
         std::to_string(begin) + "," + std::to_string(end) + "]}";
}

io::NamedTensors samples() {
  return {{"layer.0/é", transpose(counting({3, 700}))},
          {"flags", counting({5}) > 1},
          {"none", zeros({0, 2}, {.dtype = i16})},
          {"one", full({}, -7)}};
}

TEST_CASE("named tensors come back as they were saved") {
  const ScratchFolder folder;
  io::save_npz(folder.path("stored.npz"), samples());
  io::save_npz(folder.path("deflated.NPZ"), samples(), {.compressed = true});
  io::save_safetensors(folder.path("a.safetensors"), samples(), {.metadata = {{"note", "a \"b\"\n"}}});
  for (const char* file : {"stored.npz", "deflated.NPZ", "a.safetensors"}) {
    const io::Archive archive = io::open(folder.path(file));
    CHECK(archive.names() == std::vector<std::string>{"flags", "layer.0/é", "none", "one"});
    for (const auto& [name, x] : archive.load_all()) CHECK(content(x) == content(samples().at(name)));
    CHECK_ERROR(io, "no tensor 'two' among its 4: 'flags'", archive.load("two"));
    CHECK_ERROR(io, "name one", io::load(folder.path(file)));
  }
  CHECK(io::open(folder.path("a.safetensors")).metadata() == io::Metadata{{"note", "a \"b\"\n"}});
  CHECK(read_bytes(folder.path("deflated.NPZ")).size() < read_bytes(folder.path("stored.npz")).size());
}

TEST_CASE("what a format cannot hold is refused before anything is written") {
  const ScratchFolder folder;
  CHECK_ERROR(dtype, "has no bf16",
              io::save_npz(folder.path("a.npz"), {{"a", ones({1})}, {"b", ones({1}, {.dtype = bf16})}}));
  CHECK_ERROR(dtype, "has no c128",
              io::save(folder.path("a.safetensors"), ones({1}, {.dtype = c128, .device = Device()})));
  CHECK_ERROR(value, "UTF-8", io::save_all(folder.path("a.safetensors"), {{"\xFF", ones({1})}}));
  CHECK_ERROR(value, "__metadata__", io::save_all(folder.path("a.safetensors"), {{"__metadata__", ones({1})}}));
  CHECK_ERROR(value, "only .npz", io::save_all(folder.path("a.npy"), {}));
  CHECK(folder.entries() == 0);
}

TEST_CASE("a mapped tensor is its own, and outlives its file") {
  const ScratchFolder folder;
  const std::string path = folder.path("large.safetensors");
  io::save(path, counting({1 << 19}));
  const std::size_t before = memory_stats(Device()).bytes_in_use;
  const Tensor mapped = io::load(path, {.device = Device()});
  CHECK(memory_stats(Device()).bytes_in_use == before);
  mapped(0).assign(9);
  CHECK(io::load(path)(0).item<float>() == 0);
  const Tensor copied = io::load(path, {.device = Device(), .mapped = false});
  CHECK(memory_stats(Device()).bytes_in_use > before);

  io::save(path, zeros({1 << 19}));
  CHECK(mapped(-1).item<float>() == (1 << 19) - 1);
  const io::Archive archive = io::open(path);
  std::filesystem::resize_file(path, 5000);
  CHECK_ERROR(io, "shrank", archive.load("arr_0"));
}

TEST_CASE("a safetensors header that lies is refused") {
  const auto open = [](const std::string& entries, std::size_t bytes) {
    return io::open_safetensors(ScratchFolder().write("x", safetensors("{" + entries + "}", bytes)));
  };
  const std::string first = entry("a", "4", 0, 4) + ",";
  CHECK(open(first + entry("b", "1", 4, 6, "F4"), 6).load("a").shape() == Shape{4});
  CHECK_ERROR(io, "no dtype for the F4", open(first + entry("b", "1", 4, 6, "F4"), 6).load("b"));
  CHECK_ERROR(io, "'b' overlaps", open(first + entry("b", "4", 2, 6), 6));
  CHECK_ERROR(io, "gap", open(first + entry("b", "1", 5, 6), 6));
  CHECK_ERROR(io, "two tensors named 'a'", open(first + entry("a", "2", 4, 6), 6));
  CHECK_ERROR(io, "2 bytes follow", open(entry("a", "4", 0, 4), 6));
  CHECK_ERROR(io, "cut short", open(entry("a", "4", 0, 4), 3));
  CHECK_ERROR(io, "not the size", open(entry("a", "4611686018427387905, 4", 0, 4), 4));
  CHECK_ERROR(io, "malformed at 'shape'", open(entry("a", "-4", 0, 4), 4));
  CHECK_ERROR(io, "malformed", open("\"a\":" + std::string(100000, '['), 0));
  CHECK_ERROR(io, "no data_offsets", open(R"("a":{"dtype":"U8","shape":[]})", 1));
}

TEST_CASE("a damaged archive gives an error or its own values") {
  const ScratchFolder folder;
  const Tensor x = counting({40}, i16);
  std::mt19937 random(11);
  for (const bool compressed : {false, true}) {
    io::save_npz(folder.path("good.npz"), {{"x", x}}, {.compressed = compressed});
    const std::string good = read_bytes(folder.path("good.npz"));
    for (std::size_t at = 0; at < good.size(); ++at) {
      CHECK_ERROR(io, "bad.npz", io::load(folder.write("bad.npz", good.substr(0, at))));
      std::string bad = good;
      bad[at] = static_cast<char>(bad[at] ^ (1 + random() % 255));
      const std::string error = error_of([&] { CHECK(content(io::load(folder.write("bad.npz", bad))) == content(x)); });
      CHECK_MESSAGE((error == "no error" || error.starts_with("io: ")), error);
    }
  }
}

TEST_CASE("a large array in Fortran order passes through a small buffer") {
  const ScratchFolder folder;
  const Tensor x = arange(5'000'000, {.dtype = i32, .device = Device()});
  io::save_npy(folder.path("a.npy"), reshape(x, {5, 1'000'000}));
  std::string bytes = read_bytes(folder.path("a.npy"));
  bytes.replace(bytes.find("False"), 28, "True, 'shape': (1000000, 5) ");
  const Tensor loaded = io::load_npy(folder.write("a.npy", bytes));
  CHECK(all(reshape(transpose(loaded.to("cpu")), -1) == x).item<bool>());
}

}  // namespace
}  // namespace numcore::test
