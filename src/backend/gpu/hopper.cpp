#include "backend/gpu/hopper.hpp"

#include <algorithm>
#include <bit>

#include "backend/dense/matrices.hpp"
#include "backend/gpu/hopper_tiles.hpp"
#include "backend/gpu/kernels.hpp"
#include "backend/gpu/planning.hpp"
#include "backend/gpu/products.hpp"
#include "backend/gpu/reduce.hpp"

namespace numcore::gpu {

namespace block {
using f32 = float;
#include "hopper/parameters.h"
}  // namespace block

namespace {

using Index = std::int64_t;

/// A warpgroup for each 64 rows of a tile, and one that feeds them.
constexpr Kernel kernel_of(std::uint32_t tile_m) {
  return kernels::describe<block::HopperParameters>("gemm_hopper", Primitive::matmul, "hopper/gemm.cu",
                                                    2 * tile_m + 128);
}

constexpr Kernel short_kernel = kernel_of(64);
constexpr Kernel tall_kernel = kernel_of(128);
constexpr std::array hopper_kernels{&tall_kernel};
const KernelFamily hopper_family(hopper_kernels);

constexpr Index shared_bytes = Index{227} * 1024;
constexpr Index largest_extent = Index{1} << 30;

double multiply_adds_of(const Tensor& a, const Tensor& out) {
  return static_cast<double>(out.size()) * static_cast<double>(a.shape()[-1]);
}

/// A factorisation has no room for copies, and has many small products, each of which may be a variant of its own.
bool suits_factorisation(const Tensor& a, const Tensor& b, const Tensor& out) {
  const Index vector = pack_bytes / element_bytes(out.dtype());
  return multiply_adds_of(a, out) >= 1 << 28 && has_aligned_rows(a, vector) && has_aligned_rows(b, vector);
}

/// The one stride that walks through the batch of `x`, if there is one that the copy engine can take.
std::optional<Index> batch_stride_of(const Tensor& x) {
  LoopNest<1> loops;
  for (int axis = 0; axis + 2 < x.rank(); ++axis) loops.add_inner(x.shape()[axis], {x.strides()[axis]});
  if (loops.rank() > 1 || loops.inner().strides[0] < 0) return std::nullopt;
  return loops.inner().extent > 1 ? loops.inner().strides[0] : 0;
}

struct Job {
  const Tensor& a;
  const Tensor& b;
  const Tensor& out;  ///< It has dense rows.
  const Matmul* matmul = nullptr;
  Room room = Room::tight;
  float scale = 1;
  dense::Product::Effect effect = dense::Product::Effect::assign;
};

class HopperProduct {
 public:
  static bool try_launch(GpuBackend& backend, const Job& job) {
    if (!suits_hopper(backend, multiply_adds_of(job.a, job.out))) return false;
    HopperProduct product(backend, job);
    if (!product.suits_kernel()) return false;
    product.launch();
    return true;
  }

 private:
  HopperProduct(GpuBackend& backend, const Job& job)
      : backend_(backend), job_(job), a_(job.a), b_(dense::transposed(job.b)) {}

  [[nodiscard]] Index m() const { return a_.shape()[-2]; }
  [[nodiscard]] Index n() const { return b_.shape()[-2]; }
  [[nodiscard]] Index k() const { return a_.shape()[-1]; }
  [[nodiscard]] Index matrices() const { return job_.out.size() / (m() * n()); }
  [[nodiscard]] Index input_bytes() const { return element_bytes(a_.dtype()); }
  [[nodiscard]] Index slice_depth() const { return SLICE_BYTES / input_bytes(); }
  [[nodiscard]] DType compute() const { return compute_type(a_.dtype()); }
  [[nodiscard]] bool is_tf32() const {
    return a_.dtype() == f32 && job_.matmul != nullptr && job_.matmul->precision == Precision::tf32;
  }

  [[nodiscard]] Arithmetic arithmetic() const {
    if (input_bytes() == 1) return Arithmetic::wgmma_fp8;
    if (input_bytes() == 2 || is_tf32()) return Arithmetic::wgmma;
    return a_.dtype() == f32 ? Arithmetic::f32 : Arithmetic::f64;
  }

  [[nodiscard]] bool has_long_epilogue() const {
    const Function activation = job_.matmul != nullptr ? job_.matmul->epilogue.activation : Function::identity;
    return activation != Function::identity && activation != Function::relu;
  }

  [[nodiscard]] bool suits_kernel() const {
    const bool fills_tiles = arithmetic() < Arithmetic::f32 ? std::max(m(), n()) >= 64 : std::min(m(), n()) > 64;
    return fills_tiles && 2 * k() >= slice_depth() && std::max({m(), n(), k(), matrices()}) <= largest_extent &&
           batch_stride_of(a_) && batch_stride_of(b_) && batch_stride_of(job_.out);
  }

  /// `x` itself if the kernel can read it; else a copy, whose cost is small beside the product.
  [[nodiscard]] Tensor readable(const Tensor& x, Index other_extent) const {
    // The ordinary units are an eighth faster on operands that do not run along k, whose factors lie in both register
    // banks.
    if (arithmetic() == Arithmetic::f32 && job_.room == Room::ample && runs_along_k(x) && other_extent >= 1536) {
      return dense::transposed(copy_with_aligned_rows(backend_, "matmul", dense::transposed(x)));
    }
    const bool has_readable_order = runs_along_k(x) || !(is_tf32() || input_bytes() == 1);
    const bool goes_forward = std::min(x.strides()[-1], x.strides()[-2]) > 0;
    if (has_readable_order && goes_forward && has_aligned_rows(x, pack_bytes / input_bytes())) return x;
    return copy_with_aligned_rows(backend_, "matmul", x);
  }

  /// For matrices with dense rows.
  [[nodiscard]] block::TensorMap map_of(const Tensor& x, Index box_rows) const {
    const Index bytes = element_bytes(x.dtype());
    const Index rows = x.shape()[-2];
    const Index batch_stride = batch_stride_of(x).value() * bytes;
    const Index count = batch_stride > 0 ? x.size() / (rows * x.shape()[-1]) : 1;
    // The stride of an axis of extent 1 may be anything, and must still be valid.
    const Index row_stride = rows > 1 ? x.strides()[-2] * bytes : round_up(x.shape()[-1] * bytes, pack_bytes);
    return std::bit_cast<block::TensorMap>(
        backend_.driver().map_of({.address = address_of(x),
                                  .dtype = x.dtype(),
                                  .rounds_to_tf32 = is_tf32(),
                                  .extents = {x.shape()[-1], rows, count},
                                  .strides = {row_stride, count > 1 ? batch_stride : row_stride},
                                  .box_rows = box_rows}));
  }

  /// The outer positions that one workgroup loads, of a `tile` that is shared among `sharers`.
  [[nodiscard]] static Index part_of(const Tensor& x, Index tile, Index sharers) {
    return runs_along_k(x) && sharers == 1 ? std::min(tile, x.shape()[-2]) : tile / sharers;
  }

  [[nodiscard]] block::TensorMap map_of_operand(const Tensor& x, Index part) const {
    return runs_along_k(x) ? map_of(x, part) : map_of(dense::transposed(x), slice_depth());
  }

  /// Each leaves its own sums in memory. Where that is tight, there are no more than the other kernels would have.
  [[nodiscard]] Index most_splits() const {
    if (job_.matmul == nullptr) return 1;
    if (job_.room == Room::ample) return backend_.capabilities().hopper_multiprocessors;
    return ceil_div(k(), chunk_of_k(k(), matrices() * ceil_div(m(), small_tile) * ceil_div(n(), small_tile)));
  }

  void launch() {
    a_ = readable(a_, n());
    b_ = readable(b_, m());
    const Index slices = ceil_div(k(), slice_depth());
    const HopperTiling tiling = choose_tiling({.arithmetic = arithmetic(),
                                               .matrices = matrices(),
                                               .m = m(),
                                               .n = n(),
                                               .slices = slices,
                                               .fewest_splits = job_.matmul != nullptr ? ceil_div(k(), longest_sum) : 1,
                                               .most_splits = most_splits(),
                                               .has_long_epilogue = has_long_epilogue()},
                                              backend_.capabilities().hopper_multiprocessors);
    const Index splits = ceil_div(slices, tiling.slices);
    if (splits == 1)
      return launch_tiles(tiling, 1, job_.matmul != nullptr ? job_.matmul->epilogue : Epilogue{}, job_.out);
    const Tensor sums = allocate(backend_, "matmul", {matrices() * splits, m(), n()}, compute());
    launch_tiles(tiling, splits, {}, sums);
    launch_split_sums(backend_, strided_view(sums, {matrices(), splits, m() * n()}, {splits * m() * n(), m() * n(), 1}),
                      *job_.matmul);
  }

  [[nodiscard]] Variant variant_for(const HopperTiling& tiling, DType result, bool is_aligned) const {
    const Index staging = result == compute() ? 0 : STAGING_BYTES(tiling.tile_m);
    const Index stages =
        (shared_bytes - SPARE_SHARED_BYTES - staging) / ((tiling.tile_m + tiling.tile_n) * SLICE_BYTES);
    Variant variant(tiling.tile_m == 64 ? short_kernel : tall_kernel);
    variant.require("INPUT", a_.dtype()).require("OUT_DTYPE", result).require("OUT_ALIGNED", is_aligned);
    variant.require("A_ALONG_K", runs_along_k(a_)).require("B_ALONG_K", runs_along_k(b_));
    variant.require("TILE_M", tiling.tile_m).require("TILE_N", tiling.tile_n).require("CLUSTER", tiling.cluster);
    variant.require("STAGES", stages).require("SHARED_BYTES", shared_bytes);
    if (input_bytes() == 1) variant.require("B_INPUT", b_.dtype());
    if (is_tf32()) variant.require("TF32", 1);
    if (job_.effect != dense::Product::Effect::assign) variant.require("SUBTRACTS", 1);
    return variant;
  }

  void launch_tiles(const HopperTiling& tiling, Index splits, const Epilogue& epilogue, const Tensor& target) const {
    const Index vector = pack_bytes / element_bytes(target.dtype());
    const bool is_aligned = n() % vector == 0 && is_aligned_along(target, target.rank() - 1, vector);
    Variant variant = variant_for(tiling, target.dtype(), is_aligned);
    const Index a_part = part_of(a_, tiling.tile_m, 1);
    const Index b_part = part_of(b_, tiling.tile_n, tiling.cluster);
    const block::HopperParameters parameters{
        .a = map_of_operand(a_, a_part),
        .b = map_of_operand(b_, b_part),
        .out = is_aligned && target.dtype() != compute() ? map_of(target, PANEL_ROWS) : block::TensorMap{},
        .epilogue = add_epilogue(variant, epilogue, target),
        .target = bits(address_of(target)),
        .row_stride = target.strides()[-2],
        .layer_stride = batch_stride_of(target).value(),
        .m = narrowed(m()),
        .n = narrowed(n()),
        .k = narrowed(k()),
        .chunk = narrowed(tiling.slices * slice_depth()),
        .splits = narrowed(splits),
        .layers = narrowed(matrices() * splits),
        .slice_bytes = static_cast<std::uint32_t>((a_part + tiling.cluster * b_part) * SLICE_BYTES),
        .a_step = batch_stride_of(a_) > 0 ? 1 : 0,
        .b_step = batch_stride_of(b_) > 0 ? 1 : 0,
        .is_lower = job_.effect == dense::Product::Effect::subtract_lower ? 1 : 0,
        .scale = job_.scale};
    if (!epilogue.is_empty()) variant.require("ACTIVATION", parameters.epilogue.activation);
    const Index clusters =
        std::min(backend_.capabilities().hopper_multiprocessors / tiling.cluster,
                 parameters.layers * ceil_div(m(), tiling.cluster * tiling.tile_m) * ceil_div(n(), tiling.tile_n));
    backend_.launch(backend_.choose(variant, 0), clusters * tiling.cluster, parameters,
                    {&a_, &b_, epilogue.bias, epilogue.residual}, {&target});
  }

  GpuBackend& backend_;
  const Job& job_;
  Tensor a_;  ///< Both are [..., outer, k].
  Tensor b_;
};

}  // namespace

bool suits_hopper(GpuBackend& backend, double multiply_adds) {
  // Less is over in the time of a launch on any kernel.
  constexpr double least = 1 << 25;
  return backend.capabilities().hopper_multiprocessors > 0 && multiply_adds >= least && backend.library().may_compile();
}

bool try_hopper(GpuBackend& backend, const Matmul& matmul, Room room) {
  const DType input = matmul.a.dtype();
  const DType result = matmul.out.dtype();
  const bool is_uniform = matmul.b.dtype() == input && matmul.compute == compute_type(input) &&
                          (result == input || result == matmul.compute);
  if (!is_uniform || !is_float(input) || size_of(input) == 1) return false;
  // The embedded kernel for narrow floats is quicker to launch, which counts for more below this.
  if (size_of(input) == 2 && multiply_adds_of(matmul.a, matmul.out) < 1 << 28) return false;
  return (room == Room::ample || suits_factorisation(matmul.a, matmul.b, matmul.out)) &&
         HopperProduct::try_launch(backend,
                                   {.a = matmul.a, .b = matmul.b, .out = matmul.out, .matmul = &matmul, .room = room});
}

bool try_hopper(GpuBackend& backend, const ScaledMatmul& matmul) {
  return HopperProduct::try_launch(
      backend, {.a = matmul.a, .b = matmul.b, .out = matmul.out, .room = Room::ample, .scale = matmul.scale});
}

bool try_hopper(GpuBackend& backend, const dense::Product& product) {
  const auto& [a, b, out, effect] = product;
  return is_float(out.dtype()) && suits_factorisation(a, b, out) &&
         HopperProduct::try_launch(backend, {.a = a, .b = b, .out = out, .effect = effect});
}

}  // namespace numcore::gpu
