// A test double of libcuda. Its memory is the host's and its kernels do nothing; any call can be made to fail.
//
// Queued work runs as late as it can: only when the host waits for it, or for work that must follow it. So a missing
// wait gives wrong bytes. The driver's functions are thread-safe; a test uses the fields while no other thread calls.
#pragma once

#include <cuda.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace numcore::test {

/// A launch or a copy.
struct FakeWork {
  /// How much of each stream, by a number that is never reused, is sure to be over when something is.
  using Clock = std::map<int, int>;

  std::string function;
  CUstream stream = nullptr;
  int stream_number = 0;
  Clock clock;
  bool done = false;

  [[nodiscard]] bool is_within(const Clock& other) const {
    return other.contains(stream_number) && other.at(stream_number) >= clock.at(stream_number);
  }
};

/// One run of a kernel, by itself or in a graph.
struct FakeKernel {
  CUfunction function = nullptr;
  unsigned int groups = 0;
  /// The first words of its parameter block, if `FakeCuda::keeps_parameters`.
  std::vector<std::uint64_t> words;
  /// In a graph, the positions there of the kernels that it waits for.
  std::vector<std::size_t> after;
};

struct FakeCuda {
  int version = 99000;
  int architecture = 90;
  int devices = 1;
  std::size_t memory = std::size_t{1} << 30;
  /// What the functions of these names return in place of working.
  std::map<std::string, CUresult> failures;
  /// The call of this number returns `failure`; if that is sticky, so does every later one.
  int failing_call = -1;
  CUresult failure = CUDA_ERROR_UNKNOWN;
  bool failure_is_sticky = false;
  std::string failed_function;  ///< The one that was called then.

  std::size_t allocated = 0;
  std::size_t pinned = 0;
  int streams = 0;  ///< Made and not destroyed,
  int events = 0;   ///< and likewise.
  int context_shares = 0;
  std::vector<std::string> images;  ///< The start of each loaded module.
  int unloads = 0;
  int launches = 0;
  int graphs = 0;  ///< Graphs and executable graphs that are made and not destroyed.
  int instantiations = 0;
  int graph_launches = 0;
  int replaced_nodes = 0;
  bool keeps_parameters = false;
  std::vector<FakeKernel> kernels;  ///< In the order in which they were queued.
  int calls = 0;
  std::vector<FakeWork> work;
  /// Calls that a real driver would have refused, or that pulled something from under queued work.
  std::vector<std::string> misuses;

  /// Whether the work at one place in `work` cannot start before that at another has ended.
  [[nodiscard]] bool follows(std::size_t later, std::size_t earlier) const {
    return work.at(earlier).is_within(work.at(later).clock);
  }
};

FakeCuda& fake_cuda();

}  // namespace numcore::test
