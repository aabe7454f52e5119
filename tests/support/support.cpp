#include "support/support.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <numeric>
#include <sstream>

namespace numcore::test {

namespace fs = std::filesystem;

bool operator==(const Content& a, const Content& b) {
  const auto same = [](double x, double y) { return x == y || (std::isnan(x) && std::isnan(y)); };
  return a.dtype == b.dtype && a.shape == b.shape && std::ranges::equal(a.values, b.values, same);
}

std::ostream& operator<<(std::ostream& stream, const Content& content) {
  constexpr std::size_t most_shown = 40;
  stream << content.dtype << content.shape;
  for (std::size_t i = 0; i < std::min(content.values.size(), most_shown); ++i) stream << ' ' << content.values[i];
  return stream;
}

Content content(const Tensor& x) { return {x.dtype(), x.shape(), x.to_vector<double>()}; }

Tensor counting(const Shape& shape, DType dtype) {
  std::vector<int> values(std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies<>()));
  std::iota(values.begin(), values.end(), 0);
  return tensor(values, shape, {.dtype = dtype});
}

std::vector<DType> supported_dtypes() {
  std::vector<DType> dtypes(all_dtypes.begin(), all_dtypes.end());
  std::erase_if(dtypes, [](DType dtype) { return !supports(current_device(), dtype); });
  return dtypes;
}

std::string error_of(const std::function<void()>& call) {
  const Result<void> result = attempt(call);
  return result ? "no error" : std::string(to_string(result.error().kind())) + ": " + result.error().what();
}

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

fs::path fixture(std::string_view relative) { return fs::path(NUMCORE_TESTS_FOLDER) / relative; }

std::string read_bytes(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  REQUIRE_MESSAGE(file.is_open(), path.string());
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

ScratchFolder::ScratchFolder() {
  std::string pattern = fs::temp_directory_path() / "numcore-test-XXXXXX";
  REQUIRE(mkdtemp(pattern.data()) != nullptr);
  folder_ = pattern;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

std::string ScratchFolder::write(std::string_view name, std::string_view bytes) const {
  std::ofstream(path(name), std::ios::binary) << bytes;
  return path(name);
}

std::ptrdiff_t ScratchFolder::entries() const { return std::distance(fs::directory_iterator(folder_), {}); }

}  // namespace numcore::test
