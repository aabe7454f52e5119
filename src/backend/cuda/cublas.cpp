#include "backend/cuda/cublas.hpp"

#include <algorithm>
#include <complex>
#include <map>
#include <mutex>

#include "backend/blas_product.hpp"
#include "backend/cuda/cublas_api.hpp"
#include "backend/cuda/driver.hpp"
#include "backend/gpu/gpu_backend.hpp"
#include "backend/gpu/hopper.hpp"
#include "backend/gpu/products.hpp"
#include "core/dtype.hpp"
#include "core/format.hpp"

namespace numcore::cuda {
namespace {

/// What NVIDIA advises for Hopper. A product takes only what its algorithm asks for, which is mostly nothing.
constexpr std::uint64_t most_workspace_bytes = std::uint64_t{32} << 20;
constexpr std::size_t most_plans = 4096;

const lt::Api& library() { return vendor<lt::Api>().api; }

void check(lt::Status status, const char* call) {
  if (status == lt::Status::success) return;
  const char* name = library().get_status_name != nullptr ? library().get_status_name(status) : "an error";
  throw LibraryFailure(format("{} gave {} ({})", call, name, static_cast<int>(status)));
}

template <class Object>
using Owned = std::unique_ptr<Object, lt::Status (*)(Object*)>;

template <class Object, class... Parameters, class... Arguments>
Owned<Object> create(lt::Status (*make)(Object**, Parameters...), lt::Status (*destroy)(Object*),
                     Arguments... arguments) {
  Object* object = nullptr;
  check(make(&object, arguments...), "creating a descriptor");
  return {object, destroy};
}

template <class Object, class Attribute, class Value>
void set(lt::Status (*setter)(Object*, Attribute, const void*, std::size_t), const Owned<Object>& object,
         Attribute attribute, Value value) {
  check(setter(object.get(), attribute, &value, sizeof(value)), "setting an attribute");
}

/// All that the choice of an algorithm depends on.
struct Problem {
  BlasProduct product;
  DType result;  ///< The dtype of the factors, or its compute type.
  bool allows_tf32;
  /// Of every matrix of `first`, `second` and the result, in bytes.
  std::array<std::uint32_t, 3> alignments;

  // NOLINTNEXTLINE(modernize-use-nullptr): it mistakes the 0 that an ordering is compared with
  friend auto operator<=>(const Problem&, const Problem&) = default;
};

/// The fastest kernels need 16 bytes and none needs more, so that an algorithm does not change from one address to the
/// next.
std::uint32_t alignment_of(const Tensor& x, std::int64_t batch_stride) {
  const std::uint64_t offsets = bits(address_of(x)) | batch_stride * size_of(x.dtype()) | 16;
  return std::uint32_t{1} << std::countr_zero(offsets);
}

Problem problem_of(const Matmul& matmul, const BlasProduct& product) {
  return {product,
          matmul.out.dtype(),
          product.dtype == f32 && matmul.precision == Precision::tf32,
          {alignment_of(matmul.b, product.first.batch_stride), alignment_of(matmul.a, product.second.batch_stride),
           alignment_of(matmul.out, product.batch > 1 ? product.m * product.n : 0)}};
}

/// The descriptors and the algorithm of one problem. The library only reads them, so threads can share a plan.
class Plan {
 public:
  Plan(lt::Handle* handle, const Problem& problem)
      : handle_(handle),
        dtype_(problem.product.dtype),
        operation_(operation_of(problem)),
        first_(layout_of(problem.product, dtype_, problem.product.m, problem.product.k, problem.product.first)),
        second_(layout_of(problem.product, dtype_, problem.product.k, problem.product.n, problem.product.second)),
        out_(layout_of(problem.product, problem.result, problem.product.m, problem.product.n,
                       {false, problem.product.m, problem.product.m * problem.product.n})) {
    int found = 0;
    const lt::Status status = library().get_heuristic(handle, operation_.get(), first_.get(), second_.get(), out_.get(),
                                                      out_.get(), preference_of(problem).get(), 1, &choice_, &found);
    has_algorithm_ = status == lt::Status::success && found > 0 && choice_.status == lt::Status::success;
  }

  [[nodiscard]] bool has_algorithm() const noexcept { return has_algorithm_; }
  [[nodiscard]] std::size_t workspace_bytes() const noexcept { return choice_.workspace_bytes; }

  void enqueue(const Matmul& matmul, const Tensor& workspace, CUstream stream) const {
    // A complex number starts with its real part, so these serve the real dtypes too.
    static constexpr std::complex<float> single_one = 1;
    static constexpr std::complex<double> double_one = 1;
    static constexpr std::complex<double> zero = 0;
    const void* one = part_type(dtype_) == f64 ? static_cast<const void*>(&double_one) : &single_one;
    const CUdeviceptr out = bits(address_of(matmul.out));
    check(library().matmul(handle_, operation_.get(), one, bits(address_of(matmul.b)), first_.get(),
                           bits(address_of(matmul.a)), second_.get(), &zero, out, out_.get(), out, out_.get(),
                           &choice_.algorithm, workspace.defined() ? bits(address_of(workspace)) : 0, workspace_bytes(),
                           stream),
          "cublasLtMatmul");
  }

 private:
  static Owned<lt::Operation> operation_of(const Problem& problem) {
    const lt::Api& api = library();
    const BlasProduct& product = problem.product;
    const lt::ComputeType compute = part_type(product.dtype) == f64 ? lt::ComputeType::f64
                                    : problem.allows_tf32           ? lt::ComputeType::tf32
                                                                    : lt::ComputeType::f32;
    auto operation =
        create(api.create_operation, api.destroy_operation, compute, data_type_of(compute_type(product.dtype)).value());
    set(api.set_operation, operation, lt::OperationAttribute::transpose_a, std::int32_t{product.first.transposed});
    set(api.set_operation, operation, lt::OperationAttribute::transpose_b, std::int32_t{product.second.transposed});
    return operation;
  }

  static Owned<lt::Layout> layout_of(const BlasProduct& product, DType dtype, std::int64_t rows, std::int64_t columns,
                                     const BlasProduct::Factor& factor) {
    const lt::Api& api = library();
    if (factor.transposed) std::swap(rows, columns);
    auto layout =
        create(api.create_layout, api.destroy_layout, data_type_of(dtype).value(), rows, columns, factor.leading);
    if (product.batch > 1) {
      set(api.set_layout, layout, lt::LayoutAttribute::batch_count, static_cast<std::int32_t>(product.batch));
      set(api.set_layout, layout, lt::LayoutAttribute::batch_stride, factor.batch_stride);
    }
    return layout;
  }

  /// Rules out every algorithm that rounds more often, or sooner, than numcore's contract allows.
  static Owned<lt::Preference> preference_of(const Problem& problem) {
    using enum lt::PreferenceAttribute;
    const lt::Api& api = library();
    const bool is_narrow = problem.product.dtype != compute_type(problem.product.dtype);
    const std::uint64_t unwanted =
        lt::accumulates_in_f16 | lt::multiplies_as_gauss | (problem.allows_tf32 ? 0 : lt::reads_tf32);
    auto preference = create(api.create_preference, api.destroy_preference);
    set(api.set_preference, preference, workspace_bytes, most_workspace_bytes);
    set(api.set_preference, preference, reduction_schemes,
        is_narrow ? lt::reduce_in_compute_type : lt::reduce_anywhere);
    set(api.set_preference, preference, implementations, ~unwanted);
    set(api.set_preference, preference, alignment_a, problem.alignments[0]);
    set(api.set_preference, preference, alignment_b, problem.alignments[1]);
    set(api.set_preference, preference, alignment_c, problem.alignments[2]);
    set(api.set_preference, preference, alignment_d, problem.alignments[2]);
    return preference;
  }

  lt::Handle* handle_;
  DType dtype_;
  Owned<lt::Operation> operation_;
  Owned<lt::Layout> first_;
  Owned<lt::Layout> second_;
  Owned<lt::Layout> out_;
  lt::Heuristic choice_{};
  bool has_algorithm_ = false;
};

/// A call costs the host twice what a launch does, so below this many multiply-adds numcore's kernels are done first.
constexpr double least_work = 1 << 24;

/// As measured on an H200; docs/performance.md has the figures.
bool is_faster(const Problem& problem) {
  const auto& [dtype, m, n, k, batch, first, second] = problem.product;
  if (dtype == f32) {
    const bool is_row_dots = (m == 1 && !second.transposed) || (n == 1 && first.transposed);
    return !is_row_dots && (k > 16 || batch > 1);
  }
  if (size_of(dtype) > 2) return true;
  // numcore copies rows that are not aligned and still uses the fast kernel, where cuBLASLt takes a slow one.
  const auto is_aligned = [](std::int64_t leading) { return leading % 8 == 0 || leading == 1; };
  if (std::ranges::min(problem.alignments) < 16 || !is_aligned(first.leading) || !is_aligned(second.leading) ||
      !is_aligned(m)) {
    return false;
  }
  const auto times_batch = [count = batch](double each) { return static_cast<double>(count) * each; };
  const double work = times_batch(static_cast<double>(m * n) * static_cast<double>(k));
  const double elements = times_batch(static_cast<double>(m * k + k * n + m * n));
  return work >= 1 << 28 || elements >= 1 << 23;
}

/// An epilogue then takes a pass of its own, which only a long product of many rows makes up for. On Hopper nothing
/// does, since numcore's own product is as fast as the library's.
bool repays_a_pass(gpu::GpuBackend& backend, const Matmul& matmul, const BlasProduct& product) {
  return !gpu::suits_hopper(backend, multiply_adds(matmul)) && std::min(product.m, product.n) >= 256 &&
         product.k >= (size_of(product.dtype) == 2 ? 2048 : 512);
}

class Cublas final : public gpu::Accelerator {
 public:
  explicit Cublas(CudaDriver& driver) : driver_(driver) {}

  bool try_run(gpu::GpuBackend& backend, const Matmul& matmul) override {
    const UseVendors policy = vendor_policy();
    if (policy == UseVendors::never || (policy == UseVendors::when_faster && multiply_adds(matmul) < least_work)) {
      return false;
    }
    const auto product =
        as_blas_product({matmul.compute, matmul.precision, matmul.a, matmul.b, matmul.out}, gpu::longest_sum);
    if (!product || !data_type_of(product->dtype)) return false;
    const Problem problem = problem_of(matmul, *product);
    if (policy == UseVendors::when_faster && !is_faster(problem)) return false;
    if (matmul.epilogue.is_empty()) return try_product(backend, matmul, problem);
    if (policy == UseVendors::when_faster && !repays_a_pass(backend, matmul, *product)) return false;

    // The sums stay in the compute type until the epilogue is done, so they are rounded once.
    const std::optional<Tensor> sums = try_allocate(backend, matmul.out.shape(), matmul.compute);
    if (!sums) return false;
    const Matmul plain{matmul.compute, matmul.precision, matmul.a, matmul.b, *sums};
    if (!try_product(backend, plain, problem_of(plain, *product))) return false;
    gpu::launch_epilogue(backend, matmul.epilogue, *sums, matmul.out);
    return true;
  }

 private:
  bool try_product(gpu::GpuBackend& backend, const Matmul& matmul, const Problem& problem) {
    const CurrentContext current(driver_.context());
    VendorState& state = vendor<lt::Api>().state;
    try {
      return state.is_usable() && run(backend, matmul, *plan_for(problem));
    } catch (const LibraryFailure& failure) {
      backend.driver().synchronize();  // If it is the device that has failed, this throws the better error.
      state.give_up(failure.what());
      return false;
    }
  }

  std::shared_ptr<const Plan> plan_for(const Problem& problem) {
    const std::scoped_lock lock(mutex_);
    if (const auto found = plans_.find(problem); found != plans_.end()) return found->second;
    if (handle_ == nullptr) check(library().create(&handle_), "cublasLtCreate");
    if (plans_.size() == most_plans) plans_.clear();
    return plans_.emplace(problem, std::make_shared<Plan>(handle_, problem)).first->second;
  }

  // The workspace is a tensor like any other, so the backend keeps it from reuse until its stream is done with it.
  bool run(gpu::GpuBackend& backend, const Matmul& matmul, const Plan& plan) const {
    if (!plan.has_algorithm()) return false;
    const std::optional<Tensor> room =
        plan.workspace_bytes() > 0 ? try_allocate(backend, {plan.workspace_bytes()}, u8) : Tensor();
    if (!room) return false;
    const Tensor& workspace = *room;
    const std::array reads{&matmul.a, &matmul.b};
    const std::array<const Tensor*, 2> writes{&matmul.out, workspace.defined() ? &workspace : nullptr};
    backend.submit(cublas_kernel, {}, reads, writes,
                   [&](const gpu::Footprint&) { plan.enqueue(matmul, workspace, driver_.stream()); });
    return true;
  }

  CudaDriver& driver_;
  std::mutex mutex_;
  lt::Handle* handle_ = nullptr;  ///< Of this device's context. Like the backend, it is never destroyed.
  std::map<Problem, std::shared_ptr<const Plan>> plans_;
};

}  // namespace

std::unique_ptr<gpu::Accelerator> make_cublas_accelerator(CudaDriver& driver) {
  return std::make_unique<Cublas>(driver);
}

VendorLibrary describe_cublas() {
  if (!has_cuda_driver())
    return {.name = "cuBLASLt", .backend = DeviceKind::cuda, .problem = "there is no CUDA device"};
  return vendor<lt::Api>().state.describe();
}

}  // namespace numcore::cuda
