// Launches for Sort, ArgSort and Search.

#include <limits>

#include "backend/gpu/indexing_kernels.hpp"
#include "core/format.hpp"

namespace numcore::gpu {
namespace {

/// Up to here, comparing all pairs of a row costs less than a radix sort. It also keeps a tile's rows within a digit.
constexpr std::int64_t tiny_row = 24;
/// Selection gives a workgroup to each tile of a row, which a shorter row would leave mostly idle.
constexpr std::int64_t least_row_for_selection = TILE_SIZE / 4;

static_assert(TILE_SIZE / tiny_row <= DIGITS);

int bits_in(DType dtype) { return 8 * static_cast<int>(size_of(dtype)); }

void sort_within_groups(GpuBackend& backend, const SortPlan& plan) {
  const Tensor& source = plan.source;
  const std::int64_t size = source.shape()[1];
  block::SortParameters parameters{};
  parameters.source = bits(address_of(source));
  parameters.values = address_or_null(plan.values);
  parameters.positions = address_or_null(plan.positions);
  parameters.count = static_cast<std::uint64_t>(source.size());
  parameters.code = key_code(source.dtype(), plan.descending);
  parameters.size = static_cast<std::uint32_t>(size);
  parameters.kept = static_cast<std::uint32_t>((plan.values != nullptr ? plan.values : plan.positions)->shape()[1]);
  parameters.key_bits = round_up(plan.key_bits, DIGIT_BITS);

  const bool is_tiny = size <= tiny_row;
  const std::int64_t groups =
      is_tiny ? ceil_div(source.size(), INDEXING_THREADS) : ceil_div(source.shape()[0], TILE_SIZE / size);
  const Variant variant = keyed(is_tiny ? kernels::sort_tiny : kernels::sort_short, source.dtype());
  backend.launch(backend.choose(variant, source.size()), groups, parameters, {&source}, {plan.values, plan.positions});
}

/// A radix sort from the lowest digit up. A pass counts, scans and moves, so that no workgroup waits for another.
class RadixSort {
 public:
  RadixSort(GpuBackend& backend, const SortPlan& plan)
      : backend_(backend),
        plan_(plan),
        rows_(plan.source.shape()[0]),
        tiles_(ceil_div(plan.source.shape()[1], TILE_SIZE)) {
    // Enough workgroups to fill a large GPU, each with a bounded loop.
    const std::int64_t span = std::clamp<std::int64_t>(rows_ * tiles_ / 1024, 1, 64);
    spans_ = ceil_div(tiles_, span);
    parameters_.code = key_code(plan.source.dtype(), plan.descending);
    parameters_.size = static_cast<std::uint32_t>(plan.source.shape()[1]);
    parameters_.tiles = static_cast<std::uint32_t>(tiles_);
    parameters_.span = static_cast<std::uint32_t>(span);
    parameters_.spans = static_cast<std::uint32_t>(spans_);
  }

  void run() {
    Rows from{plan_.source, {}};
    for (int shift = 0; shift < plan_.key_bits; shift += DIGIT_BITS) {
      const bool is_last = shift + DIGIT_BITS >= plan_.key_bits;
      Rows to;
      if (!is_last || plan_.values != nullptr) to.elements = is_last ? *plan_.values : temporary(plan_.source.dtype());
      if (plan_.positions != nullptr) to.positions = is_last ? *plan_.positions : temporary(u32);
      pass(shift, from, to);
      from = to;
    }
  }

 private:
  /// Either may be undefined.
  struct Rows {
    Tensor elements;
    Tensor positions;
  };

  static const Tensor* if_defined(const Tensor& x) { return x.defined() ? &x : nullptr; }

  [[nodiscard]] Tensor temporary(DType dtype) const { return allocate(backend_, "sort", plan_.source.shape(), dtype); }

  void pass(int shift, const Rows& from, const Rows& to) {
    const DType dtype = plan_.source.dtype();
    const std::int64_t work = plan_.source.size();
    const Tensor earlier = allocate(backend_, "sort", {rows_, tiles_, DIGITS}, u32);
    const Tensor totals = allocate(backend_, "sort", {rows_, DIGITS * spans_}, u32);
    parameters_.shift = shift;
    parameters_.source = bits(address_of(from.elements));
    parameters_.earlier = bits(address_of(earlier));
    parameters_.totals = bits(address_of(totals));
    backend_.launch(backend_.choose(keyed(kernels::radix_count, dtype), work), rows_ * spans_, parameters_,
                    {&from.elements}, {&earlier, &totals});

    const Tensor ends = allocate(backend_, "sort", totals.shape(), i64);
    backend_.run(Scan{Reducer::sum, i64, totals, 1, ends});

    parameters_.totals = bits(address_of(ends));
    parameters_.target = address_or_null(if_defined(to.elements));
    parameters_.source_positions = address_or_null(if_defined(from.positions));
    parameters_.target_positions = address_or_null(if_defined(to.positions));
    parameters_.position_bytes = to.positions.defined() ? static_cast<std::int32_t>(size_of(to.positions.dtype())) : 0;
    Variant move = keyed(kernels::radix_move, dtype);
    move.hint("POSITION_BYTES", parameters_.position_bytes);
    backend_.launch(backend_.choose(move, work), rows_ * tiles_, parameters_,
                    {&from.elements, if_defined(from.positions), &earlier, &ends},
                    {if_defined(to.elements), if_defined(to.positions)});
  }

  GpuBackend& backend_;
  const SortPlan& plan_;
  std::int64_t rows_;
  std::int64_t tiles_;
  std::int64_t spans_;
  block::RadixParameters parameters_{};
};

/// The first few of a row are among the first few of its tiles, which are a shorter row to choose from.
void select_first(GpuBackend& backend, const ArgSort& sort) {
  const Tensor& source = sort.source;
  const std::int64_t rows = source.shape()[0];
  const std::int64_t size = source.shape()[1];
  const std::int64_t kept = sort.out.shape()[1];
  const std::int64_t tiles = ceil_div(size, TILE_SIZE);
  const Shape shape{rows, (tiles - 1) * kept + std::min(kept, size - (tiles - 1) * TILE_SIZE)};
  const Tensor keys = allocate(backend, "topk", shape, same_size_type(source.dtype()));
  const Tensor positions = allocate(backend, "topk", shape, i64);

  block::SelectParameters parameters{};
  parameters.source = bits(address_of(source));
  parameters.keys = bits(address_of(keys));
  parameters.positions = bits(address_of(positions));
  parameters.size = size;
  parameters.out_size = shape[1];
  parameters.code = key_code(source.dtype(), sort.descending);
  parameters.tiles = static_cast<std::uint32_t>(tiles);
  parameters.kept = static_cast<std::uint32_t>(kept);
  Variant variant = keyed(kernels::select, source.dtype());
  variant.hint("VECTOR", pack_bytes / element_bytes(source.dtype()));
  backend.launch(backend.choose(variant, source.size()), rows * tiles, parameters, {&source}, {&keys, &positions});

  const Tensor order = allocate(backend, "topk", sort.out.shape(), i64);
  backend.run(ArgSort{keys, false, order});
  backend.run(Gather{"topk", positions, order, 1, sort.out});
}

}  // namespace

void sort_rows(GpuBackend& backend, const SortPlan& plan) {
  const std::int64_t size = plan.source.shape()[1];
  if (size <= TILE_SIZE) return sort_within_groups(backend, plan);
  if (size > std::numeric_limits<std::uint32_t>::max()) {
    fail(ErrorKind::unsupported, "sort: a GPU sorts fewer than 2^32 elements along an axis, not {}; use the CPU", size);
  }
  RadixSort(backend, plan).run();
}

void GpuBackend::run(const Sort& sort) {
  sort_rows(*this, {sort.source, sort.descending, bits_in(sort.source.dtype()), &sort.out, nullptr});
}

void GpuBackend::run(const ArgSort& sort) {
  const std::int64_t size = sort.source.shape()[1];
  const std::int64_t kept = sort.out.shape()[1];
  if (size >= least_row_for_selection && 2 * kept <= std::min<std::int64_t>(size, TILE_SIZE)) {
    return select_first(*this, sort);
  }
  const bool is_direct = kept == size || size <= TILE_SIZE;
  const Tensor order = is_direct ? sort.out : allocate(*this, "topk", sort.source.shape(), i64);
  sort_rows(*this, {sort.source, sort.descending, bits_in(sort.source.dtype()), nullptr, &order});
  if (!is_direct) run(Copy{narrow(order, 1, 0, kept), sort.out});
}

void GpuBackend::run(const Search& search) {
  block::SearchParameters parameters{};
  parameters.target = bits(address_of(search.out));
  parameters.sorted = bits(address_of(search.sorted));
  parameters.values = bits(address_of(search.values));
  parameters.size = static_cast<std::uint64_t>(search.sorted.size());
  parameters.count = static_cast<std::uint64_t>(search.out.size());
  parameters.code = key_code(search.sorted.dtype(), false);
  parameters.after_equals = search.after_equals ? 1 : 0;
  launch(choose(keyed(kernels::search, search.sorted.dtype()), search.out.size()),
         ceil_div(search.out.size(), INDEXING_THREADS), parameters, {&search.sorted, &search.values}, {&search.out});
}

}  // namespace numcore::gpu
