// Where the code for one GPU comes from: the embedded PTX, or NVRTC.
#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "backend/cuda/nvrtc.hpp"
#include "backend/gpu/driver.hpp"
#include "backend/gpu/embedded.hpp"

namespace numcore::cuda {

/// `wanted`, unless `NUMCORE_CUDA_ARCH` names only older ones.
[[nodiscard]] int capped_architecture(int wanted);

class Images {
 public:
  /// For a GPU of that architecture under a driver of that version. If neither route can serve it, a `device` error
  /// says why. NVRTC is opened only when it is needed.
  Images(int gpu, int driver_version);

  /// The architecture that decides which kernels exist: that of the embedded PTX if it is used, else NVRTC's target.
  [[nodiscard]] int architecture() const noexcept { return architecture_; }

  /// Whether the GPU is sm_90, and no cap rules out the instructions that only it has.
  [[nodiscard]] bool allows_hopper() const noexcept { return gpu_ == hopper.number && newest_target_ == gpu_; }

  [[nodiscard]] bool has_embedded(std::string_view key) const { return find_embedded(key) != nullptr; }
  [[nodiscard]] bool can_compile() const { return compiler().nvrtc.has_value(); }

  /// PTX or a cubin, for cuModuleLoadDataEx.
  [[nodiscard]] std::string image_for(const gpu::ProgramRequest& request) const;

  /// Each route's state, for people.
  [[nodiscard]] std::string describe_embedded() const;
  [[nodiscard]] std::string describe_compiler() const;

 private:
  struct Compiler {
    std::optional<Nvrtc> nvrtc;
    Architecture target;
    std::string problem;
  };

  void choose_embedded();
  [[nodiscard]] const gpu::EmbeddedPtx* find_embedded(std::string_view key) const;
  [[nodiscard]] const Compiler& compiler() const;

  int gpu_;
  int driver_version_;
  gpu::KernelRoute route_ = gpu::kernel_route();
  int newest_target_;
  int architecture_ = 0;
  std::optional<Architecture> embedded_;
  std::string embedded_problem_;
  mutable std::once_flag compiler_once_;
  mutable Compiler compiler_;
};

/// The text that NVRTC compiles for a variant.
[[nodiscard]] std::string source_of(const gpu::ProgramRequest& request);

}  // namespace numcore::cuda
