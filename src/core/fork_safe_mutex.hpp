// A mutex for what a forked child goes on using.
#pragma once

#include <mutex>

namespace numcore {

/// `fork` waits until no thread holds any of these, so the child finds them free and their data whole.
/// A thread must not fork while it holds one.
class ForkSafeMutex {
 public:
  ForkSafeMutex();
  ~ForkSafeMutex();
  ForkSafeMutex(const ForkSafeMutex&) = delete;
  ForkSafeMutex& operator=(const ForkSafeMutex&) = delete;

  void lock() { mutex_.lock(); }
  void unlock() noexcept { mutex_.unlock(); }

 private:
  static void lock_all() noexcept;
  /// Unlocks those that come before `end` in the list, and then the list.
  static void unlock_until(const ForkSafeMutex* end) noexcept;

  static const int registered;

  std::mutex mutex_;
  ForkSafeMutex* previous_ = nullptr;
  ForkSafeMutex* next_ = nullptr;
};

}  // namespace numcore
