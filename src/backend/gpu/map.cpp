// Launches for Map and Copy.

#include <algorithm>
#include <optional>

#include "backend/gpu/gpu_backend.hpp"
#include "backend/gpu/planning.hpp"

namespace numcore::gpu {
namespace {

/// The output, then the inputs that are tensors.
using MapTensors = std::array<const Tensor*, 4>;

constexpr std::array dtype_names{"OUT_DTYPE", "A_DTYPE", "B_DTYPE", "C_DTYPE"};
constexpr std::array access_names{"OUT_ACCESS", "A_ACCESS", "B_ACCESS", "C_ACCESS"};

/// Launches portable/map.h. `variant` says what to compute; a copy has no `compute` type.
void launch_map(GpuBackend& backend, Variant& variant, const Map& map, std::optional<DType> compute) {
  const auto operands = static_cast<std::size_t>(row_of(map.function).arity) + 1;
  MapTensors tensors{&map.out};
  for (std::size_t i = 1; i < operands; ++i) {
    if (const auto* tensor = std::get_if<const Tensor*>(&map.inputs[i - 1])) tensors[i] = *tensor;
  }
  const LoopNest<4> nest = LoopNest<4>(map.out.shape(), tensors).sorted_by(0);
  const std::int64_t vector = vector_length(tensors, nest);
  const std::int64_t steps = packs_per_thread(vector);

  // An exact variant only speeds up the loads and stores, which an iterative function hardly notices.
  const bool has_exact = row_of(map.function).tier() != FunctionTier::iterative;

  block::MapParameters parameters{};
  parameters.function = static_cast<std::int32_t>(map.function);
  parameters.rank = write_loops(parameters.loops, nest, tensors);
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    Access access = Access::constant;
    DType dtype = map.compute;
    if (tensors[i] != nullptr) {
      access = access_of(*tensors[i], nest, i, vector);
      dtype = compute ? tensors[i]->dtype() : same_size_type(tensors[i]->dtype());
      parameters.address[i] = bits(address_of(*tensors[i]));
    } else if (const auto* constant = std::get_if<ElementBits>(&map.inputs[i - 1])) {
      parameters.address[i] = constant->words[0];
      parameters.constant_high[i - 1] = constant->words[1];
    } else {
      access = Access::position;
      parameters.loops[0].stride[i] = 1;
    }
    parameters.dtypes |= static_cast<std::uint32_t>(dtype) << (8 * i);
    parameters.accesses |= static_cast<std::uint32_t>(access) << (8 * i);
    if (has_exact && i < operands) variant.hint(dtype_names[i], dtype).hint(access_names[i], token_of(access));
  }
  if (has_exact) variant.hint("VECTOR", vector).hint("STEPS", steps).loops(nest.rank());

  const Choice choice = backend.choose(variant, map.out.size());
  const std::int64_t row_length = nest.inner().extent;
  const std::int64_t packs = map.out.size() / row_length * ceil_div(row_length, choice.exact ? vector : 1);
  parameters.packs = static_cast<std::uint64_t>(packs);
  backend.launch(choice, ceil_div(packs, choice.kernel.threads * (choice.exact ? steps : 1)), parameters,
                 {tensors[1], tensors[2], tensors[3]}, {&map.out});
}

/// The loop along which the source is nearly contiguous, if that is not the output's and tiles would be well filled.
std::optional<std::size_t> transposed_loop(const LoopNest<2>& nest) {
  constexpr std::int64_t shortest_side = 16;
  if (nest.inner().extent < shortest_side) return std::nullopt;
  for (std::size_t i = 0; i + 1 < nest.rank(); ++i) {
    const auto& loop = nest.loops()[i];
    if (std::abs(loop.strides[1]) == 1 && loop.extent >= shortest_side && std::abs(nest.inner().strides[1]) > 1)
      return i;
  }
  return std::nullopt;
}

void launch_transposed(GpuBackend& backend, const Copy& copy, const LoopNest<2>& nest, std::size_t row_loop) {
  const std::int64_t bytes = element_bytes(copy.out.dtype());
  const std::int64_t tile = bytes <= 4 ? 64 : 32;
  const auto& rows = nest.loops()[row_loop];
  const auto& columns = nest.inner();
  LoopNest<2> matrices;
  for (const auto& loop : nest.loops()) {
    if (&loop != &rows && &loop != &columns) matrices.add_inner(loop.extent, loop.strides);
  }

  block::TransposeParameters parameters{};
  parameters.target = bits(address_of(copy.out));
  parameters.source = bits(address_of(copy.source));
  parameters.rows = rows.extent;
  parameters.columns = columns.extent;
  parameters.out_row_stride = rows.strides[0] * bytes;
  parameters.out_column_stride = columns.strides[0] * bytes;
  parameters.source_row_stride = rows.strides[1] * bytes;
  parameters.source_column_stride = columns.strides[1] * bytes;
  parameters.rank = write_loops(parameters.loops, matrices, {&copy.out, &copy.source});

  Variant variant(kernels::copy_transposed);
  variant.require("BYTES", bytes).require("TILE", tile).loops(matrices.rank());
  backend.launch(backend.choose(variant, copy.out.size()),
                 matrices.size() * ceil_div(rows.extent, tile) * ceil_div(columns.extent, tile), parameters,
                 {&copy.source}, {&copy.out});
}

}  // namespace

void GpuBackend::run(const Map& map) {
  const FunctionRow& row = row_of(map.function);
  Variant variant(kernels::map);
  variant.require("COMPUTE", map.compute)
      .define(Level::selected, "BODY", row.body)
      .define(Level::selected, "ARITY", row.arity);
  if (row.tier() != FunctionTier::elementary) variant.require("TIER", static_cast<int>(row.tier()));
  launch_map(*this, variant, map, map.compute);
}

void GpuBackend::run(const Copy& copy) {
  const LoopNest<2> nest = LoopNest<2>(copy.out.shape(), {&copy.out, &copy.source}).sorted_by(0);
  if (const auto row_loop = transposed_loop(nest)) return launch_transposed(*this, copy, nest, *row_loop);
  Variant variant(kernels::copy);
  variant.require("COMPUTE", "DTYPE_BITS").require("ARITY", 1);
  launch_map(*this, variant, Map{Function::identity, u32, {&copy.source}, copy.out}, std::nullopt);
}

}  // namespace numcore::gpu
