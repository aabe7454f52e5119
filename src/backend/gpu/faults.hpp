// Errors that a kernel finds while it runs, delivered to the thread that launched it.
#pragma once

#include <cstdint>
#include <mutex>
#include <unordered_map>

#include "backend/backend.hpp"
#include "backend/gpu/driver.hpp"

namespace numcore::gpu {

/// For each thread that has launched a kernel which can fail and has not checked since, a record in device memory.
class FaultRecords {
 public:
  /// The calling thread's record, as kernels/portable/parameters.h lays it out; a new one is clear.
  [[nodiscard]] Tensor record(Backend& backend);

  /// Drops the calling thread's record, and throws the error in it if there is one.
  void check(Driver& driver);

 private:
  std::mutex mutex_;
  std::unordered_map<std::uint64_t, Tensor> records_;
};

}  // namespace numcore::gpu
