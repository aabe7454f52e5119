#include "backend/gpu/products.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "backend/gpu/planning.hpp"

namespace numcore::gpu {

// Large tiles read half as much for each product, but there must be enough of them to fill a large GPU.
std::int64_t tile_for(std::int64_t m, std::int64_t n, std::int64_t count) {
  const bool are_enough = count * ceil_div(m, large_tile) * ceil_div(n, large_tile) >= 128;
  return std::min(m, n) > small_tile && are_enough ? large_tile : small_tile;
}

// k is split where the tiles alone are too few, and wherever one thread's sum would otherwise grow very long.
std::int64_t chunk_of_k(std::int64_t k, std::int64_t tiles, Bound bound) {
  // Partial sums cost a trip through memory, which only a very small output makes cheap.
  const std::int64_t shortest = tiles <= 4 ? 64 : 512;
  const std::int64_t ample = tiles <= 4 ? 1024 : 384;
  const bool splits = tiles < 256 && k >= 1024;
  std::int64_t wanted = splits ? std::min(k / shortest, ceil_div(ample, tiles)) : 1;
  // More workgroups have more loads on their way.
  if (bound == Bound::memory_latency) wanted = std::max(wanted, std::min(k / 512, 512 / tiles));
  return round_up(ceil_div(k, std::max(wanted, ceil_div(k, longest_sum))), 64);
}

bool has_matrix_units(const Capabilities& device, DType dtype) {
  if (dtype == f16) return device.cuda_architecture > 0 || device.cooperative_f16;
  return dtype == bf16 && (device.cuda_architecture >= 80 || device.cooperative_bf16);
}

bool can_stage_large_tiles(const Capabilities& device) {
  return device.cuda_architecture == 0 || device.cuda_architecture >= 80;
}

void require_matrix_tiles(Variant& variant, const Capabilities& device, DType input, std::int64_t tile_m,
                          std::int64_t tile_n) {
  variant.require("INPUT", input).require("TILE_M", tile_m).require("TILE_N", tile_n);
  if (device.cuda_architecture == 0) return;
  // A stage holds a tile of each operand, with 128 bytes to a row. They fit the 64 KiB of sm_75, and the 99 of sm_86.
  const std::int64_t stages = device.cuda_architecture < 80 ? 2 : tile_m == large_tile ? 3 : 4;
  variant.require("STAGES", stages).require("SHARED_BYTES", stages * (tile_m + tile_n) * 128);
}

block::Epilogue add_epilogue(Variant& variant, const Epilogue& epilogue, const Tensor& out) {
  if (epilogue.is_empty()) return {};
  const int activation = activation_number(epilogue.activation);
  variant.require("EPILOGUE", 1);
  // That alone would not repay compiling a kernel.
  if (variant.has_hints()) variant.hint("ACTIVATION", activation);
  return {address_or_null(epilogue.bias), address_or_null(epilogue.residual), out.shape()[-1], activation, 0};
}

void launch_epilogue(GpuBackend& backend, const Epilogue& epilogue, const Tensor& sums, const Tensor& out) {
  std::vector<Tensor> inputs{sums};
  std::vector<Fused::Step> steps;
  Fused::Value latest{Fused::Source::input, 0};
  const auto add_step = [&](Function function, const Tensor* operand) {
    steps.push_back({function, sums.dtype(), sums.dtype(), {latest, {Fused::Source::input, inputs.size()}}});
    latest = {Fused::Source::step, steps.size() - 1};
    if (operand != nullptr) inputs.push_back(*operand);
  };
  if (epilogue.bias != nullptr) add_step(Function::add, epilogue.bias);
  if (epilogue.activation != Function::identity) add_step(epilogue.activation, nullptr);
  if (epilogue.residual != nullptr) add_step(Function::add, epilogue.residual);
  steps.back().result = out.dtype();
  backend.run(Fused{steps, inputs, {}, out});
}

bool is_aligned_along(const Tensor& x, int axis, std::int64_t vector) {
  for (int other = 0; other < x.rank(); ++other) {
    const std::int64_t stride = x.strides()[other];
    if (other == axis ? stride != 1 : stride % vector != 0 && x.shape()[other] > 1) return false;
  }
  return starts_aligned(x, vector);
}

block::GemmOperand gemm_operand(const Tensor& x) {
  const std::int64_t bytes = element_bytes(x.dtype());
  return {bits(address_of(x)),     x.shape()[-2],      x.strides()[-2] * bytes,
          x.strides()[-1] * bytes, code_of(x.dtype()), runs_along_k(x) ? 1 : 0};
}

Tensor without_repeated_matrices(const Tensor& x) {
  Shape distinct = x.shape();
  for (int axis = 0; axis + 2 < x.rank(); ++axis) {
    if (x.strides()[axis] == 0) distinct[axis] = 1;
  }
  return strided_view(x, distinct, x.strides());
}

Tensor repeat_matrices(const Tensor& x, const Shape& shape) {
  Strides strides = x.strides();
  for (int axis = 0; axis + 2 < x.rank(); ++axis) {
    if (x.shape()[axis] == 1) strides[axis] = 0;
  }
  return strided_view(x, shape, strides);
}

Tensor with_aligned_rows(GpuBackend& backend, std::string_view operation, const Tensor& x) {
  const bool is_aligned = is_aligned_along(x, x.rank() - 1, pack_bytes / element_bytes(x.dtype()));
  return is_aligned ? x : copy_with_aligned_rows(backend, operation, x);
}

Tensor copy_with_aligned_rows(GpuBackend& backend, std::string_view operation, const Tensor& x) {
  const Tensor source = without_repeated_matrices(x);
  Shape padded = source.shape();
  padded[-1] = round_up(padded[-1], pack_bytes / element_bytes(x.dtype()));
  const Tensor copy = narrow(allocate(backend, operation, padded, x.dtype()), x.rank() - 1, 0, x.shape()[-1]);
  backend.run(Copy{source, copy});
  return repeat_matrices(copy, x.shape());
}

}  // namespace numcore::gpu
