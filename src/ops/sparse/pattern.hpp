// Where the entries of a sparse matrix are. A pattern never changes, so matrices share it and all that follows from it.
//
// It speaks of rows. A CSC has the pattern of its transpose.
#pragma once

#include <cstdint>
#include <memory>

#include "numcore/tensor.hpp"
#include "ops/sparse/lazy.hpp"

namespace numcore::sparse {

class Pattern;
using SharedPattern = std::shared_ptr<const Pattern>;

/// Entries that have been put in another order.
struct Reordering {
  SharedPattern pattern;
  Tensor sources;  ///< Where each was before.
};

class Pattern {
 public:
  /// Either way of saying which row an entry is in may be undefined. The indices may have any integer dtype.
  struct Arrays {
    Tensor pointers = {};
    Tensor rows = {};
    Tensor columns;
  };

  /// Nothing is checked, and the arrays are kept.
  Pattern(std::int64_t height, std::int64_t width, const Arrays& arrays);

  [[nodiscard]] static DType index_type_for(std::int64_t height, std::int64_t width, std::int64_t size) noexcept;

  [[nodiscard]] std::int64_t height() const noexcept { return height_; }
  [[nodiscard]] std::int64_t width() const noexcept { return width_; }
  [[nodiscard]] std::int64_t size() const { return given_.columns.size(); }
  [[nodiscard]] DType index_type() const { return given_.columns.dtype(); }
  [[nodiscard]] Device device() const { return given_.columns.device(); }

  [[nodiscard]] const Tensor& columns() const noexcept { return given_.columns; }
  [[nodiscard]] const Tensor& rows() const;
  [[nodiscard]] const Tensor& pointers() const;
  /// The most entries in a row.
  [[nodiscard]] std::int64_t longest() const;
  /// Those of a `SparseProduct`.
  [[nodiscard]] const Tensor& tiles() const;
  [[nodiscard]] const Reordering& transposed() const;

  /// The same pattern on `device`, with its pointers or with its rows, and with nothing that has been worked out.
  [[nodiscard]] SharedPattern compressed_on(Device device) const;
  [[nodiscard]] SharedPattern listed_on(Device device) const;

 private:
  std::int64_t height_;
  std::int64_t width_;
  Arrays given_;
  Lazy<Tensor> rows_;
  Lazy<Tensor> pointers_;
  Lazy<std::int64_t> longest_;
  Lazy<Tensor> tiles_;
  Lazy<Reordering> transposed_;
};

/// A vector without its first element, and without its last.
[[nodiscard]] Tensor but_first(const Tensor& x);
[[nodiscard]] Tensor but_last(const Tensor& x);

/// Zero, and then the running sums of `lengths`, in their dtype.
[[nodiscard]] Tensor pointers_from(const Tensor& lengths);
/// For each of the `size` entries that `pointers` share out from zero, its row, in their dtype.
[[nodiscard]] Tensor rows_from(const Tensor& pointers, std::int64_t size);

}  // namespace numcore::sparse
