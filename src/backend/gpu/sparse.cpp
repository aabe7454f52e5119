// Launches for the primitives of sparse_primitives.hpp.

#include <bit>
#include <cstring>

#include "backend/gpu/gpu_backend.hpp"
#include "backend/gpu/planning.hpp"
#include "core/format.hpp"

namespace numcore::gpu {

namespace block {
#include "portable/sparse/parameters.h"
}  // namespace block

namespace {

template <class Parameters>
constexpr Kernel describe(const char* name, const char* file) {
  return kernels::describe<Parameters>(name, Primitive::sparse, file, SPARSE_THREADS);
}

constexpr Kernel vector_kernel = describe<block::SparseProductParameters>("sparse_vector", "portable/sparse/vector.h");
constexpr Kernel matrix_kernel = describe<block::SparseProductParameters>("sparse_matrix", "portable/sparse/matrix.h");
constexpr Kernel pieces_kernel = describe<block::SparseProductParameters>("sparse_pieces", "portable/sparse/pieces.h");
constexpr Kernel rows_kernel = describe<block::RowProductsParameters>("row_products", "portable/sparse/row_products.h");
constexpr Kernel merge_kernel = describe<block::MergeListsParameters>("merge_lists", "portable/sparse/merge_lists.h");
constexpr Kernel substitute_kernel =
    describe<block::SubstituteParameters>("substitute", "portable/sparse/substitute.h");
constexpr Kernel recur_kernel = describe<block::RecurParameters>("recur", "portable/sparse/recur.h");

constexpr std::array sparse_kernels{&vector_kernel, &matrix_kernel,     &pieces_kernel, &rows_kernel,
                                    &merge_kernel,  &substitute_kernel, &recur_kernel};
const KernelFamily sparse_family(sparse_kernels);

static_assert(SparseProduct::tile_steps == TILE_STEPS && TILE_STEPS + SparseProduct::slack == TILE_ENTRIES);
static_assert(MergeLists::run == MERGE_RUN);
static_assert(Substitute::threads == SPARSE_THREADS && Substitute::entries_per_round == ENTRIES_PER_ROUND);
static_assert(Recur::registers == REGISTERS && Recur::halted == HALTED && Recur::Term::none == NO_TARGET);
static_assert(Recur::most_steps == MOST_STEPS && Recur::most_vectors == MOST_VECTORS);
static_assert(Recur::most_terms == MOST_TERMS && Recur::most_products == MOST_PRODUCTS);

/// Up to here each column is a product of its own, which finds the matrix in the cache. Teams this small would leave
/// most of a workgroup idle in a tile of a few long rows.
constexpr std::int64_t most_separate_columns = 4;
constexpr std::uint64_t widest_team = 32;
/// Up to here, a thread adds a row's terms one by one.
constexpr std::int64_t short_row = 32;
constexpr std::int64_t few_ways = 8;
/// One workgroup takes such a row of a triangle, in a loop that every driver lets run to its end.
constexpr std::int64_t longest_substituted_row = std::int64_t{1} << 25;

std::uint64_t address(const Tensor& x) { return bits(address_of(x)); }
std::uint64_t address(const Tensor* x) { return address_or_null(x); }
std::int32_t is_wide(const Tensor& indices) { return indices.dtype() == i64 ? 1 : 0; }

block::RowsBlock block_of(const CompressedRows& rows) {
  return {address(rows.pointers), address(rows.columns), address(rows.values)};
}

block::ListBlock block_of(const MergeLists::List& list) {
  return {address(list.rows), address(list.columns), list.rows.size()};
}

/// Puts each of a few structs of bytes into a word, and returns their number.
template <class Bytes>
std::int32_t pack(std::span<const Bytes> items, std::uint32_t* words) {
  static_assert(sizeof(Bytes) <= sizeof(std::uint32_t));
  for (const Bytes& item : items) std::memcpy(words++, &item, sizeof(item));
  return static_cast<std::int32_t>(items.size());
}

}  // namespace

void GpuBackend::run(const SparseProduct& product) {
  const auto& [a, tiles, x, out, relaxation] = product;
  const auto [minuend, weights, addend] = relaxation;
  const std::int64_t width = product.width();
  const std::int64_t tile_count = tiles.shape()[0] - 1;
  const bool has_teams = width > most_separate_columns;
  const auto lanes = has_teams ? std::min(std::bit_ceil(static_cast<std::uint64_t>(width)), widest_team) : 1;
  const std::int64_t strips = ceil_div(width, static_cast<std::int64_t>(lanes));
  Tensor room;
  if (product.splits_rows()) room = allocate(*this, "sparse.matmul", {width, tile_count, 2}, out.dtype());
  const Tensor* pieces = room.defined() ? &room : nullptr;

  block::SparseProductParameters parameters{.a = block_of(a),
                                            .relaxation = {address(minuend), address(weights), address(addend)},
                                            .tiles = address(tiles),
                                            .x = address(x),
                                            .target = address(out),
                                            .pieces = address(pieces),
                                            .x_stride = x.strides()[0],
                                            .width = width,
                                            .rows = out.shape()[0],
                                            .tile_count = static_cast<std::uint32_t>(tile_count),
                                            .strips = static_cast<std::uint32_t>(strips),
                                            .lane_bits = std::countr_zero(lanes),
                                            .has_long_rows = a.longest > short_row ? 1 : 0,
                                            .is_wide = is_wide(tiles),
                                            .unused = 0};
  Variant variant(has_teams ? matrix_kernel : vector_kernel);
  variant.require("COMPUTE", out.dtype()).hint("IS_WIDE", parameters.is_wide);
  launch(choose(variant, a.values.size() * width), tile_count * strips, parameters,
         {&a.pointers, &a.columns, &a.values, &tiles, &x, minuend, weights, addend}, {&out, pieces});
  if (pieces == nullptr) return;

  parameters.strips = static_cast<std::uint32_t>(width);
  launch(choose(Variant(pieces_kernel).require("COMPUTE", out.dtype()), 0),
         ceil_div(tile_count, SPARSE_THREADS) * width, parameters,
         {&a.pointers, &tiles, pieces, minuend, weights, addend}, {&out});
}

void GpuBackend::run(const RowProducts& products) {
  const auto& [a, b, pointers, out, values] = products;
  const std::int64_t rows = a.pointers.size() - 1;
  const block::RowProductsParameters parameters{
      .a = block_of(a),
      .b = block_of(b),
      .product = {address(pointers != nullptr ? *pointers : out), address(out), address(values)},
      .rows = static_cast<std::uint64_t>(rows)};
  Variant variant(rows_kernel);
  variant.require("WAYS", a.longest <= few_ways ? few_ways : RowProducts::most_ways);
  if (values != nullptr) variant.require("COMPUTE", values->dtype());
  launch(choose(variant, rows), ceil_div(rows, SPARSE_THREADS), parameters,
         {&a.pointers, &a.columns, &a.values, &b.pointers, &b.columns, &b.values, pointers}, {&out, values});
}

void GpuBackend::run(const MergeLists& merge) {
  const auto& [is_union, a, b, ends, out, sources] = merge;
  const block::MergeListsParameters parameters{.a = block_of(a),
                                               .b = block_of(b),
                                               .ends = address(ends),
                                               .target = address(out),
                                               .sources = address(sources),
                                               .results = out.shape()[-1],
                                               .is_union = is_union ? 1 : 0,
                                               .is_wide = is_wide(a.rows)};
  launch(choose(Variant(merge_kernel), merge.runs()), ceil_div(merge.runs(), SPARSE_THREADS), parameters,
         {&a.rows, &a.columns, &b.rows, &b.columns, ends}, {&out, sources});
}

void GpuBackend::run(const Substitute& substitute) {
  const auto& [a, stages, batches, sources, divisors, b, out] = substitute;
  if (a.longest > longest_substituted_row) {
    fail(ErrorKind::unsupported, "sparse.solve: a GPU takes triangular rows of up to 2^25 entries, not {}; use the CPU",
         a.longest);
  }
  block::SubstituteParameters parameters{.a = block_of(a),
                                         .batches = address(batches),
                                         .sources = address(sources),
                                         .divisors = address(divisors),
                                         .b = address(b),
                                         .target = address(out),
                                         .first_batch = 0,
                                         .in_turn = 0,
                                         .width = static_cast<std::uint32_t>(substitute.width()),
                                         .is_wide = is_wide(sources),
                                         .unused = 0};
  Variant variant(substitute_kernel);
  variant.require("COMPUTE", out.dtype()).hint("IS_WIDE", parameters.is_wide);
  const Choice choice = choose(variant, a.values.size());
  for (const Substitute::Stage& stage : stages) {
    parameters.first_batch = stage.first_batch;
    parameters.in_turn = static_cast<std::uint32_t>(stage.in_turn);
    launch(choice, stage.batches / stage.in_turn * substitute.width(), parameters,
           {&a.pointers, &a.columns, &a.values, &batches, &sources, &divisors, &b, &out}, {&out});
  }
}

void GpuBackend::run(const Recur& recur) {
  block::RecurParameters parameters{};
  parameters.before = address(recur.before);
  parameters.after = address(recur.out);
  parameters.size = recur.vectors[0] != nullptr ? recur.vectors[0]->size() : 0;
  parameters.parts = static_cast<std::int32_t>(recur.parts);
  parameters.total_count =
      static_cast<std::int32_t>(std::ranges::count(recur.steps, Recur::Operation::total, &Recur::Step::operation));
  parameters.step_count = pack(recur.steps, parameters.steps);
  parameters.term_count = pack(recur.terms, parameters.terms);
  parameters.product_count = pack(recur.products, parameters.products);

  std::array<const Tensor*, Recur::most_vectors + 1> reads{&recur.before};
  std::array<const Tensor*, Recur::most_vectors + 1> writes{&recur.out};
  for (std::size_t i = 0; i < Recur::most_vectors; ++i) {
    parameters.vectors[i] = address(recur.vectors[i]);
    reads[i + 1] = recur.vectors[i];
  }
  for (const Recur::Term& term : recur.terms) {
    if (term.target != Recur::Term::none) writes[term.target + 1] = recur.vectors[term.target];
  }
  launch_block(choose(Variant(recur_kernel).require("COMPUTE", recur.out.dtype()), parameters.size),
               parameters.size > 0 ? recur.parts : 1, std::as_bytes(std::span(&parameters, 1)), reads, writes);
}

}  // namespace numcore::gpu
