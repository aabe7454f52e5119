#include "backend/cpu/thread_pool.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <exception>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "backend/cpu/machine.hpp"
#include "backend/cpu/memory.hpp"
#include "core/arithmetic.hpp"

namespace numcore::cpu {
namespace {

/// Several tasks a thread even out cores that are slow or start late.
constexpr Index tasks_per_thread = 16;
/// Long enough to bridge the gap between two operations, where waking a sleeper would cost tens of microseconds.
constexpr std::chrono::microseconds spin_time{200};

void relax() noexcept {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

/// Lets threads wait for a condition on sequentially consistent atomics: briefly by spinning, then asleep.
class Signal {
 public:
  template <class Condition>
  void wait_until(const Condition& holds) {
    const auto deadline = std::chrono::steady_clock::now() + spin_time;
    do {
      for (int spin = 0; spin < 64; ++spin) {
        if (holds()) return;
        relax();
      }
      // The thread that is waited for may need this core.
      std::this_thread::yield();
    } while (std::chrono::steady_clock::now() < deadline);
    std::unique_lock lock(mutex_);
    ++sleepers_;
    changed_.wait(lock, holds);
    --sleepers_;
  }

  /// To be called after the condition has become true.
  void wake(Index threads) {
    const Index sleeping = sleepers_;
    if (sleeping == 0) return;
    // Whoever has counted itself is waiting by the time the mutex is free.
    std::unique_lock(mutex_).unlock();
    if (threads >= sleeping) return changed_.notify_all();
    for (Index i = 0; i < threads; ++i) changed_.notify_one();
  }

 private:
  std::atomic<Index> sleepers_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
};

/// The numbers of a job's tasks, in a run for each thread. A thread that takes its own run first meets the same part
/// of a tensor in one operation after another, and finds it in its own cache.
class Shares {
 public:
  void deal(Index count) {
    for (Index thread = 0; thread < std::ssize(shares_); ++thread) {
      shares_[thread].next.store(count * thread / std::ssize(shares_), std::memory_order_relaxed);
      shares_[thread].end = count * (thread + 1) / std::ssize(shares_);
    }
  }

  /// One must be left for the caller. It looks from `share` on, which it moves to where it found it.
  [[nodiscard]] Index take(Index& share) {
    for (;; share = (share + 1) % std::ssize(shares_)) {
      const Index task = shares_[share].next.fetch_add(1, std::memory_order_relaxed);
      if (task < shares_[share].end) return task;
    }
  }

 private:
  struct alignas(cache_line_bytes) Share {
    std::atomic<Index> next;
    Index end = 0;
  };

  std::vector<Share> shares_ = std::vector<Share>(thread_count());
};

/// Runs one job at a time. It is never destroyed and its threads never joined, so it works during exit too.
class ThreadPool {
 public:
  /// Calls `task` with each of [0, count). If another job is running, it does nothing and says so.
  [[nodiscard]] bool try_run(Index count, FunctionRef<void(Index)> task) {
    if (busy_.exchange(true, std::memory_order_acquire)) return false;
    if (!started_) start_workers();
    Job job{task, count, nullptr};
    job_ = &job;
    shares_.deal(count);
    unfinished_ = count;
    unclaimed_ = count;
    posted_.wake(count - 1);
    work(0);
    finished_.wait_until([this] { return unfinished_ == 0; });
    busy_.store(false, std::memory_order_release);
    if (job.failure) std::rethrow_exception(job.failure);
    return true;
  }

 private:
  struct Job {
    FunctionRef<void(Index)> task;
    Index failed_task;
    std::exception_ptr failure;
  };

  void start_workers() noexcept {
    started_ = true;
    // Workers inherit this mask, which leaves signals to the program's own threads.
    sigset_t all, outer;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &outer);
    try {
      for (int i = 1; i < thread_count(); ++i) std::thread(&ThreadPool::serve, this, i).detach();
    } catch (const std::exception&) {
      // No job waits for any particular worker, so fewer will do.
    }
    pthread_sigmask(SIG_SETMASK, &outer, nullptr);
  }

  [[noreturn]] void serve(Index thread) {
    pthread_setname_np(pthread_self(), "numcore");
    for (;;) {
      posted_.wait_until([this] { return unclaimed_ > 0; });
      work(thread);
    }
  }

  /// A thread looks at the job only while it has a claim to one of its tasks, which keeps that job alive.
  void work(Index share) {
    for (Index left = unclaimed_; left > 0;) {
      if (!unclaimed_.compare_exchange_weak(left, left - 1)) continue;
      perform(*job_, shares_.take(share));
      if (--unfinished_ == 0) finished_.wake(1);
      left = unclaimed_;
    }
  }

  void perform(Job& job, Index task) {
    try {
      job.task(task);
    } catch (...) {
      const std::scoped_lock lock(failure_mutex_);
      if (task > job.failed_task) return;
      job.failed_task = task;
      job.failure = std::current_exception();
    }
  }

  std::atomic<bool> busy_ = false;
  bool started_ = false;
  Job* job_ = nullptr;
  Shares shares_;
  alignas(cache_line_bytes) std::atomic<Index> unclaimed_ = 0;
  alignas(cache_line_bytes) std::atomic<Index> unfinished_ = 0;
  Signal posted_;
  Signal finished_;
  std::mutex failure_mutex_;
};

std::atomic<ThreadPool*> current_pool = nullptr;

/// A forked child has none of the workers, and maybe a locked mutex, so it abandons the pool for a new one.
ThreadPool& pool() {
  ThreadPool* existing = current_pool;
  if (existing != nullptr) return *existing;
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { current_pool = nullptr; });
  auto fresh = std::make_unique<ThreadPool>();
  return current_pool.compare_exchange_strong(existing, fresh.get()) ? *fresh.release() : *existing;
}

}  // namespace

void parallel_for(Index count, Index work, FunctionRef<void(Index, Index)> body) {
  if (count > 1 && thread_count() > 1) {
    const Index tasks = std::min(count / ceil_div(least_task_work, work), thread_count() * tasks_per_thread);
    const auto start_of = [&](Index task) { return count / tasks * task + std::min(task, count % tasks); };
    if (tasks > 1 && pool().try_run(tasks, [&](Index task) { body(start_of(task), start_of(task + 1)); })) return;
  }
  body(0, count);
}

}  // namespace numcore::cpu
