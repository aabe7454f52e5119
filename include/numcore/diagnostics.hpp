// Looking under the operations: which kernels exist, which ran, and whether they stayed inside their memory.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "numcore/device.hpp"

namespace numcore::diagnostics {

/// The steps that a backend implements. Every operation is composed of them. Releases add to this list.
enum class Primitive : std::uint8_t {
  map,
  copy,
  gather,
  reduce,
  scan,
  matmul,
  random,
  scatter,
  sort,
  compact,
  search,
  distance,
  normalize,
  convolution,
  attention,
  fourier,
  factorize,
  sparse,
  lowbit
};

[[nodiscard]] NUMCORE_API std::string_view to_string(Primitive primitive) noexcept;

/// One way in which a backend carries out a primitive. Names may change between releases.
struct KernelInfo {
  std::string name = {};
  Primitive primitive = Primitive::map;
  /// Why this device cannot run it; empty if it can.
  std::string unavailable = {};
};

/// Every kernel that the backend of `device` registers.
[[nodiscard]] NUMCORE_API std::vector<KernelInfo> kernels(Device device);

/// The threads that the CPU backend computes with: `NUMCORE_THREADS`, else the cores that the process may run on.
[[nodiscard]] NUMCORE_API int thread_count();

/// One run of a kernel.
struct Launch {
  std::string kernel = {};
  /// The definitions that it was compiled with, on a GPU.
  std::string variant = {};
};

/// Records the kernels that this thread runs while the scope is the innermost of its kind.
class NUMCORE_API LaunchLog {
 public:
  [[nodiscard]] LaunchLog();
  ~LaunchLog();
  LaunchLog(const LaunchLog&) = delete;
  LaunchLog& operator=(const LaunchLog&) = delete;

  [[nodiscard]] const std::vector<Launch>& launches() const noexcept { return launches_; }

 private:
  std::vector<Launch> launches_;
  std::vector<Launch>* outer_;
};

/// While it lives, each tensor that this thread allocates, temporaries included, starts out filled with 0xFF bytes
/// (NaN, or -1), lies between guard bytes, and is kept alive until `check()`.
class NUMCORE_API MemoryGuard {
 public:
  [[nodiscard]] MemoryGuard();
  ~MemoryGuard();
  MemoryGuard(const MemoryGuard&) = delete;
  MemoryGuard& operator=(const MemoryGuard&) = delete;

  /// Waits, and describes each allocation since the last check whose guard bytes were overwritten.
  [[nodiscard]] std::vector<std::string> check();

  struct State;

 private:
  std::unique_ptr<State> state_;
};

/// When a GPU runs a kernel that is compiled for one exact case, and not the general one. Both give the same bits.
enum class Specialize : std::uint8_t {
  when_it_pays,  ///< For large or repeated work. The default.
  always,        ///< Whenever a compiler is at hand.
  never,
};

/// Sets that policy for this thread until the scope ends, so that small inputs can test both kinds of kernel.
class NUMCORE_API SpecializeScope {
 public:
  [[nodiscard]] explicit SpecializeScope(Specialize policy);
  ~SpecializeScope();
  SpecializeScope(const SpecializeScope&) = delete;
  SpecializeScope& operator=(const SpecializeScope&) = delete;

 private:
  Specialize outer_;
};

}  // namespace numcore::diagnostics
