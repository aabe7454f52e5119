// A user's kernels, between the public `Module` and the GPU API that runs them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "backend/gpu/driver.hpp"
#include "numcore/module.hpp"

namespace numcore::gpu {

/// A kernel as its compiled code describes it. Every parameter but a buffer lies in one block of bytes.
struct KernelLayout {
  struct Slot {
    std::size_t offset = 0;  ///< In the block.
    bool read_only = false;  ///< Whether the code says that it never writes this tensor,
    bool written = false;    ///< or that it may.
  };

  KernelSignature signature;
  std::vector<Slot> slots;  ///< One for each parameter.
  std::size_t block_bytes = 0;
  std::size_t shared_bytes = 0;
  bool uses_dynamic_shared = false;
  bool waits_for_grid = false;  ///< As by cooperative groups.
};

/// What one device allows one kernel.
struct LaunchLimits {
  std::int64_t threads = 0;
  std::array<std::int64_t, 3> block{};
  std::array<std::int64_t, 3> grid{};
  std::int64_t dynamic_shared_bytes = 0;
};

/// A launch that has passed every check against a layout and its limits, and has at least one block.
struct UserLaunch {
  std::array<std::uint32_t, 3> grid;
  std::array<std::uint32_t, 3> block;
  std::uint32_t shared_bytes;
  std::span<const std::byte> parameters;
  std::span<const Tensor* const> buffers;
  Footprint footprint;
};

/// Code on one device. Its kernels are numbered as in `UserCode::layouts`. Destroying it waits for their work.
class LoadedCode {
 public:
  virtual ~LoadedCode() = default;

  [[nodiscard]] virtual const LaunchLimits& limits(std::size_t kernel) const = 0;
  virtual void launch(std::size_t kernel, const UserLaunch& launch) const = 0;
};

/// Compiled code. It needs no device.
class UserCode {
 public:
  virtual ~UserCode() = default;

  [[nodiscard]] virtual std::vector<KernelResources> resources() const = 0;
  /// `driver` is of the API that the code is for. This object outlives the result.
  [[nodiscard]] virtual std::unique_ptr<LoadedCode> load(Driver& driver) const = 0;

  std::vector<KernelLayout> layouts;
  std::string target;
  std::string warnings;
};

enum class Language : std::uint8_t { cuda, ptx, glsl, spirv, portable };

/// What a user asked to have compiled.
struct UserSource {
  Language language;
  std::vector<Source> sources;  ///< Only PTX comes in several.
  ModuleOptions options;        ///< With a name.
};

}  // namespace numcore::gpu

// Each compiles for the device of `driver`, or if that is null for no device in particular.
namespace numcore::cuda {
[[nodiscard]] std::unique_ptr<gpu::UserCode> compile(const gpu::UserSource& source, gpu::Driver* driver);
}
namespace numcore::vulkan {
[[nodiscard]] std::unique_ptr<gpu::UserCode> compile(const gpu::UserSource& source, gpu::Driver* driver);
}
