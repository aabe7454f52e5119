// The readers of files. What one of them accepts must come back the same when it is saved and read again.

#include <unistd.h>

#include <array>
#include <cstdlib>
#include <fstream>
#include <iterator>

#include "backend/gpu/disk_cache.hpp"
#include "numcore/numcore.hpp"
#include "targets.hpp"

namespace numcore::fuzz {
namespace {

namespace fs = std::filesystem;
using Seeds = std::vector<std::string>;

/// A folder for the life of the process, which is also its kernel cache.
struct Scratch {
  Scratch() {
    fs::create_directories(folder);
    ::setenv("NUMCORE_CACHE_DIR", folder.c_str(), 1);  // NOLINT(concurrency-mt-unsafe): no other thread reads it
  }
  ~Scratch() {
    std::error_code ignored;
    fs::remove_all(folder, ignored);
  }

  fs::path folder = fs::temp_directory_path() / ("numcore-fuzz-" + std::to_string(::getpid()));
};

fs::path path_of(std::string_view name) {
  static const Scratch scratch;
  return scratch.folder / name;
}

fs::path file_with(std::string_view name, const std::string& bytes) {
  fs::path path = path_of(name);
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}

std::string bytes_in(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

void require(bool holds, const char* fault) {
  if (!holds) throw std::logic_error(fault);
}

void check_round_trip(const Tensor& x, std::string_view name) {
  const Result<bool> is_same = attempt([&] {
    io::save(path_of(name), x);
    const Tensor again = io::load(path_of(name));
    return again.dtype() == x.dtype() && again.shape() == x.shape() &&
           all((again == x) | (isnan(again) & isnan(x))).item<bool>();
  });
  require(is_same.value_or(false), "what was loaded does not come back from a file");
}

Tensors samples() {
  const Tensor matrix = reshape(arange(6), {2, 3});
  return {matrix, astype(matrix, f16), astype(matrix, c64), matrix > 2, ones({}), zeros({0, 2})};
}

Seeds npy_seeds() {
  Seeds seeds;
  for (const Tensor& x : samples()) {
    io::save_npy(path_of("seed"), x);
    seeds.push_back(bytes_in(path_of("seed")));
  }
  const std::string header = "{'descr': '>u2', 'fortran_order': True, 'shape': (2, 2), }\n";
  seeds.push_back(std::string("\x93NUMPY\2\0", 8) + char(header.size()) + std::string(3, '\0') + header + "abcdefgh");
  return seeds;
}

Seeds archive_seeds(std::string_view name) {
  io::NamedTensors plain;
  for (const Tensor& x : samples()) plain.emplace("x" + std::to_string(plain.size()), x);
  io::NamedTensors packed;
  io::put(packed, "q", quantize(eye(4), WeightFormat::int4));
  io::put(packed, "p", sparse::prune_24(eye(4)));
  Seeds seeds;
  for (const io::NamedTensors& tensors : {plain, packed}) {
    io::save_all(path_of(name), tensors);
    seeds.push_back(bytes_in(path_of(name)));
  }
  return seeds;
}

Seeds npz_seeds() {
  Seeds seeds = archive_seeds("seed.npz");
  io::save_npz(path_of("seed"), {{"x", arange(20)}}, {.compressed = true});
  seeds.push_back(bytes_in(path_of("seed")));
  return seeds;
}

Seeds safetensors_seeds() {
  Seeds seeds = archive_seeds("seed.safetensors");
  io::save_safetensors(path_of("seed"), {{"x", ones({2}, {.dtype = bf16})}}, {.metadata = {{"format", "pt"}}});
  seeds.push_back(bytes_in(path_of("seed")));
  return seeds;
}

void read_archive(const io::Archive& archive) {
  static_cast<void>(archive.metadata());
  static_cast<void>(attempt([&] { return dequantize(io::load_quantized(archive, "q")); }));
  static_cast<void>(attempt([&] { return sparse::to_dense(io::load_pruned(archive, "p")); }));
  static_cast<void>(archive.load_all());
}

Seeds matrix_market_seeds() {
  return {"%%MatrixMarket matrix array real general\n% a comment\n2 2\n1\n2.5D-1\n-3\n4e2\n",
          "%%MatrixMarket matrix array complex hermitian\n2 2\n1 0\n2 3\n4 0\n",
          "%%MatrixMarket matrix array integer skew-symmetric\r\n3 3\r\n1\r\n2\r\n3\r\n",
          "%%MatrixMarket matrix coordinate real symmetric\n3 3 3\n1 1 1.5\n3 1 -2\n2 2 inf\n",
          "%%MatrixMarket matrix coordinate pattern general\n2 4 2\n1 4\n2 1\n"};
}

/// A valid file of a few bytes can have a billion empty rows, each of which takes memory.
bool may_have_many_rows(const std::string& text) {
  std::size_t digits = 0;
  for (const char letter : text + ' ') {
    const bool is_digit = letter >= '0' && letter <= '9';
    if (!is_digit && digits > 6 && digits < 16) return true;
    digits = is_digit ? digits + (digits > 0 || letter != '0' ? 1 : 0) : 0;
  }
  return false;
}

void read_matrix_market(const std::string& input) {
  const fs::path path = file_with("input.mtx", input);
  if (!io::is_sparse(path)) return check_round_trip(io::load_matrix_market(path), "copy.mtx");
  if (may_have_many_rows(input)) return;
  const sparse::Matrix a = io::load_sparse(path);
  require(all((a.row_indices() < a.shape()[0]) & (a.column_indices() < a.shape()[1])).item<bool>(),
          "an entry lies outside its matrix");
}

Seeds csv_seeds() {
  return {"1,2\n3,4.5\n", "\xEF\xBB\xBFsep=;\r\nmass;\"the \"\"cost\"\"\"\r\nkg;EUR\r\n1,5;1.234,5\r\nNA;\r\n",
          "A title\n\n# a comment\n  1   nan\t-inf\n 2e3 4 5\n",
          std::string("\xFF\xFE"
                      "1\0\t\0"
                      "2\0\n\0",
                      10)};
}

void read_csv(const std::string& input) {
  const fs::path path = file_with("input.csv", input);
  static_cast<void>(attempt([&] {
    return io::load_csv(path, {.decimal = ',', .skip_lines = 1, .columns = {{1, 0}}});
  }));
  const io::Table table = io::load_table(path);
  require(table.names.empty() || std::ssize(table.names) == table.values.shape()[1], "a column has no name");
  if (table.values.size() > 0) check_round_trip(table.values, "copy.csv");
}

/// Writes the one entry, and returns its file.
fs::path cache_entry() {
  const fs::path folder = path_of("");
  gpu::CacheEntry{"key"}.write("what a compiler gave");
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() == ".kernel") return entry.path();
  }
  throw std::logic_error("the cache has kept nothing");
}

/// The fuzzer can learn a checksum from the comparison, so another valid entry is no fault.
void read_cache_entry(const std::string& input) {
  static const fs::path path = cache_entry();
  const gpu::CacheEntry entry{"key"};
  std::ofstream(path, std::ios::binary) << input;
  if (const std::optional<std::string> content = entry.read()) {
    entry.write(*content);
    require(bytes_in(path) == input, "an entry was served that the cache would not have written");
  }
}

constexpr std::array targets{
    Target{"npy", npy_seeds,
           [](const std::string& input) { check_round_trip(io::load_npy(file_with("input", input)), "copy.npy"); }},
    Target{"npz", npz_seeds, [](const std::string& input) { read_archive(io::open_npz(file_with("input", input))); }},
    Target{"safetensors", safetensors_seeds,
           [](const std::string& input) { read_archive(io::open_safetensors(file_with("input", input))); }},
    Target{"matrix_market", matrix_market_seeds, read_matrix_market},
    Target{"csv", csv_seeds, read_csv},
    Target{"cache", [] { return Seeds{bytes_in(cache_entry())}; }, read_cache_entry},
};

}  // namespace

std::span<const Target> file_targets() { return targets; }

}  // namespace numcore::fuzz
