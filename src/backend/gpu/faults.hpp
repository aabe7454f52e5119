// Errors that a kernel finds while it runs, delivered to the thread that launched it.
#pragma once

#include <memory>
#include <optional>
#include <thread>
#include <vector>

#include "backend/backend.hpp"
#include "core/fork_safe_mutex.hpp"

namespace numcore::gpu {

class GpuBackend;

/// For each thread that has launched a kernel which can fail and has not checked since, a record in device memory.
/// It has one for each stream, which would otherwise wait for each other to write it.
class FaultRecords {
 public:
  /// The calling thread's record, as kernels/portable/parameters.h lays it out; a new one is clear.
  [[nodiscard]] Tensor record(Backend& backend);

  /// Drops the calling thread's record and those of threads that have ended, until one holds an error to throw.
  void check(GpuBackend& backend);

 private:
  struct Record {
    std::thread::id thread;
    StreamId stream;
    std::weak_ptr<const bool> thread_is_alive;
    Tensor words;
  };

  /// Removes and returns a record that is the calling thread's to check, if there is one.
  [[nodiscard]] std::optional<Record> take();

  ForkSafeMutex mutex_;
  std::vector<Record> records_;
};

}  // namespace numcore::gpu
