// Hugging Face's .safetensors format: the length of a header, that header, and the tensors' bytes with no gaps.

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "core/arithmetic.hpp"
#include "core/format.hpp"
#include "core/tensor.hpp"
#include "io/archive.hpp"
#include "io/safetensors_header.hpp"
#include "numcore/interop.hpp"

namespace numcore::io {
namespace {

/// The format's own limit.
constexpr std::uint64_t longest_header = 100'000'000;
/// A smaller tensor is read, since a process can have only some tens of thousands of mappings.
constexpr std::uint64_t least_mapped = std::uint64_t{1} << 20;

/// In the order of `DType`.
constexpr std::array<std::string_view, all_dtypes.size()> type_names{"BOOL", "I8",  "I16", "I32",     "I64",    "U8",
                                                                     "U16",  "U32", "U64", "F16",     "BF16",   "F32",
                                                                     "F64",  "C64", "",    "F8_E4M3", "F8_E5M2"};

/// Nothing for a dtype that numcore lacks.
std::optional<StoredArray> array_of(const SafetensorsEntry& entry) {
  const auto* found = std::ranges::find(type_names, entry.dtype);
  if (found == type_names.end() || found->empty()) return std::nullopt;
  return StoredArray{.dtype = static_cast<DType>(found - type_names.begin()), .shape = entry.shape};
}

class SafetensorsReader final : public Archive::Reader {
 public:
  explicit SafetensorsReader(const std::filesystem::path& path) : Reader("open_safetensors", path) {
    FileReader reader(file);
    const auto length = reader.read_integer<std::uint64_t>("the header's length");
    if (length > longest_header)
      file.refuse(format("it is not a .safetensors file: its header would take {}", format_bytes(length)));
    SafetensorsHeader header = parse_safetensors_header(file, reader.read_text(length, "the header"));
    metadata = std::move(header.metadata);
    entries_ = std::move(header.entries);
    start_ = reader.offset();

    std::ranges::sort(entries_, {}, [](const SafetensorsEntry& entry) { return std::pair(entry.begin, entry.end); });
    std::uint64_t end = 0;
    for (const SafetensorsEntry& entry : entries_) {
      check(entry, std::exchange(end, entry.end));
      reader.require(entry.end, format("the data up to the end of '{}'", entry.name));
      add(entry.name);
    }
    if (end < reader.remaining()) file.refuse(format("{} bytes follow its last tensor", reader.remaining() - end));
  }

  [[nodiscard]] Tensor load(std::size_t position, const LoadOptions& options) const override {
    const SafetensorsEntry& entry = entries_[position];
    const std::optional<StoredArray> array = array_of(entry);
    if (!array) file.refuse(format("numcore has no dtype for the {} of '{}'", entry.dtype.substr(0, 16), entry.name));
    const Device device = device_of(options.device);
    const std::uint64_t offset = start_ + entry.begin;
    const std::uint64_t size = entry.end - entry.begin;
    // A bool's byte has to be made 0 or 1.
    if (options.mapped && device == Device() && size >= least_mapped && offset % size_of(array->dtype) == 0 &&
        array->dtype != bool_) {
      if (Tensor mapped = map(*array, offset, size); mapped.defined()) return mapped;
    }
    FileReader reader(file, offset);
    return read_elements(reader, *array, device);
  }

 private:
  void check(const SafetensorsEntry& entry, std::uint64_t expected_begin) const {
    if (entry.end < entry.begin) file.refuse(format("'{}' ends before it begins", entry.name));
    if (entry.begin != expected_begin) {
      file.refuse(format("'{}' {} the data before it", entry.name,
                         entry.begin < expected_begin ? "overlaps" : "leaves a gap after"));
    }
    if (const auto array = array_of(entry); array && array->bytes() != entry.end - entry.begin) {
      file.refuse(
          format("'{}' is given {} bytes, which is not the size of {}", entry.name, entry.end - entry.begin, *array));
    }
  }

  /// Each tensor has a private mapping of its own, so a write to it is seen nowhere else. Undefined if the file system
  /// cannot map.
  [[nodiscard]] Tensor map(const StoredArray& array, std::uint64_t offset, std::uint64_t size) const {
    std::byte last{};
    file.read_at(offset + size - 1, {&last, 1});  // Touching a page that has been cut off since would end the process.
    const std::uint64_t lead = offset % static_cast<std::uint64_t>(::sysconf(_SC_PAGESIZE));
    void* start = ::mmap(nullptr, lead + size, PROT_READ | PROT_WRITE, MAP_PRIVATE, file.descriptor(),
                         static_cast<off_t>(offset - lead));
    if (start == MAP_FAILED) return {};
    const std::shared_ptr<void> mapping(start, [length = lead + size](void* pages) { ::munmap(pages, length); });
    return from_blob(static_cast<std::byte*>(start) + lead, array.shape, array.dtype, {.deleter = [mapping] {}});
  }

  std::vector<SafetensorsEntry> entries_;
  std::uint64_t start_ = 0;
};

}  // namespace

Archive open_safetensors(const std::filesystem::path& path) {
  return Archive(std::make_shared<SafetensorsReader>(path));
}

void save_safetensors(const std::filesystem::path& path, const NamedTensors& tensors,
                      const SaveSafetensorsOptions& options) {
  // With the widest elements first, every tensor is aligned.
  std::vector<std::pair<std::string, Tensor>> ordered(tensors.begin(), tensors.end());
  std::ranges::stable_sort(ordered, std::greater(), [](const auto& one) { return size_of(one.second.dtype()); });
  SafetensorsHeader header{{}, options.metadata};
  std::uint64_t end = 0;
  for (const auto& [name, x] : ordered) {
    const std::string_view type = type_names[static_cast<std::size_t>(x.dtype())];
    if (type.empty())
      fail(ErrorKind::dtype, "save_safetensors: '{}': the format has no {}; save real(x) and imag(x)", path.string(),
           x.dtype());
    const std::uint64_t begin = std::exchange(end, end + static_cast<std::uint64_t>(x.size()) * size_of(x.dtype()));
    header.entries.push_back({name, std::string(type), x.shape(), begin, end});
  }
  std::string text = safetensors_header_text(header);
  const std::uint64_t length = round_up(8 + text.size(), 64) - 8;
  if (length > longest_header)
    fail(ErrorKind::value, "save_safetensors: the header would take {}, past the format's limit", format_bytes(length));
  text.resize(length, ' ');
  write_file("save_safetensors", path, [&](Write write) {
    write(std::as_bytes(std::span(&length, 1)));
    write(bytes_of(text));
    for (const auto& one : ordered) write(host_bytes(dense_on_host(one.second)));
  });
}

}  // namespace numcore::io
