// Tensors in files. docs/files.md describes each format and its limits.
//
// A damaged file is an `io` error that names it and the cause. A file is written whole or not at all.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "numcore/lowbit.hpp"
#include "numcore/sparse/matrix.hpp"
#include "numcore/tensor.hpp"

namespace numcore::io {

struct LoadOptions {
  ByName by_name = {};
  std::optional<Device> device = {};  ///< By default the current device.
  /// Whether a large .safetensors tensor on the CPU may stay mapped to its file, which must then not be changed in
  /// place while the tensor lives. Writing to the tensor never changes the file.
  bool mapped = true;
};

// One tensor in a file.

/// Reads NumPy's .npy format: versions 1 to 3, either byte order, C or Fortran order.
[[nodiscard]] NUMCORE_API Tensor load_npy(const std::filesystem::path& path, const LoadOptions& options = {});
/// The format has no `bf16` or `f8*`, so those are a `dtype` error.
NUMCORE_API void save_npy(const std::filesystem::path& path, const Tensor& x);

/// Reads the array form of Matrix Market, in any symmetry, as a matrix of `f64`, `c128` or `i64`.
[[nodiscard]] NUMCORE_API Tensor load_matrix_market(const std::filesystem::path& path, const LoadOptions& options = {});
/// Writes a matrix, or a vector as one column, with every digit.
NUMCORE_API void save_matrix_market(const std::filesystem::path& path, const Tensor& x);

// A sparse matrix in a file.

/// Whether the suffix is .mtx, and the file has the coordinate form.
[[nodiscard]] NUMCORE_API bool is_sparse(const std::filesystem::path& path);
/// Reads Matrix Market, in any field and symmetry, as a CSR of `f64` or `c128`. Duplicates add. Of the array form it
/// keeps what is not zero.
[[nodiscard]] NUMCORE_API sparse::Matrix load_sparse(const std::filesystem::path& path,
                                                     const LoadOptions& options = {});
/// Writes the coordinate form, with every stored entry and every digit.
NUMCORE_API void save_matrix_market(const std::filesystem::path& path, const sparse::Matrix& a);

// Delimited text.

/// What is not given is worked out from the file. Where that is ambiguous, an error names the line and the option.
struct CsvOptions {
  ByName by_name = {};
  std::optional<char> separator = {};  ///< A space stands for any run of spaces and tabs.
  std::optional<char> decimal = {};    ///< '.' or ','. The other may then group thousands.
  std::optional<Int> skip_lines = {};  ///< How many lines of the file come before the numbers.
  /// The columns to keep, from 0, in this order. The others may hold anything.
  std::optional<std::vector<std::int64_t>> columns = {};
  std::vector<std::string> missing = {};  ///< Further cells that mean NaN, such as "?" or "-999".
  std::optional<Device> device = {};
};

struct Table {
  Tensor values;                   ///< A matrix of `f64`, with NaN for an empty cell.
  std::vector<std::string> names;  ///< One for each column, or none if there is no header.
};

[[nodiscard]] NUMCORE_API Table load_table(const std::filesystem::path& path, const CsvOptions& options = {});
/// The values alone.
[[nodiscard]] NUMCORE_API Tensor load_csv(const std::filesystem::path& path, const CsvOptions& options = {});

struct SaveCsvOptions {
  ByName by_name = {};
  std::optional<char> separator = {};   ///< By default a tab for .tsv, .txt and .dat, and else a comma.
  std::vector<std::string> names = {};  ///< A header, with one for each column.
};

/// Writes a real matrix, or a vector as one column, with every digit.
NUMCORE_API void save_csv(const std::filesystem::path& path, const Tensor& x, const SaveCsvOptions& options = {});

// Several tensors in a file.

using NamedTensors = std::map<std::string, Tensor, std::less<>>;
using Metadata = std::map<std::string, std::string, std::less<>>;

/// An open file of named tensors, of which only the index has been read: a cheap handle that threads may share.
class NUMCORE_API Archive {
 public:
  struct Reader;
  explicit Archive(std::shared_ptr<const Reader> reader) noexcept : reader_(std::move(reader)) {}
  /// A move copies, so that no handle is ever empty.
  Archive(const Archive&) = default;
  Archive& operator=(const Archive&) = default;
  ~Archive() = default;

  /// Sorted.
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] bool contains(std::string_view name) const;
  /// Empty for a .npz file.
  [[nodiscard]] Metadata metadata() const;

  /// A name that it does not have is an `io` error.
  [[nodiscard]] Tensor load(std::string_view name, const LoadOptions& options = {}) const;
  [[nodiscard]] NamedTensors load_all(const LoadOptions& options = {}) const;

 private:
  std::shared_ptr<const Reader> reader_;
};

/// Opens a zip archive of .npy files, stored or deflated, or a .safetensors file.
[[nodiscard]] NUMCORE_API Archive open_npz(const std::filesystem::path& path);
[[nodiscard]] NUMCORE_API Archive open_safetensors(const std::filesystem::path& path);

struct SaveNpzOptions {
  ByName by_name = {};
  bool compressed = false;
};

NUMCORE_API void save_npz(const std::filesystem::path& path, const NamedTensors& tensors,
                          const SaveNpzOptions& options = {});

struct SaveSafetensorsOptions {
  ByName by_name = {};
  Metadata metadata = {};
};

/// The format has every dtype but `c128`.
NUMCORE_API void save_safetensors(const std::filesystem::path& path, const NamedTensors& tensors,
                                  const SaveSafetensorsOptions& options = {});

// Packed weights among those. Each is three tensors, whose names are its own with a dot and a word after it.

NUMCORE_API void put(NamedTensors& tensors, std::string_view name, const QuantizedMatrix& w);
NUMCORE_API void put(NamedTensors& tensors, std::string_view name, const sparse::PrunedMatrix& w);
[[nodiscard]] NUMCORE_API QuantizedMatrix load_quantized(const Archive& archive, std::string_view name,
                                                         const LoadOptions& options = {});
[[nodiscard]] NUMCORE_API sparse::PrunedMatrix load_pruned(const Archive& archive, std::string_view name,
                                                           const LoadOptions& options = {});

// By the file's suffix, in any letter case: .npy, .npz, .safetensors, .mtx, or for text .csv, .tsv, .txt or .dat.

/// An archive must hold just one tensor. A file with any other suffix is read, or written, as .npy.
[[nodiscard]] NUMCORE_API Tensor load(const std::filesystem::path& path, const LoadOptions& options = {});
NUMCORE_API void save(const std::filesystem::path& path, const Tensor& x);

/// Whether the suffix is that of an archive. The next two take no other.
[[nodiscard]] NUMCORE_API bool is_archive(const std::filesystem::path& path);
[[nodiscard]] NUMCORE_API Archive open(const std::filesystem::path& path);
NUMCORE_API void save_all(const std::filesystem::path& path, const NamedTensors& tensors);

}  // namespace numcore::io
