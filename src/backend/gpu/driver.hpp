// The little that a GPU API must provide. Everything else about running on a GPU is written once, against this.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "backend/sharing.hpp"
#include "core/allocator.hpp"

namespace numcore::gpu {

struct Capabilities {
  bool has_f64 = true;
  /// The CUDA architecture that kernels are built for, as in 80; zero on Vulkan.
  int cuda_architecture = 0;
  /// How many multiprocessors there are to run kernels/hopper/; zero if the device cannot.
  int hopper_multiprocessors = 0;
  /// Whether Vulkan offers 16 by 16 cooperative matrices of these dtypes with f32 sums.
  bool cooperative_f16 = false;
  bool cooperative_bf16 = false;
  /// Whether Vulkan offers atomic additions to an f64 in memory.
  bool atomic_f64 = false;

  [[nodiscard]] bool adds_f64_atomically() const noexcept { return cuda_architecture > 0 || atomic_f64; }
};

/// NUMCORE_KERNELS: where kernels may come from.
enum class KernelRoute : std::uint8_t { automatic, embedded, runtime };
[[nodiscard]] KernelRoute kernel_route();

/// One variant of a kernel, to be made ready to run.
struct ProgramRequest {
  std::string_view file;    ///< Its source, under kernels/.
  std::string key;          ///< The file, then the sorted definitions, as kernels/variants/ lists them.
  std::string definitions;  ///< As #define lines.
  std::size_t parameter_bytes = 0;
  std::size_t dynamic_shared_bytes = 0;
};

/// A loaded variant. It lives as long as its driver.
class Program {
 public:
  virtual ~Program() = default;
};

/// All the memory that some work touches, so that a driver can let independent work overlap.
struct Footprint {
  std::span<const Block> reads;
  std::span<const Block> writes;
};

struct Dispatch {
  std::uint32_t groups;
  std::uint32_t threads;        ///< In each group; what the kernel declares.
  const std::byte* parameters;  ///< At least the program's `parameter_bytes`.
  Footprint footprint;
};

/// A launch that is kept, to be queued any number of times.
struct KeptLaunch {
  const Program* program = nullptr;
  std::uint32_t groups = 0;
  std::uint32_t threads = 0;
  std::vector<std::byte> parameters;
  std::vector<Block> reads;
  std::vector<Block> writes;

  [[nodiscard]] Dispatch dispatch() const noexcept { return {groups, threads, parameters.data(), {reads, writes}}; }
};

using KeptLaunches = std::span<const KeptLaunch* const>;

/// Launches that a driver has made into one piece of work. It may be destroyed at any time: while it runs, after fork
/// and during exit.
class Graph {
 public:
  virtual ~Graph() = default;

  /// Adds a launch that starts once those at the positions `after` have ended.
  virtual void add(const KeptLaunch& launch, std::span<const std::uint32_t> after) = 0;
  /// To be called once, after the last `add` and before the members below.
  virtual void complete() = 0;
  /// Puts another launch of the same program at a position. What is queued already does not change.
  virtual void replace(std::size_t position, const KeptLaunch& launch) = 0;
  /// If it throws, nothing was queued.
  virtual void launch() = 0;
};

/// Matrices that Hopper's copy engine moves in boxes, whose rows are 128 bytes. Axes go from the contiguous one
/// outward.
struct BoxedMatrices {
  Address address;
  DType dtype;
  bool rounds_to_tf32;
  std::array<std::int64_t, 3> extents;
  std::array<std::int64_t, 2> strides;  ///< Of the outer two, in bytes: multiples of 16.
  std::int64_t box_rows;
};

/// How the engine is told of them.
using TensorMap = std::array<std::uint64_t, 16>;

/// Which side of a kernel the time is taken on.
enum class Moment : std::uint8_t { before, after };

/// One GPU. Work goes to the calling thread's stream. Thread-safe. Failures are thrown as `Error`.
class Driver : public MemorySource {
 public:
  [[nodiscard]] virtual const Capabilities& capabilities() const noexcept = 0;

  /// Whether `load` has this variant built ahead of time, and whether it can compile any other.
  [[nodiscard]] virtual bool has_prebuilt(std::string_view key) const = 0;
  [[nodiscard]] virtual bool can_compile() const = 0;
  [[nodiscard]] virtual std::unique_ptr<Program> load(const ProgramRequest& request) = 0;

  virtual void launch(const Program& program, const Dispatch& dispatch) = 0;
  virtual void launch_all(KeptLaunches launches) {
    for (const KeptLaunch* one : launches) launch(*one->program, one->dispatch());
  }
  /// An empty graph; null if the driver has nothing quicker than `launch_all`.
  [[nodiscard]] virtual std::unique_ptr<Graph> new_graph() { return nullptr; }
  /// Only for a device with `hopper_multiprocessors`.
  [[nodiscard]] virtual TensorMap map_of(const BoxedMatrices& /*matrices*/) const { return {}; }
  /// A timed event at the end of the calling thread's stream, as close to a kernel as the driver can put it.
  [[nodiscard]] virtual std::shared_ptr<const EventState> take_time(Moment moment) = 0;
  /// Has consumed `source` when it returns.
  virtual void upload(std::span<const std::byte> source, Address destination) = 0;
  virtual void download(Address source, std::span<std::byte> destination) = 0;
  /// Waits for all streams.
  virtual void synchronize() = 0;

  [[nodiscard]] virtual std::shared_ptr<StreamState> default_stream() = 0;
  [[nodiscard]] virtual std::shared_ptr<StreamState> new_stream() = 0;
  /// Null if all streams are one queue.
  [[nodiscard]] virtual Tracker* tracker() noexcept { return nullptr; }
  [[nodiscard]] virtual Sharing* sharing() noexcept { return nullptr; }
};

}  // namespace numcore::gpu
