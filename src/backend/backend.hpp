// What a device must provide.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "backend/primitives.hpp"
#include "core/allocator.hpp"
#include "numcore/diagnostics.hpp"

namespace numcore {

/// One open device. Any thread may call any member; work takes effect in the order of the calls.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual void run(const Map& map) = 0;
  virtual void run(const Copy& copy) = 0;
  virtual void run(const Gather& gather) = 0;
  virtual void run(const Reduce& reduce) = 0;
  virtual void run(const Scan& scan) = 0;
  virtual void run(const Matmul& matmul) = 0;
  virtual void run(const Random& random) = 0;

  /// Has consumed `source` when it returns.
  virtual void upload(std::span<const std::byte> source, Address destination) = 0;
  /// Waits for earlier work, and throws any error that this thread's kernels recorded.
  virtual void download(Address source, std::span<std::byte> destination) = 0;
  /// The same, with nothing to read.
  virtual void synchronize() = 0;

  [[nodiscard]] virtual Allocator& allocator() noexcept = 0;
  [[nodiscard]] virtual bool supports(DType dtype) const noexcept = 0;
  /// Every kernel whose name it passes to `note_launch`.
  [[nodiscard]] virtual std::vector<diagnostics::KernelInfo> kernels() const = 0;
};

/// A new row-major tensor with no defined values. It checks the shape, and that the device has the dtype.
[[nodiscard]] Tensor allocate(Backend& backend, std::string_view operation, const Shape& shape, DType dtype);

}  // namespace numcore
