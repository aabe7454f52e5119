// Every primitive on any GPU. The file named after each primitive plans its launches.
#pragma once

#include <initializer_list>
#include <memory>

#include "backend/backend.hpp"
#include "backend/gpu/accelerator.hpp"
#include "backend/gpu/driver.hpp"
#include "backend/gpu/faults.hpp"
#include "backend/gpu/kernel_library.hpp"
#include "core/function_ref.hpp"
#include "core/process.hpp"

namespace numcore::dense {
class Routines;
}

namespace numcore::gpu {

class GpuBackend final : public Backend {
 public:
  GpuBackend(Device device, std::unique_ptr<Driver> driver, std::unique_ptr<Accelerator> accelerator = nullptr);

#define NUMCORE_RUN(Type) void run(const Type& primitive) override;
  NUMCORE_PRIMITIVES(NUMCORE_RUN)
#undef NUMCORE_RUN

  [[nodiscard]] std::string source_of(const Fused& fused) override;
  [[nodiscard]] std::string source_of(const FusedReduce& fused) override;
  [[nodiscard]] std::unique_ptr<Replay> new_replay() override;

  void upload(std::span<const std::byte> source, const Tensor& destination) override;
  void download(const Tensor& source, std::span<std::byte> destination) override;
  void synchronize() override;
  void throw_late_errors() override;
  /// `download`, with late errors left where they are.
  void read(const Tensor& source, std::span<std::byte> destination);

  [[nodiscard]] std::shared_ptr<StreamState> default_stream() override { return driver_->default_stream(); }
  [[nodiscard]] std::shared_ptr<StreamState> new_stream() override { return driver_->new_stream(); }
  [[nodiscard]] Sharing* sharing() noexcept override { return driver_->sharing(); }

  [[nodiscard]] Allocator& allocator() noexcept override { return allocator_; }
  [[nodiscard]] bool supports(DType dtype) const noexcept override;
  [[nodiscard]] std::vector<diagnostics::KernelInfo> kernels() const override;

  /// Comes before any lock that `fork` does not wait for, since in a child that may be held for good.
  void require_unforked() const {
    if (process_.is_forked()) process_.require_usable(std::string(to_string(allocator_.device().kind())).c_str());
  }

  [[nodiscard]] Driver& driver() noexcept { return *driver_; }
  [[nodiscard]] KernelLibrary& library() noexcept { return library_; }
  /// May be null.
  [[nodiscard]] Accelerator* accelerator() const noexcept { return accelerator_.get(); }
  [[nodiscard]] const Capabilities& capabilities() const noexcept { return driver_->capabilities(); }
  [[nodiscard]] Choice choose(const Variant& variant, std::int64_t work);

  /// A vendor's factorisations, which are set before the backend is first used. They may be null.
  void set_routines(std::shared_ptr<dense::Routines> routines) noexcept { routines_ = std::move(routines); }
  [[nodiscard]] dense::Routines* routines() noexcept { return routines_.get(); }

  /// Where a kernel of the calling thread records an index out of range, or a bad pivot.
  [[nodiscard]] Tensor fault_record();

  /// The tensors that a launch touches. Null ones are passed over.
  using Tensors = std::initializer_list<const Tensor*>;

  template <class Parameters>
  void launch(const Choice& choice, std::int64_t groups, const Parameters& parameters, Tensors reads, Tensors writes) {
    launch_block(choice, groups, std::as_bytes(std::span(&parameters, 1)), reads, writes);
  }
  /// Every launch of numcore's own kernels comes here, where a `Recorder` may take it.
  void launch_block(const Choice& choice, std::int64_t groups, std::span<const std::byte> parameters,
                    std::span<const Tensor* const> reads, std::span<const Tensor* const> writes);

  /// The way in which a kernel reaches the queue, a user's or a vendor's kernel included. It orders the work after
  /// all that touched its tensors, and then calls `enqueue`, which gets their memory.
  void submit(std::string_view kernel, std::string_view variant, std::span<const Tensor* const> reads,
              std::span<const Tensor* const> writes, FunctionRef<void(const Footprint&)> enqueue);

  /// The two halves of that, for a replay. The first calls `enqueue` after the work that it conflicts with; the second
  /// calls it between two readings of the device's clock, for the profiles that are being taken.
  template <class Enqueue>
  void in_order(Tracker::Tensors reads, Tracker::Tensors writes, const Enqueue& enqueue) {
    allocator_.tracker() != nullptr ? allocator_.tracker()->order(reads, writes, enqueue) : enqueue();
  }
  void enqueue_profiled(std::string_view kernel, std::string_view variant, std::int64_t bytes,
                        FunctionRef<void()> enqueue);

 private:
  std::unique_ptr<Driver> driver_;
  std::unique_ptr<Accelerator> accelerator_;
  std::shared_ptr<dense::Routines> routines_;
  Allocator allocator_;
  KernelLibrary library_;
  FaultRecords faults_;
  ProcessWatch process_;
  bool waits_after_each_;
};

/// Whether a `Fused` runs as one kernel, which has to be compiled for it.
[[nodiscard]] bool can_fuse(const Driver& driver);

}  // namespace numcore::gpu
