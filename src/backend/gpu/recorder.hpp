// Keeping the launches of a primitive in place of queueing them.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "backend/gpu/driver.hpp"
#include "core/function_ref.hpp"
#include "core/tensor.hpp"

namespace numcore::gpu {

struct RecordedLaunch : KeptLaunch {
  std::string_view kernel;  ///< These two live as long as the backend.
  std::string_view variant;
  std::int64_t bytes = 0;  ///< For a profile.
};

/// What a planner did for one primitive.
struct Recording {
  std::vector<RecordedLaunch> launches;
  /// The tensors that the planner made for itself.
  std::vector<Tensor> temporaries;
  /// The fault record that the launches write, if any. It belongs to the thread, and is not kept alive.
  std::optional<Address> fault_record;
};

/// While it lives, this thread's launches go into a `Recording`.
class Recorder {
 public:
  /// Thrown through a planner that does anything else to the device. None of its work has been queued by then.
  struct Refusal {};

  /// `callers` holds, sorted, the storages that are not to be kept alive.
  Recorder(Recording& recording, std::span<const Storage* const> callers) noexcept;
  ~Recorder();
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

  /// Null if the thread is not recording.
  [[nodiscard]] static Recorder* current() noexcept;
  /// Comes before work that cannot be recorded.
  static void refuse_if_recording() {
    if (current() != nullptr) throw Refusal();  // NOLINT(hicpp-exception-baseclass): no handler of errors may take it.
  }

  void add(RecordedLaunch launch, std::span<const Tensor* const> reads, std::span<const Tensor* const> writes);
  /// Gets the fault record from `find`, whose own launches are queued as usual.
  [[nodiscard]] Tensor fault_record(FunctionRef<Tensor()> find);

 private:
  void keep(std::span<const Tensor* const> tensors, std::vector<Block>& blocks);

  Recording& recording_;
  std::span<const Storage* const> callers_;
  Recorder* outer_;
};

}  // namespace numcore::gpu
