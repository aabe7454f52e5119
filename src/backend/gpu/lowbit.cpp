// Launches for lowbit_primitives.hpp.

#include <algorithm>
#include <bit>

#include "backend/dense/matrices.hpp"
#include "backend/gpu/hopper.hpp"
#include "backend/gpu/planning.hpp"
#include "backend/gpu/products.hpp"

namespace numcore::gpu {

namespace block {
#include "portable/lowbit/parameters.h"
}  // namespace block

namespace {

using Index = std::int64_t;

template <class Parameters>
constexpr Kernel describe(const char* name, const char* file, std::uint32_t threads = 256) {
  return kernels::describe<Parameters>(name, Primitive::lowbit, file, threads);
}

constexpr Kernel gather_kernel =
    describe<block::GatherMatmulParameters>("gather_matmul", "portable/lowbit/gather_matmul.h");
constexpr Kernel unpack_kernel = describe<block::UnpackParameters>("unpack", "portable/lowbit/unpack.h");
constexpr Kernel packed_kernel = describe<block::PackedParameters>("packed", "portable/lowbit/packed.h");
constexpr Kernel tensor_core_kernel =
    describe<block::PackedParameters>("packed_tensor_core", "cuda/packed_tensor_core.cu", 128);

constexpr std::array lowbit_kernels{&gather_kernel, &unpack_kernel, &packed_kernel, &tensor_core_kernel};
const KernelFamily lowbit_family(lowbit_kernels);

Index byte_stride(const Tensor& x, int axis) { return x.strides()[axis] * element_bytes(x.dtype()); }

Index pack_of(DType dtype) { return pack_bytes / element_bytes(dtype); }

Token token_of(Packing packing) {
  static constexpr std::array names{"PACKING_FP6", "PACKING_INT8", "PACKING_INT4", "PACKING_PRUNED"};
  return names.at(static_cast<std::size_t>(packing));
}

block::Weights describe(const PackedWeights& weights) {
  return {bits(address_of(weights.codes)), bits(address_of(weights.numbers)), byte_stride(weights.codes, 0),
          byte_stride(weights.numbers, 0)};
}

/// A team has a warp's worth of threads if its row has that many `pieces`, and more while there are too few teams to
/// fill a large GPU, or each thread has very much to do.
int lane_bits_for(Index teams, Index pieces) {
  int bits = 0;
  while (bits < 8 && Index{1} << bits < pieces && (bits < 5 || teams << bits < 1 << 17 || pieces >> bits > 64)) ++bits;
  return bits;
}

class PackedProduct {
 public:
  PackedProduct(GpuBackend& backend, const PackedMatmul& matmul)
      : backend_(backend), x_(matmul.x), weights_(matmul.weights), out_(matmul.out) {}

  // Each tile of rows reads all the weights, so for many rows it is less work to unpack them once.
  void launch() const {
    const int architecture = backend_.capabilities().cuda_architecture;
    const bool has_tensor_cores =
        architecture >= (weights_.is_pruned() ? 80 : 1) && has_matrix_units(backend_.capabilities(), x_.dtype());
    if (rows() > (has_tensor_cores ? weights_.is_pruned() ? 64 : 128 : 16)) return launch_unpacked();
    has_tensor_cores ? launch_on_tensor_cores() : launch_portable();
  }

 private:
  [[nodiscard]] Index rows() const { return x_.shape()[0]; }
  [[nodiscard]] Index inputs() const { return x_.shape()[1]; }
  [[nodiscard]] Index outputs() const { return out_.shape()[1]; }
  [[nodiscard]] DType compute() const { return compute_type(x_.dtype()); }

  void launch_unpacked() const {
    const Tensor padded =
        allocate(backend_, "matmul", {outputs(), round_up(inputs(), PackedWeights::padding)}, x_.dtype());
    backend_.run(Unpack{weights_, padded});
    const Tensor levels = dense::transposed(narrow(padded, 1, 0, inputs()));
    const bool needs_room = !weights_.is_pruned() && out_.dtype() != compute();
    const Tensor sums = needs_room ? allocate(backend_, "matmul", out_.shape(), compute()) : out_;
    backend_.run(Matmul{compute(), Precision::exact, x_, levels, sums});
    if (!weights_.is_pruned()) backend_.run(Map{Function::multiply, compute(), {&sums, &weights_.numbers}, out_});
  }

  void launch_on_tensor_cores() const {
    const Index tile_rows = rows() <= 8 ? 8 : 16;
    const Index packing = static_cast<Index>(weights_.packing);
    const Index stages = backend_.capabilities().cuda_architecture < 80 ? 2 : 3;
    Variant variant(tensor_core_kernel);
    variant.require("INPUT", x_.dtype()).require("PACKING", token_of(weights_.packing)).require("ROWS", tile_rows);
    variant.require("STAGES", stages).require("SHARED_BYTES", stages * PACKED_STAGE_BYTES(packing, tile_rows));
    // About three workgroups keep a multiprocessor's share of memory busy, but a split costs a launch.
    const Index tiles = ceil_div(rows(), tile_rows) * ceil_div(outputs(), PACKED_TILE);
    const Index splits = std::max<Index>(std::min(inputs() / 1024, 400 / tiles), 1);
    launch_splits(variant, with_aligned_rows(backend_, "matmul", x_), tiles,
                  std::min(round_up(ceil_div(inputs(), splits), PACKED_SLICE), longest_sum), 0);
  }

  void launch_portable() const {
    const Index tile_rows = rows() == 1 ? 1 : 4;
    Variant variant(packed_kernel);
    variant.require("COMPUTE", compute())
        .require("DTYPE", weights_.is_pruned() ? x_.dtype() : compute())
        .require("VECTOR", pack_of(compute()));
    variant.require("PACKING", token_of(weights_.packing)).require("ROWS", tile_rows);
    const Index row_tiles = ceil_div(rows(), tile_rows);
    const Index teams = ceil_div(outputs(), TEAM_OUTPUTS);
    const int lane_bits = lane_bits_for(row_tiles * teams, ceil_div(inputs(), 4));
    launch_splits(variant, whole_quads(), row_tiles * ceil_div(teams << lane_bits, 256), 4 * longest_sum, lane_bits);
  }

  /// `x` as portable/lowbit/packed.h takes it.
  [[nodiscard]] Tensor whole_quads() const {
    const bool is_whole = inputs() % 4 == 0;
    if (is_whole && x_.dtype() == compute()) return with_aligned_rows(backend_, "matmul", x_);
    Tensor padded = allocate(backend_, "matmul", {rows(), round_up(inputs(), 4)}, compute());
    if (!is_whole) backend_.run(Map{Function::identity, compute(), {ElementBits{}}, padded});
    backend_.run(Map{Function::identity, compute(), {&x_}, narrow(padded, 1, 0, inputs())});
    return padded;
  }

  void launch_splits(const Variant& variant, const Tensor& x, Index groups, Index chunk, int lane_bits) const {
    const Index splits = ceil_div(inputs(), chunk);
    const Tensor target = splits > 1 ? allocate(backend_, "matmul", {splits, rows(), outputs()}, compute()) : out_;
    const block::PackedParameters parameters{.weights = describe(weights_),
                                             .x = bits(address_of(x)),
                                             .target = bits(address_of(target)),
                                             .x_stride = byte_stride(x, 0),
                                             .rows = narrowed(rows()),
                                             .outputs = narrowed(outputs()),
                                             .inputs = narrowed(inputs()),
                                             .chunk = narrowed(chunk),
                                             .out_dtype = code_of(target.dtype()),
                                             .lane_bits = lane_bits};
    backend_.launch(backend_.choose(variant, 0), groups * splits, parameters, {&x, &weights_.codes, &weights_.numbers},
                    {&target});
    if (splits > 1) backend_.run(Reduce{Reducer::sum, compute(), target, 0b1, out_});
  }

  GpuBackend& backend_;
  const Tensor& x_;
  const PackedWeights& weights_;
  const Tensor& out_;
};

/// The same values as f16, which has them all. Leading axes stay broadcast.
Tensor widened(GpuBackend& backend, const Tensor& x) {
  const Tensor source = without_repeated_matrices(x);
  const Tensor copy = allocate(backend, "scaled_matmul", source.shape(), f16);
  backend.run(Map{Function::identity, f32, {&source}, copy});
  return repeat_matrices(copy, x.shape());
}

}  // namespace

void GpuBackend::run(const ScaledMatmul& matmul) {
  if (try_hopper(*this, matmul)) return;
  const auto factor = [&](const Tensor& x) {
    if (!has_matrix_units(capabilities(), f16)) return x;
    return runs_along_k(x) ? widened(*this, x) : dense::transposed(widened(*this, dense::transposed(x)));
  };
  const Tensor sums =
      matmul.out.dtype() == f32 ? matmul.out : allocate(*this, "scaled_matmul", matmul.out.shape(), f32);
  run(Matmul{f32, Precision::exact, factor(matmul.a), factor(matmul.b), sums});
  run(Map{Function::multiply, f32, {&sums, encode("scaled_matmul", matmul.scale, f32)}, matmul.out});
}

void GpuBackend::run(const GatherMatmul& matmul) {
  const Tensor x = with_aligned_rows(*this, matmul.operation, matmul.x);
  const Tensor w = with_aligned_rows(*this, matmul.operation, matmul.w);
  const Tensor fault = fault_record();
  const Index teams = x.shape()[0] * ceil_div(w.shape()[1], TEAM_OUTPUTS);
  const block::GatherMatmulParameters parameters{
      .x = bits(address_of(x)),
      .w = bits(address_of(w)),
      .indices = bits(address_of(matmul.indices)),
      .target = bits(address_of(matmul.out)),
      .fault = bits(address_of(fault)),
      .operation = std::bit_cast<std::uint64_t>(matmul.operation),
      .x_stride = byte_stride(x, 0),
      .matrix_stride = byte_stride(w, 0),
      .w_stride = byte_stride(w, 1),
      .index_stride = byte_stride(matmul.indices, 0),
      .rows = x.shape()[0],
      .matrices = w.shape()[0],
      .outputs = narrowed(w.shape()[1]),
      .inputs = narrowed(w.shape()[2]),
      .index_dtype = code_of(matmul.indices.dtype()),
      .lane_bits = lane_bits_for(teams, ceil_div(w.shape()[2], pack_of(w.dtype())))};
  Variant variant(gather_kernel);
  variant.require("COMPUTE", compute_type(x.dtype())).require("DTYPE", x.dtype()).require("VECTOR", pack_of(x.dtype()));
  launch(choose(variant, 0), ceil_div(teams << parameters.lane_bits, 256), parameters, {&x, &w, &matmul.indices},
         {&matmul.out, &fault});
}

void GpuBackend::run(const Unpack& unpack) {
  const Tensor& out = unpack.out;
  const Tensor codes = with_aligned_rows(*this, "unpack", unpack.weights.codes);
  const PackedWeights weights{unpack.weights.packing, codes, unpack.weights.numbers};
  const block::UnpackParameters parameters{describe(weights), bits(address_of(out)),
                                           static_cast<std::uint64_t>(out.size() / 4),
                                           static_cast<std::uint64_t>(out.shape()[1] / 4)};
  Variant variant(unpack_kernel);
  variant.require("COMPUTE", compute_type(out.dtype()))
      .require("DTYPE", out.dtype())
      .require("VECTOR", pack_of(compute_type(out.dtype())));
  variant.require("PACKING", token_of(weights.packing));
  launch(choose(variant, 0), ceil_div(out.size() / 4, 256), parameters, {&weights.codes, &weights.numbers}, {&out});
}

void GpuBackend::run(const PackedMatmul& matmul) {
  const Tensor codes = with_aligned_rows(*this, "matmul", matmul.weights.codes);
  const Tensor numbers = with_aligned_rows(*this, "matmul", matmul.weights.numbers);
  PackedProduct(*this, {matmul.x, {matmul.weights.packing, codes, numbers}, matmul.out}).launch();
}

}  // namespace numcore::gpu
