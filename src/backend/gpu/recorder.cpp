#include "backend/gpu/recorder.hpp"

#include <algorithm>
#include <utility>

namespace numcore::gpu {
namespace {

thread_local Recorder* current_recorder = nullptr;

}  // namespace

Recorder::Recorder(Recording& recording, std::span<const Storage* const> callers) noexcept
    : recording_(recording), callers_(callers), outer_(std::exchange(current_recorder, this)) {}

Recorder::~Recorder() { current_recorder = outer_; }

Recorder* Recorder::current() noexcept { return current_recorder; }

void Recorder::add(RecordedLaunch launch, std::span<const Tensor* const> reads, std::span<const Tensor* const> writes) {
  keep(reads, launch.reads);
  keep(writes, launch.writes);
  recording_.launches.push_back(std::move(launch));
}

void Recorder::keep(std::span<const Tensor* const> tensors, std::vector<Block>& blocks) {
  blocks.reserve(tensors.size());
  for (const Tensor* tensor : tensors) {
    if (tensor == nullptr) continue;
    const Storage* storage = state_of(*tensor).storage.get();
    blocks.push_back(storage->block());
    const auto shares_it = [&](const Tensor& kept) { return state_of(kept).storage.get() == storage; };
    if (!std::ranges::binary_search(callers_, storage) && state_of(*tensor).data != recording_.fault_record &&
        std::ranges::none_of(recording_.temporaries, shares_it)) {
      recording_.temporaries.push_back(*tensor);
    }
  }
}

Tensor Recorder::fault_record(FunctionRef<Tensor()> find) {
  // If this throws, the recording is over.
  current_recorder = nullptr;
  Tensor record = find();
  current_recorder = this;
  recording_.fault_record = address_of(record);
  return record;
}

}  // namespace numcore::gpu
