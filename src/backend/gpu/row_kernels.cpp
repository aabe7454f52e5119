// Launches for Normalize, and for the gradients along rows.

#include <algorithm>
#include <bit>

#include "backend/gpu/gpu_backend.hpp"
#include "backend/gpu/lines.hpp"

namespace numcore::gpu {

namespace block {
#include "portable/normalize_parameters.h"
}  // namespace block

namespace {

constexpr Kernel normalize_kernel = kernels::describe<block::NormalizeParameters>(
    "normalize", Primitive::normalize, "portable/normalize.h", NORMALIZE_THREADS);
constexpr Kernel normalize_gradient_kernel = kernels::describe<block::NormalizeGradientParameters>(
    "normalize_gradient", Primitive::normalize, "portable/normalize_gradient.h", NORMALIZE_THREADS);
constexpr Kernel score_gradient_kernel = kernels::describe<block::ScoreGradientParameters>(
    "score_gradient", Primitive::attention, "portable/score_gradient.h", NORMALIZE_THREADS);
constexpr Kernel gated_gradient_kernel = kernels::describe<block::GatedGradientParameters>(
    "gated_gradient", Primitive::map, "portable/gated_gradient.h", NORMALIZE_THREADS);

static_assert(NormalizeGradient::longest_summed_row <= NORMALIZE_THREADS * NORMALIZE_ITEMS);

constexpr std::array row_kernels{&normalize_kernel, &normalize_gradient_kernel, &score_gradient_kernel,
                                 &gated_gradient_kernel};
const KernelFamily row_family(row_kernels);

std::int64_t row_bytes(const Tensor* x) { return x != nullptr ? x->strides()[0] * element_bytes(x->dtype()) : 0; }

std::int32_t log2_of(std::int64_t power) { return std::countr_zero(static_cast<std::uint64_t>(power)); }

/// Whether every row is whole, aligned packs. Null matrices are passed over, but not the first.
bool has_packed_rows(GpuBackend::Tensors matrices) {
  const Tensor& first = **matrices.begin();
  return first.shape()[1] * element_bytes(first.dtype()) % pack_bytes == 0 &&
         std::ranges::all_of(matrices, [](const Tensor* x) {
           return (address_or_null(x) | static_cast<std::uint64_t>(row_bytes(x))) % pack_bytes == 0;
         });
}

/// How row_packs.h spreads a row over threads, which depends on its length alone. They take 16 elements each until a
/// row has the whole workgroup.
struct RowPlan {
  RowPlan(const Tensor& rows, const Tensor* vector)
      : dtype(rows.dtype()),
        vector_dtype(vector != nullptr ? vector->dtype() : dtype),
        length(rows.shape()[1]),
        pack(pack_bytes / element_bytes(dtype)),
        lanes(LinePlan::power_of_two_from(ceil_div(length, 16), NORMALIZE_THREADS)),
        items(std::min<std::int64_t>(NORMALIZE_ITEMS, round_up(ceil_div(length, lanes), pack))) {}

  [[nodiscard]] std::int64_t workgroups(std::int64_t teams) const { return ceil_div(teams, NORMALIZE_THREADS / lanes); }

  /// Fills in the members that both parameter blocks have, and returns the variant for them.
  template <class Parameters>
  [[nodiscard]] Variant describe(const Kernel& kernel, Parameters& parameters, GpuBackend::Tensors matrices,
                                 GpuBackend::Tensors vectors) const {
    parameters.row_length = static_cast<std::int32_t>(length);
    parameters.dtype = code_of(dtype);
    parameters.vector_dtype = code_of(vector_dtype);
    parameters.lane_bits = log2_of(lanes);
    parameters.items = static_cast<std::int32_t>(items);
    parameters.rounds = static_cast<std::int32_t>(ceil_div(length, lanes * items));

    // A vector's pack may be twice as wide.
    const bool packed =
        has_packed_rows(matrices) && pack * element_bytes(vector_dtype) <= 2 * pack_bytes &&
        std::ranges::all_of(vectors, [](const Tensor* x) { return address_or_null(x) % pack_bytes == 0; });
    Variant variant(kernel);
    variant.require("COMPUTE", compute_type(dtype));
    variant.hint("NORMALIZER", parameters.normalizer).hint("PARTS", parameters.parts);
    variant.hint("DTYPE", dtype).hint("VECTOR_DTYPE", vector_dtype);
    variant.hint("LANE_BITS", parameters.lane_bits).hint("ITEMS", items).hint("IN_ROUNDS", parameters.rounds > 1);
    variant.hint("VECTOR", packed ? pack : 1).hint("ACCESS", token_of(packed_if(packed)));
    return variant;
  }

  DType dtype;
  DType vector_dtype;
  std::int64_t length;
  std::int64_t pack;
  std::int64_t lanes;
  std::int64_t items;
};

}  // namespace

void GpuBackend::run(const Normalize& normalize) {
  const Tensor& source = normalize.source;
  const RowPlan plan(source, normalize.weight != nullptr ? normalize.weight : normalize.bias);
  block::NormalizeParameters parameters{};
  parameters.target = address_or_null(&normalize.out);
  parameters.source = address_or_null(&source);
  parameters.residual = address_or_null(normalize.residual);
  parameters.sum = address_or_null(normalize.sum);
  parameters.weight = address_or_null(normalize.weight);
  parameters.bias = address_or_null(normalize.bias);
  parameters.epsilon = encode("normalize", normalize.epsilon, compute_type(source.dtype())).words[0];
  parameters.rows = source.shape()[0];
  parameters.source_stride = row_bytes(&source);
  parameters.residual_stride = row_bytes(normalize.residual);
  parameters.normalizer = static_cast<std::int32_t>(normalize.normalizer);
  parameters.parts = (normalize.weight != nullptr ? WITH_WEIGHT : 0) | (normalize.bias != nullptr ? WITH_BIAS : 0) |
                     (normalize.residual != nullptr ? WITH_RESIDUAL : 0);
  const Variant variant =
      plan.describe(normalize_kernel, parameters, {&source, normalize.residual}, {normalize.weight, normalize.bias});
  launch(choose(variant, source.size()), plan.workgroups(parameters.rows), parameters,
         {&source, normalize.residual, normalize.weight, normalize.bias}, {&normalize.out, normalize.sum});
}

void GpuBackend::run(const NormalizeGradient& gradient) {
  const auto& [normalizer, source, cotangent, out, weight, epsilon, added, of_vectors] = gradient;
  const DType compute = compute_type(source.dtype());
  const RowPlan plan(source, weight);
  const std::int64_t rows = source.shape()[0];
  // Each team's sums down the columns go through memory, so there are just enough teams to fill a large GPU.
  constexpr std::int64_t ample_workgroups = 256;
  constexpr std::int64_t most_rows_of_a_team = 64;
  const std::int64_t rows_of_a_team =
      of_vectors != nullptr ? std::min(ceil_div(plan.workgroups(rows), ample_workgroups), most_rows_of_a_team) : 1;
  const std::int64_t teams = ceil_div(rows, rows_of_a_team);
  const bool reduces = of_vectors != nullptr && teams > 1;
  const Tensor partial = reduces ? allocate(*this, "normalize", {teams, of_vectors->size()}, compute) : Tensor();
  const Tensor* column_sums = reduces ? &partial : of_vectors;

  block::NormalizeGradientParameters parameters{};
  parameters.target = address_or_null(&out);
  parameters.source = address_or_null(&source);
  parameters.cotangent = address_or_null(&cotangent);
  parameters.residual = address_or_null(added);
  parameters.weight = address_or_null(weight);
  parameters.column_sums = address_or_null(column_sums);
  parameters.epsilon = encode("normalize", epsilon, compute).words[0];
  parameters.rows = rows;
  parameters.teams = teams;
  parameters.source_stride = row_bytes(&source);
  parameters.cotangent_stride = row_bytes(&cotangent);
  parameters.residual_stride = row_bytes(added);
  parameters.normalizer = static_cast<std::int32_t>(normalizer);
  parameters.parts = (weight != nullptr ? WITH_WEIGHT : 0) | (added != nullptr ? WITH_RESIDUAL : 0) |
                     (of_vectors != nullptr ? WITH_COLUMN_SUMS : 0);
  const Variant variant = plan.describe(normalize_gradient_kernel, parameters, {&source, &cotangent, added}, {weight});
  launch(choose(variant, source.size()), plan.workgroups(teams), parameters, {&source, &cotangent, added, weight},
         {&out, column_sums});
  if (reduces) run(Reduce{Reducer::sum, compute, partial, axis_set({0}), *of_vectors});
}

void GpuBackend::run(const ScoreGradient& gradient) {
  const auto& [products, cotangent, mask, diagonal, scale, weights, out] = gradient;
  const std::int64_t keys = out.shape()[-1];
  const std::int64_t lanes = LinePlan::power_of_two_from(ceil_div(keys, SCORE_ITEMS), NORMALIZE_THREADS);
  const DType mask_dtype = mask != nullptr ? mask->dtype() : bool_;
  LoopNest<2> rows;
  for (int axis = 0; axis + 1 < out.rank(); ++axis)
    rows.add_inner(out.shape()[axis], {mask != nullptr ? mask->strides()[axis] : 0, 0});

  block::ScoreGradientParameters parameters{};
  parameters.target = address_or_null(&out);
  parameters.weights = address_or_null(&weights);
  parameters.products = address_or_null(&products);
  parameters.cotangent = address_or_null(&cotangent);
  parameters.mask = address_or_null(mask);
  parameters.scale = encode("attention", scale, products.dtype()).words[0];
  parameters.rows = rows.size();
  parameters.mask_stride = mask != nullptr ? mask->strides()[-1] * element_bytes(mask_dtype) : 0;
  parameters.queries = static_cast<std::int32_t>(out.shape()[-2]);
  parameters.keys = static_cast<std::int32_t>(keys);
  parameters.diagonal = static_cast<std::int32_t>(std::min(diagonal, keys));
  parameters.lane_bits = log2_of(lanes);
  parameters.dtype = code_of(out.dtype());
  parameters.mask_dtype = code_of(mask_dtype);
  parameters.rank = write_loops(parameters.loops, rows, {mask, nullptr});

  Variant variant(score_gradient_kernel);
  variant.require("COMPUTE", products.dtype()).hint("DTYPE", out.dtype());
  variant.hint("MASKED", mask != nullptr).hint("MASK_DTYPE", mask_dtype).loops(rows.rank());
  launch(choose(variant, out.size()), ceil_div(parameters.rows, NORMALIZE_THREADS / lanes), parameters,
         {&products, &cotangent, mask}, {&weights, &out});
}

void GpuBackend::run(const GatedGradient& gradient) {
  const auto& [activation, gate, value, cotangent, out, of_value] = gradient;
  const block::GatedGradientParameters parameters{.of_gate = address_or_null(&out),
                                                  .of_value = address_or_null(&of_value),
                                                  .gate = address_or_null(&gate),
                                                  .value = address_or_null(&value),
                                                  .cotangent = address_or_null(&cotangent),
                                                  .count = static_cast<std::uint64_t>(out.size()),
                                                  .row_length = static_cast<std::uint64_t>(out.shape()[1]),
                                                  .gate_stride = row_bytes(&gate),
                                                  .value_stride = row_bytes(&value),
                                                  .cotangent_stride = row_bytes(&cotangent),
                                                  .activation = activation_number(activation),
                                                  .dtype = code_of(out.dtype())};
  const std::int64_t vector =
      has_packed_rows({&gate, &value, &cotangent}) ? pack_bytes / element_bytes(out.dtype()) : 1;
  Variant variant(gated_gradient_kernel);
  variant.require("COMPUTE", compute_type(out.dtype())).hint("DTYPE", out.dtype());
  variant.hint("ACTIVATION", parameters.activation).hint("VECTOR", vector);
  const Choice choice = choose(variant, out.size());
  launch(choice, ceil_div(out.size(), NORMALIZE_THREADS * (choice.exact ? vector : 1)), parameters,
         {&gate, &value, &cotangent}, {&out, &of_value});
}

}  // namespace numcore::gpu
