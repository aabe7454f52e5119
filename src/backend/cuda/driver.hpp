// gpu::Driver on the CUDA Driver API.
#pragma once

#include "backend/cuda/context.hpp"
#include "backend/cuda/images.hpp"
#include "backend/cuda/sharing.hpp"

namespace numcore::cuda {

/// What the driver says about one GPU, without opening it.
struct Gpu {
  explicit Gpu(int index);

  [[nodiscard]] int attribute(CUdevice_attribute which) const;
  [[nodiscard]] std::string name() const;

  Device device;
  CUdevice handle = 0;
  std::size_t memory = 0;
  int architecture = 0;
};

struct CudaProgram final : gpu::Program {
  CUfunction function = nullptr;
  unsigned int shared_bytes = 0;
};

/// It works in the primary context, which it shares with the CUDA runtime, on streams of its own.
class CudaDriver final : public gpu::Driver {
 public:
  explicit CudaDriver(const Gpu& gpu);

  [[nodiscard]] const gpu::Capabilities& capabilities() const noexcept override { return capabilities_; }
  [[nodiscard]] std::size_t capacity() const override { return gpu_.memory; }
  [[nodiscard]] bool has_prebuilt(std::string_view key) const override { return images_.has_embedded(key); }
  [[nodiscard]] bool can_compile() const override { return images_.can_compile(); }

  std::optional<Address> acquire(std::size_t size) override;
  void release(Block block) noexcept override;
  std::unique_ptr<gpu::Program> load(const gpu::ProgramRequest& request) override;
  void launch(const gpu::Program& program, const gpu::Dispatch& dispatch) override;
  [[nodiscard]] std::unique_ptr<gpu::Graph> new_graph() override;
  [[nodiscard]] gpu::TensorMap map_of(const gpu::BoxedMatrices& matrices) const override;
  [[nodiscard]] std::shared_ptr<const EventState> take_time(gpu::Moment /*moment*/) override {
    return streams_.current().record(Timed::yes);
  }
  void upload(std::span<const std::byte> source, Address destination) override;
  void download(Address source, std::span<std::byte> destination) override;
  void synchronize() override { streams_.synchronize(); }

  [[nodiscard]] std::shared_ptr<StreamState> default_stream() override { return streams_.default_stream(); }
  [[nodiscard]] std::shared_ptr<StreamState> new_stream() override { return streams_.create(); }
  [[nodiscard]] Tracker* tracker() noexcept override { return &streams_; }
  [[nodiscard]] Sharing* sharing() noexcept override { return &sharing_; }

  [[nodiscard]] const Gpu& gpu() const noexcept { return gpu_; }
  [[nodiscard]] CUcontext context() const noexcept { return context_; }
  /// The stream that the calling thread's work goes to.
  [[nodiscard]] CUstream stream() const noexcept { return streams_.current().cuda_handle(); }

  /// Loads PTX or a cubin. If the driver refuses it, a `compile` error gives `name` and the driver's log.
  [[nodiscard]] CUmodule load_module(const std::string& image, std::string_view name) const;
  /// Waits for all work that may use the module, and unloads it.
  void unload_module(CUmodule module) noexcept;

 private:
  const Api& api_;
  Gpu gpu_;
  Images images_;
  gpu::Capabilities capabilities_;
  PrimaryContext context_;
  Streams streams_;
  CudaSharing sharing_;
};

}  // namespace numcore::cuda
