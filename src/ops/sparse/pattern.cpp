#include "ops/sparse/pattern.hpp"

#include <limits>

#include "backend/sparse_primitives.hpp"
#include "numcore/create.hpp"
#include "numcore/operators.hpp"
#include "numcore/reduce.hpp"
#include "numcore/shape.hpp"
#include "numcore/sort.hpp"
#include "ops/apply.hpp"
#include "ops/gather.hpp"

namespace numcore::sparse {
namespace {

constexpr const char* operation = "sparse";

/// For each of `count` numbers from zero, how many of `places` are at most that.
Tensor running_counts(const Tensor& places, std::int64_t count) {
  const CreateOptions like_places{.dtype = places.dtype(), .device = places.device()};
  const Tensor counts = new_filled(operation, {count}, 0, places.dtype(), places.device());
  scatter_into(operation, Combine::sum, counts, places, broadcast_to(ones({}, like_places), places.shape()), 0);
  return cumsum(counts, {.dtype = places.dtype()});
}

}  // namespace

Tensor but_first(const Tensor& x) { return x(slice(1, {})); }
Tensor but_last(const Tensor& x) { return x(slice({}, -1)); }

Tensor pointers_from(const Tensor& lengths) {
  Tensor pointers = new_tensor(operation, {lengths.size() + 1}, lengths.dtype(), lengths.device());
  fill(operation, pointers(0), 0);
  apply(Scan{Reducer::sum, i64, lengths, 0, but_first(pointers)});
  return pointers;
}

Tensor rows_from(const Tensor& pointers, std::int64_t size) {
  return but_last(running_counts(but_first(pointers), size + 1));
}

Pattern::Pattern(std::int64_t height, std::int64_t width, const Arrays& arrays) : height_(height), width_(width) {
  const Untraced constant;
  const DType dtype = index_type_for(height, width, arrays.columns.size());
  const auto kept = [&](const Tensor& x) { return x.defined() ? contiguous(in_dtype(operation, x, dtype)) : x; };
  given_ = {kept(arrays.pointers), kept(arrays.rows), kept(arrays.columns)};
}

DType Pattern::index_type_for(std::int64_t height, std::int64_t width, std::int64_t size) noexcept {
  // The kernels keep the greatest i32 for what lies past the end.
  return std::max({height, width, size}) < std::numeric_limits<std::int32_t>::max() ? i32 : i64;
}

const Tensor& Pattern::rows() const {
  return given_.rows.defined() ? given_.rows : rows_.get([&] { return rows_from(given_.pointers, size()); });
}

const Tensor& Pattern::pointers() const {
  if (given_.pointers.defined()) return given_.pointers;
  return pointers_.get([&] { return running_counts(given_.rows + 1, checked_sum(operation, height_, 1)); });
}

std::int64_t Pattern::longest() const {
  return longest_.get(
      [&] { return size() > 0 ? max(but_first(pointers()) - but_last(pointers())).item<std::int64_t>() : 0; });
}

const Tensor& Pattern::tiles() const {
  return tiles_.get([&] {
    constexpr std::int64_t step = SparseProduct::tile_steps;
    const CreateOptions wide{.dtype = i64, .device = device()};
    const std::int64_t steps = height_ + size();
    const Tensor cuts = minimum(arange(0, steps + step, step, wide), steps);
    const Tensor row_ends = arange(1, height_ + 1, wide);
    row_ends += but_first(pointers());
    const Tensor tops = searchsorted(row_ends, cuts, {.side = SearchSide::right});
    const Tensor entries = cuts - tops;
    const Tensor starts = take_as(operation, pointers(), tops, 0);
    const Tensor firsts = where(entries - starts > SparseProduct::slack, entries, starts);
    return in_dtype(operation, stack({tops, firsts}, {.axis = 1}), index_type());
  });
}

const Reordering& Pattern::transposed() const {
  return transposed_.get([&] {
    // The sort is stable, so the rows of each column stay in order.
    const Tensor order = in_dtype(operation, argsort(columns()), index_type());
    const Arrays arrays{.rows = take_as(operation, columns(), order, 0),
                        .columns = take_as(operation, rows(), order, 0)};
    return Reordering{std::make_shared<const Pattern>(width_, height_, arrays), order};
  });
}

SharedPattern Pattern::compressed_on(Device device) const {
  const Arrays arrays{.pointers = pointers().to(device), .columns = columns().to(device)};
  return std::make_shared<const Pattern>(height_, width_, arrays);
}

SharedPattern Pattern::listed_on(Device device) const {
  const Arrays arrays{.rows = rows().to(device), .columns = columns().to(device)};
  return std::make_shared<const Pattern>(height_, width_, arrays);
}

}  // namespace numcore::sparse
