// Errors that a kernel finds while it runs, delivered to the thread that launched it.
#pragma once

#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "backend/backend.hpp"
#include "backend/gpu/driver.hpp"

namespace numcore::gpu {

/// For each thread that has launched a kernel which can fail and has not checked since, a record in device memory.
class FaultRecords {
 public:
  /// The calling thread's record, as kernels/portable/parameters.h lays it out; a new one is clear.
  [[nodiscard]] Tensor record(Backend& backend);

  /// Drops the calling thread's record and those of threads that have ended, until one holds an error to throw.
  void check(Driver& driver);

 private:
  struct Record {
    std::thread::id thread;
    std::weak_ptr<const bool> thread_is_alive;
    Tensor words;
  };

  /// Removes and returns a record that is the calling thread's to check; an undefined tensor if there is none.
  [[nodiscard]] Tensor take();

  std::mutex mutex_;
  std::vector<Record> records_;
};

}  // namespace numcore::gpu
