// The hooks behind <numcore/diagnostics.hpp>. Each costs one thread-local read when no scope is open.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include "backend/backend.hpp"

namespace numcore {

/// Tells the calling thread's `LaunchLog`, if it has one, that a kernel runs.
void note_launch(std::string_view kernel, std::string_view variant = {});

[[nodiscard]] bool is_logging_launches() noexcept;

/// Calls `work`, and returns the first kernel that it notes, whose name must have static storage.
[[nodiscard]] std::string_view kernel_noted_by(FunctionRef<void()> work);

/// The calling thread's policy for GPU kernels.
[[nodiscard]] diagnostics::Specialize specialize_policy() noexcept;

struct Allocation {
  std::shared_ptr<Storage> storage;
  Address data;
};

/// Room for `size` bytes; under a `MemoryGuard`, poisoned and between guard bytes.
[[nodiscard]] Allocation allocate_storage(Backend& backend, std::size_t size);

}  // namespace numcore
