// What a device must provide.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "backend/all_primitives.hpp"
#include "backend/replay.hpp"
#include "backend/sharing.hpp"
#include "core/allocator.hpp"
#include "numcore/diagnostics.hpp"

namespace numcore {

/// One open device. Any thread may call any member; work takes effect in the order of the calls.
class Backend {
 public:
  virtual ~Backend() = default;

#define NUMCORE_RUN(Type) virtual void run(const Type& primitive) = 0;
  NUMCORE_PRIMITIVES(NUMCORE_RUN)
#undef NUMCORE_RUN

  /// The source of the kernel that is generated for a program, for a person to read; empty if none is. Only the
  /// tensors' layouts and the alignment of their addresses matter, so they need no memory.
  [[nodiscard]] virtual std::string source_of(const Fused& /*fused*/) { return {}; }
  [[nodiscard]] virtual std::string source_of(const FusedReduce& /*fused*/) { return {}; }

  /// Unless a backend has a quicker way, it runs each step anew.
  [[nodiscard]] virtual std::unique_ptr<Replay> new_replay();

  /// Fills a row-major tensor, and has consumed `source` when it returns.
  virtual void upload(std::span<const std::byte> source, const Tensor& destination) = 0;
  /// Reads a row-major tensor once the calling thread's stream has come to it, and then throws any late error.
  virtual void download(const Tensor& source, std::span<std::byte> destination) = 0;
  /// Waits for all streams, and then throws any late error.
  virtual void synchronize() = 0;
  /// Throws any error that this thread's kernels recorded. It waits only for kernels that can record one.
  virtual void throw_late_errors() {}

  [[nodiscard]] virtual std::shared_ptr<StreamState> default_stream() = 0;
  [[nodiscard]] virtual std::shared_ptr<StreamState> new_stream() = 0;
  /// Null but on CUDA.
  [[nodiscard]] virtual Sharing* sharing() noexcept { return nullptr; }

  [[nodiscard]] virtual Allocator& allocator() noexcept = 0;
  [[nodiscard]] virtual bool supports(DType dtype) const noexcept = 0;
  /// Every kernel whose name it passes to `note_launch`.
  [[nodiscard]] virtual std::vector<diagnostics::KernelInfo> kernels() const = 0;
};

/// A new row-major tensor with no defined values. It checks the shape, and that the device has the dtype.
[[nodiscard]] Tensor allocate(Backend& backend, std::string_view operation, const Shape& shape, DType dtype);

}  // namespace numcore
