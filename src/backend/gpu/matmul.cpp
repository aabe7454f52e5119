// Launches for Matmul: as dot products, on the matrix units, or by the portable tiled kernel.

#include <algorithm>

#include "backend/dense/matrices.hpp"
#include "backend/gpu/gpu_backend.hpp"
#include "backend/gpu/hopper.hpp"
#include "backend/gpu/planning.hpp"
#include "backend/gpu/products.hpp"
#include "backend/gpu/reduce.hpp"

namespace numcore::gpu {
namespace {

/// A product in which both operands have the axes [..., outer, k].
class Product {
 public:
  Product(GpuBackend& backend, const Matmul& matmul)
      : backend_(backend), matmul_(matmul), a_(matmul.a), b_(dense::transposed(matmul.b)) {
    // Memory bounds a thin product, and a workgroup with no asynchronous copies has little of it on its way.
    const bool waits = backend.capabilities().cuda_architecture < 80 && std::min(m(), n()) <= small_tile / 2;
    chunk_ = chunk_of_k(k(), tiles(small_tile, small_tile), waits ? Bound::memory_latency : Bound::arithmetic);
    if (splits() == 1) epilogue_ = matmul.epilogue;
  }

  void launch() {
    // Each split leaves its own sums, which a reduction then adds up.
    const bool is_split = splits() > 1;
    const Tensor target =
        is_split ? allocate(backend_, "matmul", {matrices(), splits(), m() * n()}, matmul_.compute) : matmul_.out;
    if (uses_matrix_units(backend_.capabilities(), matmul_)) {
      launch_on_matrix_units(target);
    } else {
      launch_portable(target);
    }
    if (is_split) launch_split_sums(backend_, target, matmul_);
  }

  static bool uses_matrix_units(const Capabilities& device, const Matmul& matmul) {
    const DType input = matmul.a.dtype();
    if (matmul.b.dtype() != input || compute_type(input) != matmul.compute) return false;
    const DType out = matmul.out.dtype();
    if (out != matmul.compute && (out != input || input == i8)) return false;
    switch (input) {
      case f16:
      case bf16: return has_matrix_units(device, input);
      case f32:
        return device.cuda_architecture >= 80 && matmul.precision == Precision::tf32 && matmul.epilogue.is_empty();
      case i8: return device.cuda_architecture > 0;
      default: return false;
    }
  }

 private:
  [[nodiscard]] std::int64_t m() const { return a_.shape()[-2]; }
  [[nodiscard]] std::int64_t n() const { return b_.shape()[-2]; }
  [[nodiscard]] std::int64_t k() const { return a_.shape()[-1]; }
  [[nodiscard]] std::int64_t matrices() const { return matmul_.out.size() / (m() * n()); }
  [[nodiscard]] std::int64_t splits() const { return ceil_div(k(), chunk_); }
  [[nodiscard]] std::int64_t tiles(std::int64_t rows, std::int64_t columns) const {
    return matrices() * ceil_div(m(), rows) * ceil_div(n(), columns);
  }

  [[nodiscard]] std::int64_t square_tile() const { return tile_for(m(), n(), matrices()); }

  /// `x` itself if the matrix units can read it; else a copy with aligned rows, whose cost is small beside the product.
  [[nodiscard]] Tensor for_matrix_units(const Tensor& x, bool may_transpose) const {
    const bool has_readable_order = runs_along_k(x) || (may_transpose && size_of(x.dtype()) == 2);
    if (has_readable_order && has_aligned_rows(x, pack_bytes / element_bytes(x.dtype()))) return x;
    return copy_with_aligned_rows(backend_, "matmul", x);
  }

  void launch_on_matrix_units(const Tensor& target) {
    // A layer's input is seldom transposed, so there are no variants for that.
    a_ = for_matrix_units(a_, epilogue_.is_empty());
    b_ = for_matrix_units(b_, true);
    const Capabilities& device = backend_.capabilities();
    const bool is_cuda = device.cuda_architecture > 0;
    const auto [tile_m, tile_n] = is_cuda ? tensor_core_tile() : cooperative_tile();
    Variant variant(is_cuda ? kernels::gemm_tensor_core : kernels::gemm_cooperative);
    require_matrix_tiles(variant, device, a_.dtype(), tile_m, tile_n);
    variant.require("A_ALONG_K", runs_along_k(a_)).require("B_ALONG_K", runs_along_k(b_));
    if (!is_cuda) variant.loops(batch_loops().rank());
    const block::Epilogue epilogue = add_epilogue(variant, epilogue_, target);
    launch_tiles(backend_.choose(variant, work()), tile_m, tile_n, epilogue, target);
  }

  [[nodiscard]] std::array<std::int64_t, 2> tensor_core_tile() const {
    const bool may_be_large = epilogue_.is_empty() || can_stage_large_tiles(backend_.capabilities());
    const std::int64_t side = may_be_large ? square_tile() : small_tile;
    return {side, side};
  }

  [[nodiscard]] std::array<std::int64_t, 2> cooperative_tile() const {
    if (m() <= small_tile / 2 && runs_along_k(a_)) return {small_tile / 2, small_tile};
    return {square_tile(), square_tile()};
  }

  void launch_portable(const Tensor& target) {
    // A thread's sums must fit its registers.
    const std::int64_t bytes = element_bytes(matmul_.compute);
    const std::int64_t tile_m = bytes <= 8 ? square_tile() : small_tile;
    const std::int64_t tile_n = bytes <= 4 || matmul_.compute == f64 ? tile_m : small_tile;
    const std::int64_t vector = pack_bytes / std::max({bytes, element_bytes(a_.dtype()), element_bytes(b_.dtype())});

    Variant variant(kernels::gemm);
    variant.require("COMPUTE", matmul_.compute).hint("TILE_M", tile_m).hint("TILE_N", tile_n).hint("VECTOR", vector);
    variant.hint("RESIDENT", bytes <= 8 && bytes * tile_n <= 512 ? 2 : 1).loops(batch_loops().rank());
    variant.hint("A_DTYPE", a_.dtype())
        .hint("A_ALONG_K", runs_along_k(a_))
        .hint("A_ACCESS", token_of(packed_if(has_aligned_rows(a_, vector))));
    variant.hint("B_DTYPE", b_.dtype())
        .hint("B_ALONG_K", runs_along_k(b_))
        .hint("B_ACCESS", token_of(packed_if(has_aligned_rows(b_, vector))));
    variant.hint("OUT_DTYPE", target.dtype())
        .hint("OUT_ACCESS", token_of(packed_if(n() % vector == 0 && starts_aligned(target, vector))));
    const block::Epilogue epilogue = add_epilogue(variant, epilogue_, target);
    const Choice choice = backend_.choose(variant, work());
    launch_tiles(choice, choice.exact ? tile_m : small_tile, choice.exact ? tile_n : small_tile, epilogue, target);
  }

  /// The elements that small tiles read.
  [[nodiscard]] std::int64_t work() const { return matmul_.out.size() / small_tile * 2 * std::min(k(), chunk_); }

  [[nodiscard]] LoopNest<2> batch_loops() const {
    LoopNest<2> loops;
    for (int axis = 0; axis + 2 < a_.rank(); ++axis)
      loops.add_inner(a_.shape()[axis], {a_.strides()[axis], b_.strides()[axis]});
    return loops;
  }

  void launch_tiles(const Choice& choice, std::int64_t tile_m, std::int64_t tile_n, const block::Epilogue& epilogue,
                    const Tensor& target) const {
    block::GemmParameters parameters{};
    parameters.a = gemm_operand(a_);
    parameters.b = gemm_operand(b_);
    parameters.epilogue = epilogue;
    parameters.target = bits(address_of(target));
    parameters.k = k();
    parameters.chunk = static_cast<std::int32_t>(chunk_);
    parameters.splits = static_cast<std::int32_t>(splits());
    parameters.out_dtype = code_of(target.dtype());
    parameters.rank = write_loops(parameters.loops, batch_loops(), {&a_, &b_});
    backend_.launch(choice, tiles(tile_m, tile_n) * splits(), parameters,
                    {&a_, &b_, epilogue_.bias, epilogue_.residual}, {&target});
  }

  GpuBackend& backend_;
  const Matmul& matmul_;
  Tensor a_;
  Tensor b_;
  std::int64_t chunk_ = 0;
  Epilogue epilogue_;  ///< What the tiles apply: nothing, if their sums are only partial.
};

/// Tiles would be mostly empty, or the whole product is over sooner than a tile's pipeline fills.
bool suits_dots(const Capabilities& device, const Matmul& matmul) {
  const std::int64_t m = matmul.a.shape()[-2];
  const std::int64_t n = matmul.b.shape()[-1];
  const std::int64_t thin = Product::uses_matrix_units(device, matmul) ? 1 : 3;
  return std::min(m, n) <= thin || m * n <= 256 || matmul.out.size() <= 32768 / matmul.a.shape()[-1];
}

}  // namespace

void multiply(GpuBackend& backend, const Matmul& matmul, Room room) {
  if (backend.accelerator() != nullptr && backend.accelerator()->try_run(backend, matmul)) return;
  if (suits_dots(backend.capabilities(), matmul)) return launch_dots(backend, matmul);
  if (!try_hopper(backend, matmul, room)) Product(backend, matmul).launch();
}

void GpuBackend::run(const Matmul& matmul) { multiply(*this, matmul, Room::ample); }

}  // namespace numcore::gpu
