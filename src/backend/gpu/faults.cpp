#include "backend/gpu/faults.hpp"

#include <atomic>
#include <bit>

#include "backend/gpu/kernels.hpp"

namespace numcore::gpu {
namespace {

/// Unlike std::thread::id it is never reused, so a new thread cannot inherit a finished one's error.
std::uint64_t thread_number() {
  static std::atomic<std::uint64_t> next = 0;
  thread_local const std::uint64_t number = next++;
  return number;
}

}  // namespace

Tensor FaultRecords::record(Backend& backend) {
  std::unique_lock lock(mutex_);
  if (const auto found = records_.find(thread_number()); found != records_.end()) return found->second;
  lock.unlock();

  Tensor fresh = allocate(backend, "gather", {FAULT_WORDS}, u64);
  backend.run(Map{Function::identity, u64, {ElementBits{}}, fresh});
  lock.lock();
  return records_[thread_number()] = fresh;
}

void FaultRecords::check(Driver& driver) {
  std::unique_lock lock(mutex_);
  const auto entry = records_.extract(thread_number());
  lock.unlock();
  if (entry.empty()) return;

  std::array<std::uint64_t, FAULT_WORDS> words{};
  driver.download(address_of(entry.mapped()), std::as_writable_bytes(std::span(words)));
  if (words[FAULT_RAISED] == 0) return;
  fail_index(std::bit_cast<const char*>(words[FAULT_OPERATION]), words[FAULT_INDEX], words[FAULT_IS_SIGNED] != 0,
             static_cast<std::int64_t>(words[FAULT_EXTENT]));
}

}  // namespace numcore::gpu
