#include "backend/gpu/faults.hpp"

#include <algorithm>
#include <bit>

#include "backend/gpu/gpu_backend.hpp"
#include "backend/gpu/kernels.hpp"
#include "numcore/error.hpp"

namespace numcore::gpu {
namespace {

[[noreturn]] void throw_recorded(const std::array<std::uint64_t, FAULT_WORDS>& words) {
  const auto* operation = std::bit_cast<const char*>(words[FAULT_OPERATION]);
  const auto number = [&](std::size_t word) { return static_cast<std::int64_t>(words[word]); };
  const std::uint64_t kind = words[FAULT_KIND];
  if (kind == FAULT_SINGULAR || kind == FAULT_NOT_DEFINITE) {
    fail_pivot({operation, kind == FAULT_SINGULAR ? Pivots::nonzero : Pivots::positive}, number(FAULT_MEMBER),
               number(FAULT_EXTENT), number(FAULT_INDEX));
  }
  fail_index(operation, words[FAULT_INDEX], kind == FAULT_SIGNED_INDEX, number(FAULT_EXTENT));
}

}  // namespace

Tensor FaultRecords::record(Backend& backend) {
  const std::thread::id self = std::this_thread::get_id();
  const Tracker* tracker = backend.allocator().tracker();
  const StreamId stream = tracker != nullptr ? tracker->current_id() : StreamId{};
  std::unique_lock lock(mutex_);
  for (const Record& one : records_) {
    // An ended thread's id may have been given to this one.
    if (one.thread == self && one.stream == stream && !one.thread_is_alive.expired()) return one.words;
  }
  lock.unlock();

  thread_local const auto alive = std::make_shared<const bool>(true);
  Tensor words = allocate(backend, "gather", {FAULT_WORDS}, u64);
  backend.run(Map{Function::identity, u64, {ElementBits{}}, words});
  lock.lock();
  records_.push_back({self, stream, alive, words});
  return words;
}

std::optional<FaultRecords::Record> FaultRecords::take() {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find_if(records_, [](const Record& one) {
    return one.thread == std::this_thread::get_id() || one.thread_is_alive.expired();
  });
  if (found == records_.end()) return {};
  Record taken = std::move(*found);
  records_.erase(found);
  return taken;
}

void FaultRecords::check(GpuBackend& backend) {
  while (const std::optional<Record> record = take()) {
    std::array<std::uint64_t, FAULT_WORDS> words{};
    try {
      backend.read(record->words, std::as_writable_bytes(std::span(words)));
    } catch (const Error&) {
      const std::scoped_lock lock(mutex_);
      records_.push_back(*record);  // It may hold an error, which the next check must find.
      throw;
    }
    if (words[FAULT_RAISED] != 0) throw_recorded(words);
  }
}

}  // namespace numcore::gpu
