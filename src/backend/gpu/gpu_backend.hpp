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

namespace numcore::gpu {

class GpuBackend final : public Backend {
 public:
  GpuBackend(Device device, std::unique_ptr<Driver> driver, std::unique_ptr<Accelerator> accelerator = nullptr);

  void run(const Map& map) override;
  void run(const Copy& copy) override;
  void run(const Gather& gather) override;
  void run(const Reduce& reduce) override;
  void run(const Scan& scan) override;
  void run(const Matmul& matmul) override;
  void run(const Random& random) override;

  void upload(std::span<const std::byte> source, Address destination) override;
  void download(Address source, std::span<std::byte> destination) override;
  void synchronize() override;

  [[nodiscard]] Allocator& allocator() noexcept override { return allocator_; }
  [[nodiscard]] bool supports(DType dtype) const noexcept override;
  [[nodiscard]] std::vector<diagnostics::KernelInfo> kernels() const override;

  [[nodiscard]] Driver& driver() noexcept { return *driver_; }
  [[nodiscard]] KernelLibrary& library() noexcept { return library_; }
  [[nodiscard]] const Capabilities& capabilities() const noexcept { return driver_->capabilities(); }
  [[nodiscard]] Choice choose(const Variant& variant, std::int64_t work) { return library_.choose(variant, work); }

  /// The tensors that a launch touches. Null ones are passed over.
  using Tensors = std::initializer_list<const Tensor*>;

  template <class Parameters>
  void launch(const Choice& choice, std::int64_t groups, const Parameters& parameters, Tensors reads, Tensors writes) {
    launch_block(choice, groups, std::as_bytes(std::span(&parameters, 1)).data(), reads, writes);
  }

  /// The one way in which work reaches the queue, a user's or a vendor's kernel included. It orders the work after
  /// all that touched its tensors, and then calls `enqueue`, which gets their memory.
  void submit(std::string_view kernel, std::string_view variant, std::span<const Tensor* const> reads,
              std::span<const Tensor* const> writes, FunctionRef<void(const Footprint&)> enqueue);

 private:
  void launch_block(const Choice& choice, std::int64_t groups, const std::byte* parameters, Tensors reads,
                    Tensors writes);

  std::unique_ptr<Driver> driver_;
  std::unique_ptr<Accelerator> accelerator_;  ///< May be null.
  Allocator allocator_;
  KernelLibrary library_;
  FaultRecords faults_;
  bool waits_after_each_;
};

}  // namespace numcore::gpu
