// Launches for Attention: a query at a time, on the matrix units, or by the portable tiled kernel.

#include <algorithm>
#include <bit>
#include <limits>

#include "backend/gpu/hopper.hpp"
#include "backend/gpu/layer_kernels.hpp"
#include "backend/gpu/planning.hpp"
#include "backend/gpu/products.hpp"

namespace numcore::gpu {
namespace {

constexpr std::array attention_kernels{
    &kernels::attention,        &kernels::attention_single,      &kernels::attention_tensor_core,
    &kernels::attention_hopper, &kernels::attention_cooperative, &kernels::attention_merge};
const KernelFamily attention_family(attention_kernels);

/// With more queries than this, sharing the keys in a tile is worth its empty rows.
constexpr std::int64_t few_queries = 4;

class AttentionLaunch {
 public:
  AttentionLaunch(GpuBackend& backend, const Attention& attention)
      : backend_(backend),
        attention_(attention),
        dtype_(attention.out.dtype()),
        compute_(compute_type(dtype_)),
        q_(attention.q),
        k_(attention.k),
        v_(attention.v) {}

  void run() {
    if (queries() <= few_queries) return launch_single();
    if (suits_matrix_units()) return launch_on_matrix_units();
    launch_portable();
  }

 private:
  /// What a workgroup computes.
  struct Tiling {
    std::int64_t queries;
    std::int64_t values;
    std::int64_t ample_groups;  ///< How many of them fill a large GPU.
  };

  [[nodiscard]] std::int64_t queries() const { return q_.shape()[-2]; }
  [[nodiscard]] std::int64_t width() const { return q_.shape()[-1]; }
  [[nodiscard]] std::int64_t value_width() const { return v_.shape()[-1]; }
  [[nodiscard]] std::int64_t rows() const { return attention_.out.size() / value_width(); }
  [[nodiscard]] std::int64_t vector() const { return pack_bytes / element_bytes(dtype_); }
  [[nodiscard]] DType mask_dtype() const { return attention_.mask != nullptr ? attention_.mask->dtype() : bool_; }
  [[nodiscard]] bool has_packed_rows(const Tensor& x) const { return is_aligned_along(x, x.rank() - 1, vector()); }

  /// Those that any query sees.
  [[nodiscard]] std::int64_t keys() const {
    return attention_.causal ? std::min(k_.shape()[-2], queries()) : k_.shape()[-2];
  }

  /// The elements that small tiles read.
  [[nodiscard]] std::int64_t work() const { return ceil_div(rows(), small_tile) * keys() * (width() + value_width()); }

  [[nodiscard]] bool suits_matrix_units() const {
    // Their kernels may find the highest score before they scale it.
    const bool keeps_order = attention_.scale >= std::numeric_limits<float>::min() && attention_.scale < 1e38;
    // The widest tiles take 96 KiB of shared memory.
    const std::int64_t widest = backend_.capabilities().cuda_architecture >= 80 ? 256 : 128;
    return has_matrix_units(backend_.capabilities(), dtype_) && keeps_order &&
           std::max(width(), value_width()) <= widest;
  }

  void launch_single() {
    Variant variant(kernels::attention_single);
    variant.require("COMPUTE", compute_).require("DTYPE", dtype_).require("VECTOR", vector());
    hint_loops_on_vulkan(variant);
    launch(backend_.choose(variant, work()), {1, SINGLE_QUERY_THREADS * vector(), 1024});
  }

  void launch_on_matrix_units() {
    for (Tensor* operand : {&q_, &k_, &v_}) {
      if (!has_packed_rows(*operand)) *operand = copy_with_aligned_rows(backend_, "attention", *operand);
    }
    const bool is_cuda = backend_.capabilities().cuda_architecture > 0;
    const std::int64_t padded_width = static_cast<std::int64_t>(
        std::bit_ceil(static_cast<std::uint64_t>(std::max({width(), value_width(), small_tile}))));
    const bool on_hopper = padded_width <= 128 && suits_hopper(backend_, static_cast<double>(work()) * small_tile);
    // A thread's sums must fit its registers. On Hopper, narrow heads are as fast in short tiles, which waste less.
    const bool is_tall = on_hopper ? padded_width == 128 : padded_width <= (is_cuda ? 128 : 64);
    const std::int64_t tile_queries = is_tall ? 128 : 64;
    Variant variant(on_hopper ? kernels::attention_hopper
                    : is_cuda ? kernels::attention_tensor_core
                              : kernels::attention_cooperative);
    variant.require("INPUT", dtype_).require("WIDTH", padded_width).require("TILE_QUERIES", tile_queries);
    variant.require("MASKED", attention_.mask != nullptr);
    if (is_cuda) {
      // The queries, and 64 keys with their values; on Hopper, the next ones too.
      variant.require("SHARED_BYTES",
                      (tile_queries + (on_hopper ? 4 : 2) * small_tile) * padded_width * element_bytes(dtype_));
    } else {
      variant.hint("MASK_DTYPE", mask_dtype());
    }
    hint_loops_on_vulkan(variant);
    launch(backend_.choose(variant, work()), {tile_queries, padded_width, 256});
  }

  void launch_portable() {
    const std::int64_t tile_values = value_width() > small_tile && compute_ == f32 ? large_tile : small_tile;
    Variant variant(kernels::attention);
    variant.require("COMPUTE", compute_).hint("DTYPE", dtype_).hint("MASK_DTYPE", mask_dtype());
    variant.hint("TILE_VALUES", tile_values).loops(batch_loops().rank());
    const Choice choice = backend_.choose(variant, work());
    launch(choice, {compute_ == f32 ? 64 : 32, choice.exact ? tile_values : small_tile, 256});
  }

  /// There a short parameter block is pushed. On CUDA the hint would gain nothing, and cost a compilation.
  void hint_loops_on_vulkan(Variant& variant) const {
    if (backend_.capabilities().cuda_architecture == 0) variant.loops(batch_loops().rank());
  }

  [[nodiscard]] LoopNest<4> batch_loops() const {
    LoopNest<4> loops;
    for (int axis = 0; axis + 2 < q_.rank(); ++axis) {
      const std::int64_t of_mask = attention_.mask != nullptr ? attention_.mask->strides()[axis] : 0;
      loops.add_inner(q_.shape()[axis], {q_.strides()[axis], k_.strides()[axis], v_.strides()[axis], of_mask});
    }
    return loops;
  }

  /// The keys are split where the tiles of queries are too few, and before lavapipe would cut a thread's loops short.
  [[nodiscard]] std::int64_t chunk_of_keys(std::int64_t query_tiles, const Tiling& tiling) const {
    constexpr std::int64_t block = SINGLE_QUERY_THREADS;
    constexpr std::int64_t shortest = 2 * block;
    constexpr std::int64_t most_splits = 128;
    constexpr std::int64_t most_rounds = 32768;
    const std::int64_t rounds_a_block = width() / 8 + (tiling.queries == 1 ? 40 : 16);
    const std::int64_t longest = block * (most_rounds / rounds_a_block);
    const std::int64_t wanted = std::min({tiling.ample_groups / query_tiles, keys() / shortest, most_splits});
    return round_up(ceil_div(keys(), std::max(wanted, ceil_div(keys(), longest))), block);
  }

  static block::AttentionOperand describe(const Tensor& x) {
    const std::int64_t bytes = element_bytes(x.dtype());
    return {bits(address_of(x)), x.strides()[-2] * bytes, x.strides()[-1] * bytes};
  }

  void launch(const Choice& choice, const Tiling& tiling) {
    const std::int64_t matrices = rows() / queries();
    const std::int64_t query_tiles = matrices * ceil_div(queries(), tiling.queries);
    const std::int64_t chunk = chunk_of_keys(query_tiles, tiling);
    const std::int64_t splits = ceil_div(keys(), chunk);
    const Tensor target =
        splits > 1 ? allocate(backend_, "attention", {rows(), splits, value_width() + 2}, compute_) : attention_.out;

    block::AttentionParameters parameters{};
    parameters.q = describe(q_);
    parameters.k = describe(k_);
    parameters.v = describe(v_);
    if (attention_.mask != nullptr) parameters.mask = describe(*attention_.mask);
    parameters.target = bits(address_of(target));
    parameters.scale = encode("attention", attention_.scale, compute_).words[0];
    parameters.queries = queries();
    parameters.keys = keys();
    parameters.width = static_cast<std::int32_t>(width());
    parameters.value_width = static_cast<std::int32_t>(value_width());
    parameters.matrices = static_cast<std::int32_t>(matrices);
    parameters.chunk = static_cast<std::int32_t>(chunk);
    parameters.splits = static_cast<std::int32_t>(splits);
    parameters.causal = attention_.causal ? 1 : 0;
    parameters.dtype = code_of(dtype_);
    parameters.mask_dtype = code_of(mask_dtype());
    parameters.access =
        static_cast<std::int32_t>(packed_if(has_packed_rows(q_) && has_packed_rows(k_) && has_packed_rows(v_)));
    parameters.rank = write_loops(parameters.loops, batch_loops(), {&q_, &k_, &v_, attention_.mask});
    backend_.launch(choice, query_tiles * splits * ceil_div(value_width(), tiling.values), parameters,
                    {&q_, &k_, &v_, attention_.mask}, {&target});
    if (splits > 1) merge(target);
  }

  void merge(const Tensor& partials) {
    const Tensor& out = attention_.out;
    block::AttentionMergeParameters parameters{};
    parameters.target = bits(address_of(out));
    parameters.partials = bits(address_of(partials));
    parameters.count = static_cast<std::uint64_t>(out.size());
    parameters.value_width = static_cast<std::int32_t>(value_width());
    parameters.splits = static_cast<std::int32_t>(partials.shape()[1]);
    parameters.dtype = code_of(dtype_);
    const Choice choice = backend_.choose(Variant(kernels::attention_merge).require("COMPUTE", compute_), out.size());
    backend_.launch(choice, ceil_div(out.size(), choice.kernel.threads), parameters, {&partials}, {&out});
  }

  GpuBackend& backend_;
  const Attention& attention_;
  DType dtype_;
  DType compute_;
  Tensor q_;
  Tensor k_;
  Tensor v_;
};

}  // namespace

void GpuBackend::run(const Attention& attention) { AttentionLaunch(*this, attention).run(); }

}  // namespace numcore::gpu
