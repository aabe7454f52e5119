// Launches for Matmul: as dot products, on the matrix units, or by the portable tiled kernel.

#include <algorithm>
#include <utility>

#include "backend/gpu/gpu_backend.hpp"
#include "backend/gpu/planning.hpp"
#include "backend/gpu/reduce.hpp"

namespace numcore::gpu {
namespace {

constexpr std::int64_t small_tile = 64;
constexpr std::int64_t large_tile = 128;

/// A product in which both operands have the axes [..., outer, k].
class Product {
 public:
  Product(GpuBackend& backend, const Matmul& matmul) : backend_(backend), matmul_(matmul), a_(matmul.a) {
    Shape shape = matmul.b.shape();
    Strides strides = matmul.b.strides();
    std::swap(shape[-1], shape[-2]);
    std::swap(strides[-1], strides[-2]);
    b_ = strided_view(matmul.b, shape, strides);
    chunk_ = chunk_of_k();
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
    if (is_split) {
      backend_.run(Reduce{Reducer::sum, is_integer(matmul_.compute) ? i64 : matmul_.compute, target, axis_set({1}),
                          matmul_.out});
    }
  }

  static bool uses_matrix_units(const Capabilities& device, const Matmul& matmul) {
    const DType input = matmul.a.dtype();
    if (matmul.b.dtype() != input || compute_type(input) != matmul.compute) return false;
    const DType out = matmul.out.dtype();
    if (out != matmul.compute && (out != input || input == i8)) return false;
    switch (input) {
      case f16: return device.cuda_architecture > 0 || device.cooperative_f16;
      case bf16: return device.cuda_architecture >= 80 || device.cooperative_bf16;
      case f32: return device.cuda_architecture >= 80 && matmul.precision == Precision::tf32;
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

  /// Large tiles read half as much for each product, but there must be enough of them to fill a large GPU.
  [[nodiscard]] bool suits_large_tiles() const {
    return std::min(m(), n()) > small_tile && tiles(large_tile, large_tile) >= 128;
  }

  /// k is split where the tiles alone are too few, and wherever one thread's sum would otherwise grow very long.
  [[nodiscard]] std::int64_t chunk_of_k() const {
    constexpr std::int64_t longest = 32768;
    const std::int64_t groups = tiles(small_tile, small_tile);
    // Partial sums cost a trip through memory, which only a very small output makes cheap.
    const std::int64_t shortest = groups <= 4 ? 64 : 512;
    const std::int64_t ample = groups <= 4 ? 1024 : 384;
    const bool splits = groups < 256 && k() >= 1024;
    const std::int64_t wanted = splits ? std::min(k() / shortest, ceil_div(ample, groups)) : 1;
    return round_up(ceil_div(k(), std::max(wanted, ceil_div(k(), longest))), 64);
  }

  static bool runs_along_k(const Tensor& x) { return std::abs(x.strides()[-1]) <= std::abs(x.strides()[-2]); }

  /// Whether every row of `x`, along whichever axis it runs, is contiguous and aligned for packs of `vector`.
  static bool has_aligned_rows(const Tensor& x, std::int64_t vector) {
    const int row_axis = x.rank() - (runs_along_k(x) ? 1 : 2);
    for (int axis = 0; axis < x.rank(); ++axis) {
      const std::int64_t stride = x.strides()[axis];
      if (axis == row_axis ? stride != 1 : stride % vector != 0 && x.shape()[axis] > 1) return false;
    }
    return starts_aligned(x, vector);
  }

  /// `x` itself if the matrix units can read it; else a copy with aligned rows, whose cost is small beside the product.
  [[nodiscard]] Tensor for_matrix_units(const Tensor& x) const {
    const std::int64_t vector = pack_bytes / element_bytes(x.dtype());
    if (has_aligned_rows(x, vector) && (runs_along_k(x) || size_of(x.dtype()) == 2)) return x;
    Shape distinct = x.shape();
    for (int axis = 0; axis + 2 < x.rank(); ++axis) {
      if (x.strides()[axis] == 0) distinct[axis] = 1;
    }
    Shape padded = distinct;
    padded[-1] = round_up(k(), vector);
    const Tensor copy = narrow(allocate(backend_, "matmul", padded, x.dtype()), x.rank() - 1, 0, k());
    backend_.run(Copy{strided_view(x, distinct, x.strides()), copy});
    return strided_view(copy, x.shape(), broadcast_strides(distinct, copy.strides(), x.rank()));
  }

  void launch_on_matrix_units(const Tensor& target) {
    a_ = for_matrix_units(a_);
    b_ = for_matrix_units(b_);
    const int architecture = backend_.capabilities().cuda_architecture;
    const std::int64_t tile = suits_large_tiles() ? large_tile : small_tile;
    Variant variant(architecture > 0 ? kernels::gemm_tensor_core : kernels::gemm_cooperative);
    variant.require("INPUT", a_.dtype()).require("TILE_M", tile).require("TILE_N", tile);
    variant.require("A_ALONG_K", runs_along_k(a_)).require("B_ALONG_K", runs_along_k(b_));
    if (architecture > 0) {
      // At most the 64 KiB of sm_75, and the 99 KiB of sm_86.
      const std::int64_t stages = architecture < 80 ? 2 : tile == large_tile ? 3 : 4;
      variant.require("STAGES", stages);
    } else {
      variant.loops(batch_loops().rank());
    }
    launch_tiles(backend_.choose(variant, work()), tile, tile, target);
  }

  void launch_portable(const Tensor& target) {
    // A thread's sums must fit its registers.
    const std::int64_t bytes = element_bytes(matmul_.compute);
    const std::int64_t tile_m = suits_large_tiles() && bytes <= 8 ? large_tile : small_tile;
    const std::int64_t tile_n = bytes <= 4 ? tile_m : small_tile;
    const std::int64_t vector = pack_bytes / std::max({bytes, element_bytes(a_.dtype()), element_bytes(b_.dtype())});

    Variant variant(kernels::gemm);
    variant.require("COMPUTE", matmul_.compute).hint("TILE_M", tile_m).hint("TILE_N", tile_n).hint("VECTOR", vector);
    variant.hint("RESIDENT", bytes <= 8 ? 2 : 1).loops(batch_loops().rank());
    variant.hint("A_DTYPE", a_.dtype())
        .hint("A_ALONG_K", runs_along_k(a_))
        .hint("A_ACCESS", token_of(packed_if(has_aligned_rows(a_, vector))));
    variant.hint("B_DTYPE", b_.dtype())
        .hint("B_ALONG_K", runs_along_k(b_))
        .hint("B_ACCESS", token_of(packed_if(has_aligned_rows(b_, vector))));
    variant.hint("OUT_DTYPE", target.dtype())
        .hint("OUT_ACCESS", token_of(packed_if(n() % vector == 0 && starts_aligned(target, vector))));
    const Choice choice = backend_.choose(variant, work());
    launch_tiles(choice, choice.exact ? tile_m : small_tile, choice.exact ? tile_n : small_tile, target);
  }

  /// The elements that small tiles read.
  [[nodiscard]] std::int64_t work() const { return matmul_.out.size() / small_tile * 2 * std::min(k(), chunk_); }

  [[nodiscard]] LoopNest<2> batch_loops() const {
    LoopNest<2> loops;
    for (int axis = 0; axis + 2 < a_.rank(); ++axis)
      loops.add_inner(a_.shape()[axis], {a_.strides()[axis], b_.strides()[axis]});
    return loops;
  }

  static block::GemmOperand describe(const Tensor& x) {
    const std::int64_t bytes = element_bytes(x.dtype());
    return {bits(address_of(x)),     x.shape()[-2],      x.strides()[-2] * bytes,
            x.strides()[-1] * bytes, code_of(x.dtype()), runs_along_k(x) ? 1 : 0};
  }

  void launch_tiles(const Choice& choice, std::int64_t tile_m, std::int64_t tile_n, const Tensor& target) const {
    block::GemmParameters parameters{};
    parameters.a = describe(a_);
    parameters.b = describe(b_);
    parameters.target = bits(address_of(target));
    parameters.k = k();
    parameters.chunk = static_cast<std::int32_t>(chunk_);
    parameters.splits = static_cast<std::int32_t>(splits());
    parameters.out_dtype = code_of(target.dtype());
    parameters.rank = write_loops(parameters.loops, batch_loops(), {&a_, &b_});
    backend_.launch(choice, tiles(tile_m, tile_n) * splits(), parameters, {&a_, &b_}, {&target});
  }

  GpuBackend& backend_;
  const Matmul& matmul_;
  Tensor a_;
  Tensor b_;
  std::int64_t chunk_ = 0;
};

/// Tiles would be mostly empty, or the whole product is over sooner than a tile's pipeline fills.
bool suits_dots(const Capabilities& device, const Matmul& matmul) {
  const std::int64_t m = matmul.a.shape()[-2];
  const std::int64_t n = matmul.b.shape()[-1];
  const std::int64_t thin = Product::uses_matrix_units(device, matmul) ? 1 : 3;
  return std::min(m, n) <= thin || m * n <= 256 || matmul.out.size() <= 32768 / matmul.a.shape()[-1];
}

}  // namespace

void GpuBackend::run(const Matmul& matmul) {
  if (accelerator_ != nullptr && accelerator_->try_run(*this, matmul)) return;
  if (suits_dots(capabilities(), matmul)) return launch_dots(*this, matmul);
  Product(*this, matmul).launch();
}

}  // namespace numcore::gpu
