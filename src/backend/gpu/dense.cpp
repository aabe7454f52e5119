// The steps of dense linear algebra on a GPU, as launches of kernels/portable/dense/.

#include "backend/dense/dense.hpp"

#include <algorithm>
#include <bit>

#include "backend/dense/matrices.hpp"
#include "backend/gpu/gpu_backend.hpp"
#include "backend/gpu/hopper.hpp"
#include "backend/gpu/planning.hpp"
#include "backend/gpu/products.hpp"

namespace numcore::gpu {

namespace block {
using dense::block::Matrices;
using dense::block::MergeParameters;
using dense::block::SmallParameters;
#include "portable/dense/parameters.h"
}  // namespace block

namespace {

using dense::batch_of;
using dense::columns_of;
using dense::Index;
using dense::matrices_of;
using dense::rows_of;

template <class Parameters>
constexpr Kernel describe(const char* name, const char* file, std::uint32_t threads = TEAM_THREADS) {
  return kernels::describe<Parameters>(name, Primitive::factorize, file, threads);
}

constexpr Kernel small_kernel =
    describe<block::SmallBatchParameters>("small_matrix", "portable/dense/small.h", SMALL_THREADS);
constexpr Kernel update_kernel = describe<block::UpdateParameters>("update", "portable/dense/update.h");
constexpr Kernel merge_kernel = describe<block::MergeBatchParameters>("merge", "portable/dense/merge.h", MERGE_THREADS);
constexpr Kernel lu_kernel = describe<block::PanelParameters>("lu_column", "portable/dense/lu_column.h");
constexpr Kernel order_kernel = describe<block::RowOrderParameters>("row_order", "portable/dense/row_order.h");
constexpr Kernel qr_kernel = describe<block::PanelParameters>("qr_column", "portable/dense/qr_column.h");
constexpr Kernel definite_kernel =
    describe<block::DefiniteTileParameters>("definite_tile", "portable/dense/definite_tile.h");
constexpr Kernel substitution_kernel =
    describe<block::SubstitutionParameters>("substitution", "portable/dense/substitution.h", SUBSTITUTION_THREADS);
constexpr Kernel check_kernel = describe<block::PivotCheckParameters>("check_pivots", "portable/dense/check_pivots.h");
constexpr Kernel column_kernel =
    describe<block::ReductionParameters>("reduce_column", "portable/dense/reduce_column.h");
constexpr Kernel rest_kernel = describe<block::ReductionParameters>("reduce_rest", "portable/dense/reduce_rest.h");

constexpr std::array dense_kernels{&small_kernel, &update_kernel, &merge_kernel,    &lu_kernel,
                                   &order_kernel, &qr_kernel,     &definite_kernel, &substitution_kernel,
                                   &check_kernel, &column_kernel, &rest_kernel};
const KernelFamily dense_family(dense_kernels);

/// A team walks a whole column, in loops that some drivers would cut short beyond this.
constexpr Index most_rows = Index{1} << 24;

int bits_to_cover(Index count) {
  return 64 - std::countl_zero(static_cast<std::uint64_t>(std::max<Index>(count, 1) - 1));
}

Token token_of(dense::Small::Operation operation) {
  static constexpr std::array names{"SMALL_LU", "SMALL_SOLVE", "SMALL_CHOLESKY",
                                    "SMALL_QR", "SMALL_EIGEN", "SMALL_SVD"};
  return names.at(static_cast<std::size_t>(operation));
}

/// A team for each of the `lines` of each matrix, in which a lane has about `share` of `length` elements.
block::Teams teams_for(Index batch, Index lines, Index length, Index share) {
  if (length > most_rows || batch * lines > std::numeric_limits<std::int32_t>::max()) {
    fail(ErrorKind::unsupported, "linalg: a GPU takes at most {} rows, and 2^31 columns in a batch; use the CPU",
         most_rows);
  }
  return {static_cast<std::uint32_t>(batch * lines), static_cast<std::uint32_t>(std::max<Index>(lines, 1)),
          std::clamp(bits_to_cover(ceil_div(length, share)), 4, 8), 0};
}

Index groups_of(const block::Teams& teams) { return ceil_div(Index{teams.count} << teams.lane_bits, TEAM_THREADS); }

/// The launches of a reduction to a band, which take turns with two reflectors.
class Reduction {
 public:
  Reduction(GpuBackend& backend, const Tensor& a, const dense::Band& band)
      : backend_(backend),
        band_(band),
        vectors_(allocate(backend, "linalg", {batch_of(a), 4, rows_of(a)}, a.dtype())),
        column_choice_(backend.choose(Variant(column_kernel).require("COMPUTE", a.dtype()), 0)),
        rest_choice_(backend.choose(Variant(rest_kernel).require("COMPUTE", a.dtype()), 0)) {
    parameters_.earlier = vector(0);
    parameters_.reflector = vector(1);
    parameters_.products = vector(2);
    parameters_.weights = vector(3);
    parameters_.vector_stride = vectors_.strides()[0] * element_bytes(a.dtype());
    parameters_.number_stride = band.taus.strides()[0];
  }

  /// Where a step's numbers go, as positions in the band's row-major [2, columns].
  struct Places {
    Index tau;
    Index beta;
    std::optional<Index> diagonal = {};
  };

  void step(const Tensor& a, Index column, Index head, const Places& places) {
    const auto entry = [](const Tensor& x, Index place) { return bits(address_of(x)) + place * size_of(x.dtype()); };
    parameters_.a = matrices_of(&a);
    parameters_.tau = entry(band_.taus, places.tau);
    parameters_.beta = entry(band_.diagonals, places.beta);
    parameters_.diagonal = places.diagonal ? entry(band_.diagonals, *places.diagonal) : 0;
    parameters_.rows = narrowed(rows_of(a));
    parameters_.column = narrowed(column);
    parameters_.head = narrowed(head);
    const Index length = rows_of(a) - head;
    parameters_.teams = teams_for(batch_of(a), 1, length, 2);
    backend_.launch(column_choice_, groups_of(parameters_.teams), parameters_, {},
                    {&a, &vectors_, &band_.taus, &band_.diagonals});

    if (const Index lines = columns_of(a) - column - 1; lines > 0) {
      parameters_.teams = teams_for(batch_of(a), lines, length, 8);
      if (a.strides()[1] != 1) {
        // Eight neighbouring lines fill a sector of memory.
        parameters_.teams.lane_bits = std::min(parameters_.teams.lane_bits, 5);
        parameters_.teams.goes_across = 1;
      }
      backend_.launch(rest_choice_, groups_of(parameters_.teams), parameters_, {}, {&a, &vectors_});
    }
    parameters_.earlier_tau = parameters_.tau;
    std::swap(parameters_.earlier, parameters_.reflector);
  }

 private:
  [[nodiscard]] std::uint64_t vector(Index number) const { return bits(address_of(dense::row_of(vectors_, number))); }

  GpuBackend& backend_;
  const dense::Band& band_;
  Tensor vectors_;
  Choice column_choice_;
  Choice rest_choice_;
  block::ReductionParameters parameters_{};
};

class GpuSteps final : public dense::Steps {
 public:
  explicit GpuSteps(GpuBackend& backend) : backend_(backend) {}

  [[nodiscard]] dense::Blocking blocking(DType dtype) const override {
    return {.lu_panel = 64,
            .qr_panel = 128,
            .definite = DEFINITE_TILE(size_of(dtype)),
            .triangle = SUBSTITUTION_THREADS,
            .most_depth = 256};
  }

  [[nodiscard]] dense::Routines* routines() override { return backend_.routines(); }

  [[nodiscard]] Tensor allocate(const Shape& shape, DType dtype) override {
    return numcore::allocate(backend_, "linalg", shape, dtype);
  }

  void run(const Map& map) override { backend_.run(map); }
  void run(const Copy& copy) override { backend_.run(copy); }
  void run(const Reduce& reduce) override { backend_.run(reduce); }
  void run(const Matmul& matmul) override { multiply(backend_, matmul, Room::tight); }

  void run(const dense::Small& small) override {
    const Report report(backend_, small.check);
    const block::SmallBatchParameters parameters{small.parameters(), report.parameters, batch_of(small.a)};
    const block::SmallParameters& sizes = parameters.block;
    Variant variant = typed(small_kernel, small.a).require("OPERATION", token_of(small.operation));
    variant.hint("ROWS", sizes.rows).hint("COLUMNS", sizes.columns).hint("SECOND_COLUMNS", sizes.second_columns);
    variant.hint("EXTENT", sizes.extent);
    const Index threads = parameters.count << std::max(bits_to_cover(sizes.extent), 1);
    const bool reads_second = small.operation == dense::Small::Operation::solve;
    backend_.launch(backend_.choose(variant, small.a.size()), ceil_div(threads, SMALL_THREADS), parameters,
                    {&small.a, reads_second ? small.second : nullptr},
                    {&small.first, reads_second ? nullptr : small.second, small.third, report.tensor()});
  }

  void run(const dense::Product& product) override {
    using enum dense::Product::Effect;
    if (try_hopper(backend_, product)) return;
    const auto& [a, whole_b, out, effect] = product;
    const Tensor b = dense::transposed(whole_b);
    const std::array operands{&a, &b, &out};
    const Index bytes = element_bytes(out.dtype());
    block::UpdateParameters parameters{.a = gemm_operand(a),
                                       .b = gemm_operand(b),
                                       .target = bits(address_of(out)),
                                       .row_stride = out.strides()[-2] * bytes,
                                       .outer_strides = {},
                                       .inner_strides = {},
                                       .inner_count = static_cast<std::uint32_t>(out.rank() > 3 ? out.shape()[1] : 1),
                                       .depth = narrowed(columns_of(a)),
                                       .subtracts = effect != assign ? 1 : 0,
                                       .is_lower = effect == subtract_lower ? 1 : 0};
    for (std::size_t i = 0; i < operands.size(); ++i) {
      parameters.outer_strides[i] = operands[i]->strides()[0] * bytes;
      parameters.inner_strides[i] = operands[i]->strides()[1] * bytes;
    }

    const Index count = batch_of(out) * parameters.inner_count;
    const Index tile_m = bytes <= 8 ? tile_for(rows_of(out), columns_of(out), count) : small_tile;
    const Index tile_n = bytes <= 4 ? tile_m : small_tile;
    const Index vector = pack_bytes / bytes;
    const bool is_aligned = std::ranges::all_of(operands, [&](const Tensor* x) {
      return is_aligned_along(*x, x->rank() - (x == &product.out || runs_along_k(*x) ? 1 : 2), vector);
    });
    Variant variant = typed(update_kernel, out);
    variant.hint("TILE_M", tile_m).hint("TILE_N", tile_n).hint("RESIDENT", bytes <= 8 ? 2 : 1);
    variant.hint("A_ALONG_K", runs_along_k(a)).hint("B_ALONG_K", runs_along_k(b));
    variant.hint("VECTOR", is_aligned ? vector : 1).hint("ACCESS", gpu::token_of(packed_if(is_aligned)));
    const Choice choice = backend_.choose(variant, out.size() / small_tile * 2 * columns_of(a));
    const Index tiles = ceil_div(rows_of(out), choice.exact ? tile_m : small_tile) *
                        ceil_div(columns_of(out), choice.exact ? tile_n : small_tile);
    backend_.launch(choice, count * tiles, parameters, {&a, &b}, {&out});
  }

  void run(const dense::Merge& merge) override {
    const block::MergeBatchParameters parameters{merge.parameters(), merge.values.size()};
    backend_.launch(choose(merge_kernel, merge.values), ceil_div(parameters.slots, MERGE_THREADS), parameters,
                    {&merge.band}, {&merge.values, &merge.reals, &merge.integers, &merge.vectors, &merge.mixture});
  }

  void eliminate_panel(const Tensor& a, Index begin, Index end, const Tensor& pivots) override {
    const Choice choice = choose(lu_kernel, a);
    const Index exchanging_groups = ceil_div(batch_of(a) * columns_of(a), TEAM_THREADS);
    for (Index column = begin - 1; column < end; ++column) {
      const block::PanelParameters parameters = panel_turn(a, {begin, end}, column, pivots);
      const Index groups = groups_of(parameters.teams) + (column >= begin ? exchanging_groups : 0);
      backend_.launch(choice, groups, parameters, {}, {&a, &pivots});
    }
  }

  void order_rows(const Tensor& pivots, const Tensor& order) override {
    const block::RowOrderParameters parameters{bits(address_of(pivots)), bits(address_of(order)), batch_of(order),
                                               narrowed(columns_of(pivots)), narrowed(columns_of(order))};
    backend_.launch(backend_.choose(Variant(order_kernel), 0), ceil_div(order.size(), TEAM_THREADS), parameters,
                    {&pivots}, {&order});
  }

  void reflect_panel(const Tensor& a, Index begin, Index end, const Tensor& taus) override {
    const Choice choice = choose(qr_kernel, a);
    for (Index column = begin - 1; column + 1 < end; ++column) {
      const block::PanelParameters parameters = panel_turn(a, {begin, end}, column, taus);
      backend_.launch(choice, groups_of(parameters.teams), parameters, {}, {&a, &taus});
    }
  }

  void factor_definite(const Tensor& a) override {
    const block::DefiniteTileParameters parameters{matrices_of(&a), narrowed(rows_of(a)), 0};
    backend_.launch(choose(definite_kernel, a), batch_of(a), parameters, {}, {&a});
  }

  void substitute(const Tensor& a, bool has_unit_diagonal, const Tensor& b) override {
    const block::Teams teams = teams_for(batch_of(a), ceil_div(columns_of(b), SUBSTITUTION_SIDES), 0, 1);
    const block::SubstitutionParameters parameters{.a = matrices_of(&a),
                                                   .b = matrices_of(&b),
                                                   .teams = teams.count,
                                                   .teams_of_matrix = teams.lines,
                                                   .lane_bits = bits_to_cover(rows_of(a)),
                                                   .order = narrowed(rows_of(a)),
                                                   .sides = narrowed(columns_of(b)),
                                                   .has_unit_diagonal = has_unit_diagonal ? 1 : 0};
    const Index threads = Index{teams.count} << parameters.lane_bits;
    backend_.launch(choose(substitution_kernel, a), ceil_div(threads, SUBSTITUTION_THREADS), parameters, {&a}, {&b});
  }

  void check_diagonal(const Tensor& a, PivotCheck check) override {
    const Report report(backend_, check);
    const block::PivotCheckParameters parameters{matrices_of(&a), report.parameters, batch_of(a), narrowed(rows_of(a)),
                                                 check.pivots == Pivots::positive ? 1 : 0};
    backend_.launch(choose(check_kernel, a), ceil_div(batch_of(a) * rows_of(a), TEAM_THREADS), parameters, {&a},
                    {report.tensor()});
  }

  void tridiagonalize(const Tensor& a, const dense::Band& band) override {
    Reduction reduction(backend_, a, band);
    const Index order = rows_of(a);
    for (Index k = 0; k < order; ++k) reduction.step(a, k, k + 1, {.tau = k, .beta = order + k, .diagonal = k});
  }

  void bidiagonalize(const Tensor& a, const dense::Band& band) override {
    Reduction reduction(backend_, a, band);
    const Tensor rows = dense::transposed(a);
    const Index order = columns_of(a);
    for (Index k = 0; k < order; ++k) {
      reduction.step(a, k, k, {.tau = k, .beta = k});
      if (k + 1 < order) reduction.step(rows, k, k + 1, {.tau = order + k, .beta = order + k});
    }
  }

 private:
  /// The thread's fault record, if a check needs it.
  struct Report {
    Report(GpuBackend& backend, PivotCheck check) {
      if (check.operation == nullptr) return;
      record = backend.fault_record();
      parameters = {bits(address_of(record)), std::bit_cast<std::uintptr_t>(check.operation)};
    }

    [[nodiscard]] const Tensor* tensor() const { return record.defined() ? &record : nullptr; }

    Tensor record;
    block::PivotReport parameters{};
  };

  static Variant typed(const Kernel& kernel, const Tensor& x) { return Variant(kernel).require("COMPUTE", x.dtype()); }
  Choice choose(const Kernel& kernel, const Tensor& x) { return backend_.choose(typed(kernel, x), 0); }

  static block::PanelParameters panel_turn(const Tensor& a, dense::Range panel, Index column, const Tensor& results) {
    const Index lines = column < panel.begin ? 1 : panel.end - column - 1;
    return {.a = matrices_of(&a),
            .teams = teams_for(batch_of(a), lines, rows_of(a) - column - 1, 4),
            .results = bits(address_of(results)),
            .steps = narrowed(columns_of(results)),
            .rows = narrowed(rows_of(a)),
            .columns = narrowed(columns_of(a)),
            .column = narrowed(column),
            .begin = narrowed(panel.begin),
            .end = narrowed(panel.end),
            .count = batch_of(a)};
  }

  GpuBackend& backend_;
};

}  // namespace

#define NUMCORE_RUN(Type)                       \
  void GpuBackend::run(const Type& primitive) { \
    GpuSteps steps(*this);                      \
    dense::run(steps, primitive);               \
  }
NUMCORE_LINALG_PRIMITIVES(NUMCORE_RUN)
#undef NUMCORE_RUN

}  // namespace numcore::gpu
