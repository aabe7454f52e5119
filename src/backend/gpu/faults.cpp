#include "backend/gpu/faults.hpp"

#include <algorithm>
#include <bit>

#include "backend/gpu/kernels.hpp"

namespace numcore::gpu {

Tensor FaultRecords::record(Backend& backend) {
  const std::thread::id self = std::this_thread::get_id();
  std::unique_lock lock(mutex_);
  for (const Record& one : records_) {
    // An ended thread's id may have been given to this one.
    if (one.thread == self && !one.thread_is_alive.expired()) return one.words;
  }
  lock.unlock();

  thread_local const auto alive = std::make_shared<const bool>(true);
  Tensor words = allocate(backend, "gather", {FAULT_WORDS}, u64);
  backend.run(Map{Function::identity, u64, {ElementBits{}}, words});
  lock.lock();
  records_.push_back({self, alive, words});
  return words;
}

Tensor FaultRecords::take() {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find_if(records_, [](const Record& one) {
    return one.thread == std::this_thread::get_id() || one.thread_is_alive.expired();
  });
  if (found == records_.end()) return {};
  Tensor words = found->words;
  records_.erase(found);
  return words;
}

void FaultRecords::check(Driver& driver) {
  for (Tensor record = take(); record.defined(); record = take()) {
    std::array<std::uint64_t, FAULT_WORDS> words{};
    driver.download(address_of(record), std::as_writable_bytes(std::span(words)));
    if (words[FAULT_RAISED] == 0) continue;
    fail_index(std::bit_cast<const char*>(words[FAULT_OPERATION]), words[FAULT_INDEX], words[FAULT_IS_SIGNED] != 0,
               static_cast<std::int64_t>(words[FAULT_EXTENT]));
  }
}

}  // namespace numcore::gpu
