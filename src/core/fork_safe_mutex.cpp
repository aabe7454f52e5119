#include "core/fork_safe_mutex.hpp"

#include <pthread.h>

#include <thread>
#include <utility>

namespace numcore {
namespace {

constinit std::mutex list_mutex;
constinit ForkSafeMutex* first = nullptr;

}  // namespace

const int ForkSafeMutex::registered = ::pthread_atfork(
    lock_all, [] { unlock_until(nullptr); }, [] { unlock_until(nullptr); });

ForkSafeMutex::ForkSafeMutex() {
  const std::scoped_lock lock(list_mutex);
  next_ = std::exchange(first, this);  // NOLINT(cppcoreguidelines-prefer-member-initializer): it needs the lock
  if (next_ != nullptr) next_->previous_ = this;
}

ForkSafeMutex::~ForkSafeMutex() {
  const std::scoped_lock lock(list_mutex);
  (previous_ != nullptr ? previous_->next_ : first) = next_;
  if (next_ != nullptr) next_->previous_ = previous_;
}

// Threads nest these in orders that the list does not know, so it takes all or none.
void ForkSafeMutex::lock_all() noexcept {
  for (;; std::this_thread::yield()) {
    list_mutex.lock();
    ForkSafeMutex* one = first;
    while (one != nullptr && one->mutex_.try_lock()) one = one->next_;
    if (one == nullptr) return;
    unlock_until(one);
  }
}

void ForkSafeMutex::unlock_until(const ForkSafeMutex* end) noexcept {
  for (ForkSafeMutex* one = first; one != end; one = one->next_) one->unlock();
  list_mutex.unlock();
}

}  // namespace numcore
